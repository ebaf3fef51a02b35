package advice

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/scan/module"
)

const placeholder = `"TODO"`

// draft builds a Proposal. Whatever it cannot find in the wait's own module, it leaves to a person.
type draft struct {
	*evidence
	lines     []string
	triggers  map[string]string
	onDestroy bool
	missing   []string
	doubts    []string
	indirect  bool
	dependsOn []string
	inputs    []Input
}

func (d *draft) add(format string, values ...any) {
	d.lines = append(d.lines, fmt.Sprintf(format, values...))
}

// orPlaceholder returns the expression, or a placeholder if it is empty.
func (d *draft) orPlaceholder(expression, what string) string {
	if expression == "" {
		d.missing = append(d.missing, what)
		return placeholder
	}
	return expression
}

// noteUncovered notes what the wait follows beside the kinds that the gate observes,
// since a rewrite would end that wait too.
func (d *draft) noteUncovered(patterns string) {
	if d.followsNoResource || len(d.before) == 0 {
		d.doubt("The sleep follows no resource, so the gate may check too soon.")
		return
	}
	var others []string
	for _, n := range d.before {
		if !kindMatches(n.kind, patterns) {
			others = append(others, n.Address)
		}
	}
	if others = config.Distinct(others); len(others) > 0 {
		d.doubt("The sleep may also wait for " + strings.Join(others[:min(len(others), 3)], ", ") + ".")
	}
}

// doubt takes a sentence on why the gate alone might open early or stay shut.
func (d *draft) doubt(sentence string) { d.doubts = append(d.doubts, sentence) }

func (d *draft) proposal() *Proposal {
	proposal := &Proposal{
		Body: strings.Join(config.Distinct(d.lines), "\n") + "\n", Triggers: d.triggers, OnDestroy: d.onDestroy,
		Doubt: strings.Join(config.Distinct(d.doubts), " "), Indirect: d.indirect,
		DependsOn: config.Distinct(d.dependsOn), Inputs: d.inputs,
	}
	if len(d.missing) > 0 {
		proposal.Missing = "The draft needs " + strings.Join(config.Distinct(d.missing), "; ") + "."
	}
	return proposal
}

// repetition is a block's count or for_each, in a form that can be compared.
func repetition(block *module.Block) string {
	for _, name := range []string{"count", "for_each"} {
		if expression := block.Attribute(name); expression != nil {
			return name + " " + strings.Join(strings.Fields(block.Text(expression)), " ")
		}
	}
	return ""
}

// instance is how the gate refers to one instance of a resource, or empty if it cannot.
func (d *draft) instance(n *module.Node) string {
	own, theirs := repetition(d.Block), repetition(n.Block)
	switch {
	case n.Module() != d.module || n.Type == "module":
		return ""
	case theirs == "":
		return n.Address
	case theirs == own && n.Attribute("count") != nil:
		return n.Address + "[count.index]"
	case theirs == own, own == "for_each "+n.Address:
		return n.Address + "[each.key]"
	}
	return ""
}

// field is an attribute of the instance, or empty.
func (d *draft) field(n *module.Node, attribute string) string {
	if instance := d.instance(n); instance != "" {
		return instance + "." + attribute
	}
	return ""
}

// copyArgument is the source of another block's argument,
// if it means the same in the gate and does not itself come after the wait.
func (d *draft) copyArgument(n *module.Node, argument string) string {
	expression := n.Attribute(argument)
	if expression == nil || n.Module() != d.module ||
		(repetition(n.Block) != "" && repetition(n.Block) != repetition(d.Block)) {
		return ""
	}
	text := n.Text(expression)
	if strings.Contains(text, "\n") || d.dependsOnWait(module.References(expression), map[*module.Node]bool{}) {
		return ""
	}
	return text
}

// dependsOnWait says whether any of the targets depends on the wait, so that the gate would be in a cycle.
// When unsure, it says so.
func (d *draft) dependsOnWait(targets []module.Reference, seen map[*module.Node]bool) bool {
	return slices.ContainsFunc(targets, func(target module.Reference) bool {
		n := d.module.Index().Node(target.Address)
		if target.Address == d.Address || len(seen) > maxSteps {
			return true
		}
		if n == nil || seen[n] || n.Type == "variable" {
			return false
		}
		seen[n] = true
		return d.dependsOnWait(n.References(), seen)
	})
}

// addTrigger makes a change of the resource run the gate again.
func (d *draft) addTrigger(n *module.Node, attribute string) {
	if id := d.field(n, attribute); id != "" {
		d.triggers[strings.NewReplacer("azurerm_", "", "aws_", "", "databricks_", "", ".", "_").Replace(n.Address)] = id
	}
}

// common is the one value that the function gives for all of the neighbors, or empty.
func common(all neighbors, value func(*module.Node) string) string {
	var values []string
	for _, n := range all {
		values = append(values, value(n.Node))
	}
	if values = config.Distinct(values); len(values) == 1 {
		return values[0]
	}
	return ""
}

// variable finds a variable of the module by one of its usual names.
func (d *draft) variable(names ...string) string {
	for _, name := range names {
		if d.module.Index().Node("var."+name) != nil {
			return "var." + name
		}
	}
	return ""
}
