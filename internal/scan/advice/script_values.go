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

// A draft is printed in CI logs, so a provisioner's values are copied into it with no secret that is written out.
var (
	secretName = regexp.MustCompile(`(?i)pass(word|wd)?($|[^a-z])|pwd|secret|token|credential|` +
		`(api|access|private)_?key`)
	literalSecret = regexp.MustCompile(`(?i)((password|passwd|pwd|secret|token|key|sig)=|--(password|token|secret)\s|` +
		`(bearer|basic|key:|token:)\s)\s*["']?[\w+/]|://[^\s/:]+:\w[^\s/]*@|\s(-u|--user)\s+["']?\w+:\w|` +
		`(?-i:mysql\w*\s(.*\s)?-p|sqlcmd\s(.*\s)?-P\s*|redis-cli\s(.*\s)?-a\s+)["']?\w`)
)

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
			source := d.withoutSelf(value.source)
			if literalSecret.MatchString(source) || secretName.MatchString(value.source) && isQuoted(source) {
				return d.orPlaceholder("", "env_wo for the secret in its command")
			}
			if d.isSensitive(value.expression, map[*module.Node]bool{}) {
				d.missing = append(d.missing, "env_wo for the secret in its command")
			}
			return source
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

func isQuoted(source string) bool {
	return strings.HasPrefix(source, `"`) && !strings.Contains(source, "${")
}

var selfReference = regexp.MustCompile(`(^|[^\w./-])self\.`)

// withoutSelf puts in the value that self stands for, since the provisioner's resource may go.
func (d *draft) withoutSelf(source string) string {
	for _, argument := range []string{"triggers", "input", "triggers_replace"} {
		switch value := d.Block.Attribute(argument); {
		case value != nil && source == "self."+argument:
			return d.Block.Text(value)
		case strings.HasPrefix(source, "self."+argument+"."):
			if item := itemOf(value, strings.TrimPrefix(source, "self."+argument+".")); item != nil {
				return d.Block.Text(item)
			}
		}
	}
	return selfReference.ReplaceAllString(source, "${1}"+d.Address+".")
}

func itemOf(expression hclsyntax.Expression, key string) hclsyntax.Expression {
	if object, isObject := expression.(*hclsyntax.ObjectConsExpr); isObject {
		for _, item := range object.Items {
			if name, _ := module.Constant(item.KeyExpr); name == key {
				return item.ValueExpr
			}
		}
	}
	return nil
}

func (d *draft) addEnvironment(x *localExec) {
	environment := x.Attribute("environment")
	object, isObject := environment.(*hclsyntax.ObjectConsExpr)
	if !isObject {
		if environment != nil { // What it holds cannot be seen, so it may hold a secret.
			value := d.withoutSelf(x.Text(environment))
			if literalSecret.MatchString(strings.ReplaceAll(value, " ", "")) && strings.Contains(value, `"`) {
				value = d.orPlaceholder("", "the provisioner's environment")
			}
			d.addVariables(x, "env_wo", value)
		}
		return
	}
	entries := map[string]string{}
	for _, item := range object.Items {
		key, value, argument := x.Text(item.KeyExpr), d.withoutSelf(x.Text(item.ValueExpr)), "env"
		if secretName.MatchString(key) || literalSecret.MatchString(value) ||
			d.isSensitive(item.ValueExpr, map[*module.Node]bool{}) {
			if argument = "env_wo"; isQuoted(value) || literalSecret.MatchString(value) ||
				len(module.References(item.ValueExpr)) == 0 {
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
		case strings.HasPrefix(target.Address, "ephemeral."),
			sensitiveField.MatchString(strings.Join(target.Steps, ".")):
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
