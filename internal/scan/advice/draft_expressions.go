package advice

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/internal/scan/module"
)

// restate writes an expression of a block in the terms of the wait's module, with new names for each or count.
// The block may be in a module that this one calls. The result is empty if it cannot, or would make a cycle.
func (d *draft) restate(block *module.Block, expression hclsyntax.Expression, names map[string]string) string {
	text := block.Text(expression)
	if text == "" || strings.Contains(text, "<<") || usesAsLoopName(expression, names) {
		return ""
	}
	references := module.References(expression)
	isOwn := block.File.Module == d.module
	if isOwn && d.dependsOnWait(references, map[*module.Node]bool{}) || !isOwn && d.soleCall(block.File.Module) == nil {
		return ""
	}
	slices.SortFunc(references, func(a, b module.Reference) int { return b.Name.Start.Byte - a.Name.Start.Byte })
	start := expression.Range().Start.Byte
	for _, reference := range references {
		name := names[reference.Address]
		if name == "" && isOwn {
			continue
		}
		if name == "" {
			if name = d.givenFor(block.File.Module, reference); name == "" {
				return ""
			}
		}
		text = text[:reference.Name.Start.Byte-start] + name + text[reference.Name.End.Byte-start:]
	}
	if strings.Contains(text, "\n") {
		return "(" + text + ")"
	}
	return text
}

// usesAsLoopName says that a for expression would capture one of the new names.
func usesAsLoopName(expression hclsyntax.Expression, names map[string]string) (found bool) {
	_ = hclsyntax.VisitAll(expression, func(part hclsyntax.Node) hcl.Diagnostics { // It returns only what we do.
		if loop, isLoop := part.(*hclsyntax.ForExpr); isLoop {
			for _, name := range names {
				found = found || loop.KeyVar == name || loop.ValVar == name
			}
		}
		return nil
	})
	return found
}

// givenFor is what the wait's module passes for a variable of a module that it calls, or empty.
func (d *draft) givenFor(child *module.Module, reference module.Reference) string {
	call, variable := d.soleCall(child), child.Index().Node(reference.Address)
	// A type with optional fields, or a default in place of null, can change the value on its way in.
	if variable == nil || variable.Type != "variable" || variable.Attribute("nullable") != nil ||
		strings.Contains(variable.Text(variable.Attribute("type")), "optional") {
		return ""
	}
	given := call.Attribute(variable.Labels[0])
	text := d.copyExpression(call, given)
	if given == nil && repetition(call.Block) == "" && len(module.References(variable.Attribute("default"))) == 0 {
		given = variable.Attribute("default")
		text = d.restate(variable.Block, given, nil)
	}
	switch given.(type) {
	case nil, *hclsyntax.ScopeTraversalExpr, *hclsyntax.TemplateExpr, *hclsyntax.LiteralValueExpr:
		return text
	}
	if text == "" {
		return ""
	}
	return "(" + text + ")"
}

// maxBlankSteps bounds the search of mayBeBlank.
const maxBlankSteps = 64

// mayBeBlank says that the code itself allows a string to be null or empty.
func mayBeBlank(block *module.Block, expression hclsyntax.Expression, budget *int) bool {
	if *budget--; *budget < 0 {
		return true
	}
	switch expression := expression.(type) {
	case *hclsyntax.TemplateExpr:
		return !slices.ContainsFunc(expression.Parts, func(part hclsyntax.Expression) bool {
			return !mayBeBlank(block, part, budget)
		})
	case *hclsyntax.TemplateWrapExpr:
		return mayBeBlank(block, expression.Wrapped, budget)
	case *hclsyntax.ConditionalExpr:
		return mayBeBlank(block, expression.TrueResult, budget) || mayBeBlank(block, expression.FalseResult, budget)
	case *hclsyntax.FunctionCallExpr:
		return expression.Name != "coalesce" && expression.Name != "format"
	case *hclsyntax.LiteralValueExpr:
		text, _ := module.Constant(expression)
		return text == ""
	}
	m := block.File.Module
	return slices.ContainsFunc(module.References(expression), func(target module.Reference) bool {
		switch n := m.Index().Node(target.Address); {
		case n == nil:
			return false
		case n.Value != nil:
			return mayBeBlank(n.Block, n.Value, budget)
		case n.Type == "module" && m.Children[n.Labels[0]] != nil:
			output := m.Children[n.Labels[0]].Index().Node("output." + target.Attribute)
			return output != nil && mayBeBlank(output.Block, output.Attribute("value"), budget)
		case n.Type == "variable":
			return n.Attribute("default") != nil && mayBeBlank(n.Block, n.Attribute("default"), budget) ||
				slices.ContainsFunc(m.Calls, func(call *module.Block) bool {
					given := call.Attribute(n.Labels[0])
					return given != nil && mayBeBlank(call, given, budget)
				})
		}
		return false
	})
}
