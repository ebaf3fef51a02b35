package advice

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/internal/scan/module"
	"terraform-provider-readiness/internal/usertext"
)

// script is what a resource's local-exec provisioners run, as far as they wait.
type script struct {
	// polls says that it asks something in a loop, and onlySleeps that it does nothing else.
	polls, onlySleeps bool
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
		text := e.commandOf(&module.Block{Block: provisioner, File: e.Block.File})
		text = shellComment.ReplaceAllString(text+e.filesIn(provisioner, text), "")
		sleeps := sleepCommand.FindAllStringSubmatch(text, -1)
		polls := waitCommand.MatchString(text) || pollLoop.MatchString(text) ||
			(len(sleeps) > 0 && loopCommand.MatchString(text))
		if len(sleeps) == 0 && !polls {
			continue
		}

		if e.script == nil {
			e.script = &script{onlySleeps: true}
		}
		e.script.polls = e.script.polls || polls
		e.script.onlySleeps = e.script.onlySleeps && !polls &&
			harmless.ReplaceAllString(sleepCommand.ReplaceAllString(text, ""), "") == ""

		seconds, waits := &e.CreateSeconds, &e.waitsOnCreate
		if when := provisioner.Body.Attributes["when"]; when != nil && isDestroy(when.Expr) {
			seconds, waits = &e.DestroySeconds, &e.WaitsOnDestroy
		}
		*waits = true
		if total, known := secondsOf(sleeps); known && !polls {
			*seconds = new(total + *cmp.Or(*seconds, new(0.0)))
		}
	}
	return e.script != nil
}

func (e *evidence) commandOf(provisioner *module.Block) string {
	text := e.sketch(provisioner.Attribute("command"), new(maxLocals))
	if list, isList := provisioner.Attribute("interpreter").(*hclsyntax.TupleConsExpr); isList && len(list.Exprs) > 0 {
		last := e.sketch(list.Exprs[len(list.Exprs)-1], new(maxLocals))
		if strings.HasSuffix(last, "sleep") || scriptFile.MatchString(last) {
			text = last + " " + text
		}
	}
	return text
}

// sketch is a string's text as far as the code shows it. What it cannot work out reads as a shell variable.
func (e *evidence) sketch(expression hclsyntax.Expression, locals *int) string {
	var parts []hclsyntax.Expression
	separator := " "
	switch x := expression.(type) {
	case *hclsyntax.TemplateExpr:
		parts, separator = x.Parts, ""
	case *hclsyntax.TemplateWrapExpr:
		parts = append(parts, x.Wrapped)
	case *hclsyntax.TemplateJoinExpr:
		parts = append(parts, x.Tuple)
	case *hclsyntax.ParenthesesExpr:
		parts = append(parts, x.Expression)
	case *hclsyntax.ForExpr:
		parts = append(parts, x.ValExpr)
	case *hclsyntax.TupleConsExpr:
		parts = x.Exprs
	case *hclsyntax.ConditionalExpr:
		parts, separator = append(parts, x.TrueResult, x.FalseResult), "\n"
	case *hclsyntax.FunctionCallExpr:
		parts = x.Args
	}
	if _, isTemplate := expression.(*hclsyntax.TemplateExpr); !isTemplate {
		if text, known := e.module.Evaluate(expression); known {
			return text[:min(len(text), maxScriptBytes)]
		}
	}
	if targets := module.References(expression); len(parts) == 0 && len(targets) > 0 && *locals > 0 {
		if n := e.module.Index().Node(targets[0].Address); n != nil && n.Value != nil {
			*locals--
			parts = append(parts, n.Value)
		}
	}
	if len(parts) == 0 {
		return "$value"
	}
	var text strings.Builder
	for i, part := range parts {
		if i > 0 {
			text.WriteString(separator)
		}
		if text.Len() < maxScriptBytes {
			text.WriteString(e.sketch(part, locals))
		}
	}
	return text.String()
}

// These bound what one provisioner can cost.
const (
	maxScriptBytes = 128 << 10
	maxScriptFiles = 8
	maxLocals      = 32
)

var scriptFile = regexp.MustCompile(`(?i)(?:\$value/)?([\w./-]+\.(?:sh|bash|ps1|py|bat|cmd|tpl|tftpl|tmpl))\b`)

// filesIn is the text of the small script files that a command names, from its folder or the caller's.
func (e *evidence) filesIn(provisioner *hclsyntax.Block, command string) (text string) {
	dirs := []string{e.module.Dir}
	if dir := provisioner.Body.Attributes["working_dir"]; dir != nil {
		dirs[0] = filepath.Join(e.module.Dir, strings.TrimPrefix(e.sketch(dir.Expr, new(maxLocals)), "$value"))
	}
	if len(e.module.Calls) > 0 {
		dirs = append(dirs, e.module.Calls[0].File.Module.Dir)
	}
	for _, match := range scriptFile.FindAllStringSubmatch(strings.ReplaceAll(command, `\`, "/"), maxScriptFiles) {
		for _, dir := range dirs {
			path := filepath.Join(dir, filepath.FromSlash(match[1]))
			if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 ||
				info.Size() > maxScriptBytes {
				continue
			}
			if content, err := os.ReadFile(path); err == nil {
				text += "\n" + usertext.Decode(content)
				break
			}
		}
	}
	return text
}

func isDestroy(when hclsyntax.Expression) bool {
	quoted, _ := module.Constant(when)
	return quoted == "destroy" || hcl.ExprAsKeyword(when) == "destroy"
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
