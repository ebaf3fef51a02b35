package advice

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/internal/scan/module"
)

// instance is how the gate refers to one instance of a resource, or empty if it cannot.
func (d *draft) instance(n *module.Node) string {
	if n.Type == "module" {
		return ""
	}
	return d.instanceOfBlock(n)
}

func (d *draft) instanceOfBlock(n *module.Node) string {
	own, theirs := repetition(d.Block), repetition(n.Block)
	switch {
	case n.Module() != d.module:
		return ""
	case theirs == "":
		return n.Address
	case n.Attribute("count") != nil && (theirs == own || own == "count length("+n.Address+")"):
		return n.Address + "[count.index]"
	case theirs == own, own == "for_each "+n.Address:
		return n.Address + "[each.key]"
	case d.existsWithWait(n):
		return n.Address + "[0]"
	}
	return ""
}

// existsWithWait says that a resource has one instance whenever the wait has one.
func (d *draft) existsWithWait(n *module.Node) bool {
	own, theirs := switchesOf(d.Block), switchesOf(n.Block)
	return n.Module() == d.module && len(theirs) > 0 &&
		!slices.ContainsFunc(theirs, func(condition string) bool { return !slices.Contains(own, condition) })
}

// switchesOf lists a and b for count = a && b ? 1 : 0. It is empty for any other count.
func switchesOf(block *module.Block) []string {
	choice, isChoice := block.Attribute("count").(*hclsyntax.ConditionalExpr)
	if !isChoice || block.Text(choice.TrueResult) != "1" || block.Text(choice.FalseResult) != "0" {
		return nil
	}
	var split func(hclsyntax.Expression) []string
	split = func(condition hclsyntax.Expression) []string {
		if inner, isGrouped := condition.(*hclsyntax.ParenthesesExpr); isGrouped {
			return split(inner.Expression)
		}
		if both, isPair := condition.(*hclsyntax.BinaryOpExpr); isPair && both.Op == hclsyntax.OpLogicalAnd {
			return append(split(both.LHS), split(both.RHS)...)
		}
		return []string{block.Text(condition)}
	}
	return split(choice.Condition)
}

// field is an attribute of the instance, or empty. For a resource of a called module, it is the output that holds it.
func (d *draft) field(n *module.Node, attribute string) string {
	if instance := d.instance(n); instance != "" {
		return instance + "." + attribute
	}
	call := d.soleCall(n.Module())
	if call == nil || d.instanceOfBlock(call) == "" || repetition(n.Block) != "" {
		return ""
	}
	for _, use := range n.Module().Index().Uses(n.Address) {
		if output := use.User; output.Type == "output" && output.Attribute("sensitive") == nil &&
			output.Text(output.Attribute("value")) == n.Address+"."+attribute {
			return d.instanceOfBlock(call) + "." + output.Labels[0]
		}
	}
	return ""
}

// soleCall is the one call of a module in the wait's module, or nil.
func (d *draft) soleCall(child *module.Module) (found *module.Node) {
	for _, call := range child.Calls {
		if call.File.Module == d.module {
			if found != nil {
				return nil
			}
			found = d.module.Index().Node(call.Address())
		}
	}
	return found
}

// fields lists an attribute of every instance of a repeated resource in the wait's module.
func (d *draft) fields(n *module.Node, attribute string) string {
	if n.Attribute("count") != nil {
		return n.Address + "[*]." + attribute
	}
	return "values(" + n.Address + ")[*]." + attribute
}

// sharedArgument is an argument that is the same for all instances, and valid even when there is none. It may be empty.
func (d *draft) sharedArgument(n *module.Node, argument string) string {
	expression, isName := n.Attribute(argument).(*hclsyntax.ScopeTraversalExpr)
	if !isName || n.Module() != d.module || strings.Contains(n.Text(expression), "[") ||
		mayBeBlank(n.Block, expression, new(maxBlankSteps)) {
		return ""
	}
	switch root, length := expression.Traversal.RootName(), len(expression.Traversal); {
	case root == "each", root == "count", length > 3, length > 2 && (root == "var" || root == "local"):
		return ""
	}
	return d.restate(n.Block, expression, nil)
}
