package advice

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/scan/module"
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
	needsShell    = regexp.MustCompile("[$`\\\\|&;<>(){}*?~!\\[]|^\\w+=")
	secretName    = regexp.MustCompile(`(?i)pass(word|wd)?($|[^a-z])|pwd|secret|token|credential|(api|access|private)_?key`)
	literalSecret = regexp.MustCompile(`(?i)((password|passwd|pwd|secret|token|key|sig)=|--(password|token|secret)\s|` +
		`(bearer|basic|key:|token:)\s)\s*["']?[\w+/]|://[^\s/:]+:\w[^\s/]*@|\s(-u|--user)\s+["']?\w+:\w|` +
		`(?-i:mysql\w*\s(.*\s)?-p|sqlcmd\s(.*\s)?-P\s*|redis-cli\s(.*\s)?-a\s+)["']?\w`)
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

// quote writes a script's text as an HCL string, in which only what Terraform put into it is an expression.
func (d *draft) quote(x *localExec, text string) string {
	var result strings.Builder
	markers := marker.FindAllString(text, -1)
	for i, literal := range marker.Split(text, -1) {
		escaped := string(hclwrite.TokensForValue(cty.StringVal(literal)).Bytes())
		escaped = escaped[1 : len(escaped)-1]
		if i == len(markers) {
			result.WriteString(escaped)
			break
		}
		source := x.expand(markers[i], func(value insertion) string {
			if value.expression == nil {
				return d.orPlaceholder("", "the values of the script's template")
			}
			if d.isSensitive(value.expression, map[*module.Node]bool{}) {
				d.missing = append(d.missing, "env_wo for the secret in its command")
			}
			return d.withoutSelf(value.source)
		})
		if text == markers[i] {
			return source
		}
		if rest, isDollar := strings.CutSuffix(escaped, "$"); isDollar {
			escaped = rest + `${"$"}` // It would escape the interpolation.
		}
		result.WriteString(escaped + "${" + source + "}")
	}
	return `"` + result.String() + `"`
}

var selfReference = regexp.MustCompile(`(^|[^\w./-])self\.`)

func (d *draft) withoutSelf(source string) string {
	if triggers, isObject := d.Block.Attribute("triggers").(*hclsyntax.ObjectConsExpr); isObject {
		for _, item := range triggers.Items {
			if key, _ := module.Constant(item.KeyExpr); source == "self.triggers."+key {
				return d.Block.Text(item.ValueExpr)
			}
		}
	}
	return selfReference.ReplaceAllString(source, "${1}"+d.Address+".")
}

func (d *draft) addEnvironment(x *localExec) {
	environment := x.Attribute("environment")
	object, isObject := environment.(*hclsyntax.ObjectConsExpr)
	if !isObject {
		if environment != nil { // What it holds cannot be seen, so it may hold a secret.
			d.addVariables(x, "env_wo", d.withoutSelf(x.Text(environment)))
		}
		return
	}
	entries := map[string]string{}
	for _, item := range object.Items {
		key, value, argument := x.Text(item.KeyExpr), d.withoutSelf(x.Text(item.ValueExpr)), "env"
		if secretName.MatchString(key) || literalSecret.MatchString(value) ||
			d.isSensitive(item.ValueExpr, map[*module.Node]bool{}) {
			if argument = "env_wo"; len(module.References(item.ValueExpr)) == 0 || literalSecret.MatchString(value) {
				value = d.orPlaceholder("", "the value of "+key)
			}
		}
		entries[argument] += key + " = " + value + "\n"
	}
	for _, argument := range []string{"env", "env_wo"} {
		if entries[argument] != "" {
			d.addVariables(x, argument, "{\n"+entries[argument]+"}")
		}
	}
}

func (d *draft) addVariables(x *localExec, argument, value string) {
	if argument == "env_wo" && strings.Contains(x.Text(x.Attribute("when")), "destroy") {
		d.missing = append(d.missing, "its secrets in Terraform's own environment, since a destroy has no env_wo")
		return
	}
	d.add("%s = %s", argument, value)
}

// isSensitive goes by declarations and by names, since a provider's schema is not at hand.
func (d *draft) isSensitive(expression hclsyntax.Expression, seen map[*module.Node]bool) bool {
	return slices.ContainsFunc(module.References(expression), func(target module.Reference) bool {
		n := d.module.Index().Node(target.Address)
		switch {
		case strings.HasPrefix(target.Address, "ephemeral."), sensitiveField.MatchString(strings.Join(target.Steps, ".")):
			return true
		case n == nil || seen[n] || len(seen) > maxLocals:
			return false
		case n.Type == "variable":
			return n.Text(n.Attribute("sensitive")) == "true" || n.Text(n.Attribute("ephemeral")) == "true" ||
				secretName.MatchString(n.Address)
		case n.Value != nil:
			seen[n] = true
			return strings.HasPrefix(n.Text(n.Value), "sensitive(") || d.isSensitive(n.Value, seen)
		}
		return secretName.MatchString(n.Address) && !slices.Contains([]string{"id", "name", "arn"}, target.Attribute)
	})
}

var sensitiveField = regexp.MustCompile(`(?i)password|secret$|token$|_key$|connection_string|kube_?config_raw`)
