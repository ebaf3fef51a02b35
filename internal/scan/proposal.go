package scan

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/config"
)

const placeholder = `"TODO"`

// draft builds a Proposal. Whatever it cannot find in the wait's own module, it leaves to a person.
type draft struct {
	*evidence
	lines     []string
	triggers  map[string]string
	onDestroy bool
	missing   []string
}

func (d *draft) add(format string, values ...any) {
	d.lines = append(d.lines, fmt.Sprintf(format, values...))
}

// need returns the expression, or a placeholder if it is empty.
func (d *draft) need(expression, what string) string {
	if expression == "" {
		d.missing = append(d.missing, what)
		return placeholder
	}
	return expression
}

// covers notes what the wait follows beside the kinds that the gate observes, since a rewrite would end that wait too.
func (d *draft) covers(patterns string) {
	if d.isAdrift || len(d.before) == 0 {
		d.missing = append(d.missing, "a depends_on for what it should follow, since the sleep follows no resource")
		return
	}
	var others []string
	for _, n := range d.before {
		if !kindMatches(n.kind, patterns) {
			others = append(others, n.address)
		}
	}
	if others = config.Distinct(others); len(others) > 0 {
		d.missing = append(d.missing, "a check that it does not also wait for "+strings.Join(others[:min(len(others), 3)], ", "))
	}
}

func (d *draft) proposal() *Proposal {
	proposal := &Proposal{Body: strings.Join(config.Distinct(d.lines), "\n") + "\n", Triggers: d.triggers, OnDestroy: d.onDestroy}
	if len(d.missing) > 0 {
		proposal.Missing = "The draft needs " + strings.Join(config.Distinct(d.missing), "; ") + "."
	}
	return proposal
}

// repetition is a block's count or for_each, in a form that can be compared.
func repetition(block *Block) string {
	for _, name := range []string{"count", "for_each"} {
		if expression := block.Attribute(name); expression != nil {
			return name + " " + strings.Join(strings.Fields(block.Text(expression)), " ")
		}
	}
	return ""
}

// instance is how the gate refers to one instance of a resource, or empty if it cannot.
func (d *draft) instance(n *node) string {
	own, theirs := repetition(d.Block), repetition(n.Block)
	switch {
	case n.module() != d.module || n.Type == "module":
		return ""
	case theirs == "":
		return n.address
	case theirs == own && n.Attribute("count") != nil:
		return n.address + "[count.index]"
	case theirs == own, own == "for_each "+n.address:
		return n.address + "[each.key]"
	}
	return ""
}

// field is an attribute of the instance, or empty.
func (d *draft) field(n *node, attribute string) string {
	if instance := d.instance(n); instance != "" {
		return instance + "." + attribute
	}
	return ""
}

// copied is the source of another block's argument, if it means the same in the gate and does not itself come after the wait.
func (d *draft) copied(n *node, argument string) string {
	expression := n.Attribute(argument)
	if expression == nil || n.module() != d.module || (repetition(n.Block) != "" && repetition(n.Block) != repetition(d.Block)) {
		return ""
	}
	text := n.Text(expression)
	if strings.Contains(text, "\n") || d.follows(references(expression), map[*node]bool{}) {
		return ""
	}
	return text
}

// follows says whether any of the targets depends on the wait, so that the gate would be in a cycle. When unsure, it says so.
func (d *draft) follows(targets []reference, seen map[*node]bool) bool {
	return slices.ContainsFunc(targets, func(target reference) bool {
		n := d.graph.of(d.module).nodes[target.address]
		if target.address == d.Address || len(seen) > maxSteps {
			return true
		}
		if n == nil || seen[n] || n.Type == "variable" {
			return false
		}
		seen[n] = true
		return d.follows(n.references(), seen)
	})
}

// guard makes a change of the resource run the gate again.
func (d *draft) guard(n *node, attribute string) {
	if id := d.field(n, attribute); id != "" {
		d.triggers[strings.NewReplacer("azurerm_", "", "aws_", "", "databricks_", "", ".", "_").Replace(n.address)] = id
	}
}

// common is the one value that the function gives for all of the neighbors, or empty.
func common(all neighbors, value func(*node) string) string {
	var values []string
	for _, n := range all {
		values = append(values, value(n.node))
	}
	if values = config.Distinct(values); len(values) == 1 {
		return values[0]
	}
	return ""
}

// variable finds a variable of the module by one of its usual names.
func (d *draft) variable(names ...string) string {
	for _, name := range names {
		if d.graph.of(d.module).nodes["var."+name] != nil {
			return "var." + name
		}
	}
	return ""
}
