package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/scan/module"
)

const placeholder = `"TODO"`

// draft builds a Proposal. Whatever it cannot find in the code, it leaves to a person.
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

// copyArgument is the source of another block's argument,
// if it means the same in the gate and does not itself come after the wait.
func (d *draft) copyArgument(n *module.Node, argument string) string {
	return d.copyExpression(n, n.Attribute(argument))
}

func (d *draft) copyExpression(n *module.Node, expression hclsyntax.Expression) string {
	switch {
	case repetition(n.Block) == "" || repetition(n.Block) == repetition(d.Block) && n.Module() == d.module:
		return d.restate(n.Block, expression, nil)
	case d.existsWithWait(n):
		return d.restate(n.Block, expression, map[string]string{"count.index": "0"})
	}
	return ""
}

// dependsOnWait says whether any of the targets depends on the wait, so that the gate would be in a cycle.
// When unsure, it says so.
func (d *draft) dependsOnWait(targets []module.Reference, seen map[*module.Node]bool) bool {
	return leadsTo(d.module, targets, d.Address, seen)
}

// leadsTo says whether any of the targets is the address, or depends on it. When unsure, it says so.
func leadsTo(m *module.Module, targets []module.Reference, address string, seen map[*module.Node]bool) bool {
	return slices.ContainsFunc(targets, func(target module.Reference) bool {
		n := m.Index().Node(target.Address)
		if target.Address == address || len(seen) > maxSteps {
			return true
		}
		if n == nil || seen[n] || n.Type == "variable" {
			return false
		}
		seen[n] = true
		return leadsTo(m, n.References(), address, seen)
	})
}

// addTrigger makes a change of the resource, or of any of its instances, run the gate again.
func (d *draft) addTrigger(n *module.Node, attribute string) {
	id := d.field(n, attribute)
	if id == "" && n.Module() == d.module && n.Type == "resource" && n.Address != d.Address {
		id = `join(",", ` + d.fields(n, attribute) + ")"
	}
	if id != "" {
		d.triggers[strings.NewReplacer("azurerm_", "", "aws_", "", "databricks_", "", ".", "_").Replace(n.Address)] = id
	}
}

// triggerOnTarget is for a gate that has no resource's id to go by. It takes the first target that is not sensitive.
func (d *draft) triggerOnTarget(key string, targets ...string) {
	if len(d.triggers) > 0 || d.Block.Attribute("triggers") != nil {
		return
	}
	for _, target := range targets {
		if target != "" && target != placeholder && !mayBeSensitive(d.module, referencesInText(target), new(maxSteps)) {
			d.triggers[key] = target
			return
		}
	}
	if len(d.missing) == 0 {
		d.missing = append(d.missing, "triggers, with the id of what it guards")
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
