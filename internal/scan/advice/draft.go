package advice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/internal/config"

	"terraform-provider-readiness/internal/scan/module"
)

// draft builds a Proposal, or finds why no direct gate covers the wait.
type draft struct {
	*evidence
	Proposal
	lines []string
	// notCovered is the first reason why the gate would show less than what follows the wait needs.
	notCovered string
	// missing is the first value that the code does not show.
	missing string
}

func (d *draft) add(format string, values ...any) {
	d.lines = append(d.lines, fmt.Sprintf(format, values...))
}

func (d *draft) uncovered(sentence string) { d.notCovered = cmp.Or(d.notCovered, sentence) }

// need notes an expression that could not be found.
func (d *draft) need(expression, what string) string {
	if expression == "" {
		d.missing = cmp.Or(d.missing, "The code does not show "+what+" in a form that a gate here can read.")
	}
	return expression
}

// covers takes the kinds that the gate observes before the wait, and those that it speaks for after it.
func (d *draft) covers(before, after string) {
	if others := d.before.exact().without(before); len(others) > 0 {
		d.uncovered("The sleep may also wait for " + others[0].Address + ", which the gate would not see.")
	}
	if others := d.after.without(after + " random_* " + clientConfigs); len(others) > 0 {
		d.uncovered("The gate would not show that " + others[0].Address + " can go ahead.")
	}
	switch {
	case len(d.after) == 0:
		d.uncovered("What follows the sleep is not in sight, so neither are the checks that it needs.")
	case len(d.before) == 0:
		d.uncovered("The sleep follows no resource, so a gate in its place could check too soon.")
	case d.isCut:
		d.uncovered("Too much surrounds the sleep to tell what it covers.")
	}
}

// NestedBlocks writes one block for each body.
func NestedBlocks(name string, bodies ...string) string {
	var blocks []string
	for _, body := range bodies {
		blocks = append(blocks, name+" {\n"+body+"\n}")
	}
	return strings.Join(blocks, "\n\n")
}

// dynamicBlock repeats a block over a collection. The body reads each element as name.key and name.value.
func dynamicBlock(name, collection, body string) string {
	return NestedBlocks(`dynamic "`+name+`"`, "for_each = "+collection+"\n"+NestedBlocks("content", body))
}

// triggerKeys name a resource by the last word of its kind.
var triggerKeys = map[string]string{
	"assignment": "assignment", "role": "role", "policy": "policy", "attachment": "policy", "credential": "credential",
	"workspace": "workspace", "workspaces": "workspace", "resource": "script", "data": "script",
}

// triggerOn makes a new instance of any of the resources run the gate again. The fallback is for when none can be read.
func (d *draft) triggerOn(all neighbors, attribute, fallback string) {
	d.Triggers = map[string]string{}
	for _, n := range all {
		id := d.field(n.Node, attribute)
		if id == "" && n.Module() == d.module && n.Type == "resource" {
			id = `join(",", ` + d.fields(n.Node, attribute) + ")"
		}
		if id == "" {
			continue
		}
		key := cmp.Or(triggerKeys[n.kind[strings.LastIndex(n.kind, "_")+1:]], "access")
		if len(all) > 1 {
			key += "_" + n.Labels[1]
		}
		if d.Triggers[key] != "" {
			key = n.kind + "_" + n.Labels[1]
		}
		d.Triggers[key] = id
	}
	if len(d.Triggers) == 0 {
		d.Triggers["target"] = fallback
	}
}

// argument is another block's, as the gate can read it whatever instances that block has. It may be empty.
func (d *draft) argument(n *module.Node, name string) string {
	return cmp.Or(d.copyArgument(n, name), d.sharedArgument(n, name))
}

// sets says that the block gives the argument a value that may not be null.
func sets(block *module.Block, argument string) bool {
	literal, isLiteral := block.Attribute(argument).(*hclsyntax.LiteralValueExpr)
	return block.Attribute(argument) != nil && (!isLiteral || !literal.Val.IsNull())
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
