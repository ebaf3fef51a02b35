package advice

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-readiness/internal/scan/module"
)

// scriptRules are for scripts that do more than sleep.
var scriptRules = []rule{
	polledRegistrationRule, retryingScriptRule, polledEndpointRule, polledCommandRule, otherScriptRule,
}

// script is what a resource's local-exec provisioners run, as far as they wait.
type script struct {
	text string
	// polls says that it asks something in a loop, and onlySleeps that it does nothing else.
	polls, onlySleeps bool
	// inFile says that some of it is in a file.
	inFile bool
	loops  []shellLoop
}

// retries says that it has loops, and that each may change something.
func (s *script) retries() bool {
	return len(s.loops) > 0 && !slices.ContainsFunc(s.loops, func(l shellLoop) bool { return !l.changes })
}

// checkedLoop is the first loop that only asks, or nil.
func (s *script) checkedLoop() *shellLoop {
	if at := slices.IndexFunc(s.loops, func(l shellLoop) bool { return len(l.check) > 0 }); at >= 0 {
		return &s.loops[at]
	}
	return nil
}

var (
	sleepCommand = regexp.MustCompile(`(?im)(?:^|[\s;&|("'{/])(?:start-sleep|sleep|timeout\s+/t)\s+` +
		`(?:-(s|m)[a-z]*\s+)?["']?(\d+(?:\.\d+)?|\$[{(]?[\w.\[\]"]*[})]?)([smh]?)["']?|time\.sleep\((\d*)`)
	loopCommand = regexp.MustCompile(`(?im)(^|[\s;&|("'{])(until|while|for)\b[^\n]*` +
		`(\bdo\b|\{|\n\s*(do\b|\{))|\bdo\s*\{`)
	waitCommand = regexp.MustCompile(`(?i)--retry[ =]\d|--tries[ =]\d|wait-for-it|wait4x|` +
		`\bkubectl\b[^\n]*\s(wait|rollout\s+status)\s|\b(aws|az)\s[\w -]*\swait\s`)
	pollLoop = regexp.MustCompile(`(?im)(^|[\s;&|("'{])(until\s|while\s+(!|\[+[^\n]*\$\())[^\n]*` +
		`\b(curl|wget|nc|az|aws|gcloud|kubectl|nslookup|dig|pg_isready)\b`)
	shellComment = regexp.MustCompile(`(?m)^\s*#.*$`)
	// Beside its sleep, a script that only sleeps may print, and may name its shell.
	harmless = regexp.MustCompile(`(?im)\b(echo|write-host|write-output)\b[^\n;&]*|` +
		`<<-?\w+|^\s*[A-Z]+\s*$|\b(pwsh|powershell|bash|sh|set)\b|-\w+(\s+pipefail)?|[\s;&"']`)
)

// readProvisioners says whether one of them sleeps or polls.
func (e *evidence) readProvisioners() bool {
	for _, provisioner := range e.Block.Body.Blocks {
		if provisioner.Type != "provisioner" || !slices.Equal(provisioner.Labels, []string{"local-exec"}) {
			continue
		}
		exec := readLocalExec(&module.Block{Block: provisioner, File: e.Block.File})
		text := e.commandOf(exec.Block)
		if exec.readFile {
			text = shellComment.ReplaceAllString(exec.text(), "")
		}
		sleeps := sleepCommand.FindAllStringSubmatch(text, -1)
		polls := waitCommand.MatchString(text) || pollLoop.MatchString(text) ||
			(len(sleeps) > 0 && loopCommand.MatchString(text))
		if len(sleeps) == 0 && !polls {
			continue
		}

		if e.script == nil {
			e.script = &script{onlySleeps: true}
		}
		e.script.text += text + "\n"
		e.script.inFile = e.script.inFile || exec.readFile
		e.script.loops = append(e.script.loops, exec.loops()...)
		e.script.polls = e.script.polls || polls
		e.script.onlySleeps = e.script.onlySleeps && !polls &&
			harmless.ReplaceAllString(sleepCommand.ReplaceAllString(text, ""), "") == ""

		seconds, waits := &e.CreateSeconds, &e.waitsOnCreate
		when := provisioner.Body.Attributes["when"]
		if when != nil && strings.Contains(e.Block.Text(when.Expr), "destroy") {
			seconds, waits = &e.DestroySeconds, &e.WaitsOnDestroy
		}
		*waits = true
		if total, known := secondsOf(sleeps); known && !polls {
			*seconds = new(total + *cmp.Or(*seconds, new(0.0)))
		}
	}
	return e.script != nil
}

// commandOf is the command's value, or else its source with that of the locals that it names.
func (e *evidence) commandOf(provisioner *module.Block) string {
	command := provisioner.Attribute("command")
	text, known := e.module.Evaluate(command)
	if !known {
		text = provisioner.Text(command)
		for _, target := range module.References(command) {
			if local := e.module.Index().Node(target.Address); local != nil && local.Value != nil && len(text) < 1<<16 {
				text += "\n" + local.Text(local.Value)
			}
		}
		text = strings.NewReplacer(`\n`, "\n", `\"`, `"`).Replace(text)
	}
	if strings.Contains(provisioner.Text(provisioner.Attribute("interpreter")), `sleep"]`) {
		text = "sleep " + text
	}
	return shellComment.ReplaceAllString(text, "")
}

func secondsOf(sleeps [][]string) (total float64, known bool) {
	for _, match := range sleeps {
		count, err := strconv.ParseFloat(match[2]+match[4], 64)
		if err != nil {
			return 0, false
		}
		if strings.EqualFold(match[1], "m") { // PowerShell's -Milliseconds
			count /= 1000
		}
		total += count * map[string]float64{"": 1, "s": 1, "m": 60, "h": 3600}[strings.ToLower(match[3])]
	}
	return total, true
}
