package advice

import (
	"regexp"
	"strings"
)

var polledCommandRule = rule{
	id:     "polled-command",
	cause:  "a command is polled",
	advice: Replace,
	reason: "The command gate runs the loop's condition, with a timeout and an error that shows its last output. " +
		"Keep whatever else the script does.",
	applies: func(e *evidence) bool {
		return e.script != nil && e.script.checkedLoop() != nil
	},
	propose: proposePolledCommand,
}

var retryingScriptRule = rule{
	id:     "retrying-script",
	cause:  "a script that retries its work",
	advice: Keep,
	reason: "Its loop runs a command that may change something. A gate runs its command many times, " +
		"even after it succeeds, so it can take over only a loop that just asks.",
	applies: func(e *evidence) bool {
		return e.script != nil && e.script.retries()
	},
}

var (
	needsShell = regexp.MustCompile("[$`\\\\|&;<>(){}*?~!\\[]|^\\w+=")
	strictMode = regexp.MustCompile(`(?m)^\s*(set -[a-z]*e[a-z]*( (-o )?pipefail)?)\s*$`)
)

func proposePolledCommand(d *draft) string {
	loop := d.script.checkedLoop()
	x := loop.exec
	check := strings.Join(loop.check, "; ")
	if len(loop.check) == 1 {
		check = redirection.ReplaceAllString(check, "") // The gate shows the output when it times out.
	}
	var words []string
	if usesShell(check) {
		// Without the script's options, a command that failed could pass for one that found nothing.
		if options := strictMode.FindStringSubmatch(x.text()); options != nil {
			check = options[1] + "; " + check
		}
		words = []string{x.shell(), "-c", check}
		if len(loop.arguments) > 0 {
			words = append(words, x.shell())
		}
		for _, argument := range loop.arguments {
			words = append(words, unquote(argument))
		}
	} else {
		for _, word := range wordsIn(check) {
			words = append(words, unquote(word))
		}
	}
	if literalSecret.MatchString(strings.Join(words, " ")) {
		d.add("command = [%s]", d.orPlaceholder("", "the loop's condition, with its secret moved to env_wo"))
	} else {
		for i, word := range words {
			words[i] = d.quote(x, word)
		}
		d.add("command = [%s]", strings.Join(words, ", "))
	}
	if dir := x.Attribute("working_dir"); dir != nil {
		d.add("working_dir = %s", d.withoutSelf(x.Text(dir)))
	}
	d.addEnvironment(x)
	if len(d.script.loops) > 1 {
		d.missing = append(d.missing, "a gate or a script for the other loops")
	}
	if strings.Contains(x.Text(x.Attribute("when")), "destroy") {
		d.onDestroy = true
		d.add(`when = "destroy"`)
	}
	for _, n := range d.before {
		if n.kind != "module" && !n.viaWholeModule {
			d.addTrigger(n.Node, "id")
		}
	}
	return "command_gate"
}

// usesShell says that a command means more than its words.
func usesShell(command string) bool {
	return needsShell.MatchString(quoted.ReplaceAllStringFunc(command, func(part string) string {
		if part[0] == '"' && strings.ContainsAny(part, "$`\\") {
			return "$"
		}
		return ""
	}))
}

func (x *localExec) shell() string {
	if strings.Contains(x.Text(x.Attribute("interpreter"))+x.Text(x.Attribute("command"))+x.text(), "bash") {
		return "bash"
	}
	return "sh"
}
