package scan

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/internal/config"
)

// lintValue is an expression with the block that it is written in.
type lintValue struct {
	block      *Block
	expression hclsyntax.Expression
}

// lintVisit keeps a value that is used many times, or in a cycle, from being checked again.
type lintVisit struct {
	expression hclsyntax.Expression
	path       string
}

// keyKeepingFunctions return their arguments' objects with the same keys.
var keyKeepingFunctions = []string{
	"merge", "concat", "flatten", "distinct", "reverse", "tolist", "toset", "one", "try", "coalesce", "coalescelist", "sensitive", "nonsensitive",
}

// lintValuesOf has an entry for each key of an object too, as in local.checks.api.
func lintValuesOf(module *Module) map[string]lintValue {
	values := map[string]lintValue{}
	add := func(block *Block, address string, expression hclsyntax.Expression) {
		if _, found := values[address]; found && !block.File.IsOverride {
			return
		}
		values[address] = lintValue{block, expression}
		if object, isObject := expression.(*hclsyntax.ObjectConsExpr); isObject {
			for _, item := range object.Items {
				if key, known := lintKeyOf(item); known {
					values[address+"."+key] = lintValue{block, item.ValueExpr}
				}
			}
		}
	}
	for _, block := range module.Blocks {
		switch {
		case block.Type == "locals":
			for name, attribute := range block.Body.Attributes {
				add(block, "local."+name, attribute.Expr)
			}
		case block.Type == "variable" && block.Attribute("default") != nil:
			add(block, block.Address(), block.Attribute("default"))
		}
	}
	return values
}

// lintKeyOf does not work out a computed key.
func lintKeyOf(item hclsyntax.ObjectConsItem) (string, bool) {
	key, isKey := item.KeyExpr.(*hclsyntax.ObjectConsKeyExpr)
	if !isKey || key.ForceNonLiteral {
		return "", false
	}
	if text, isQuoted := quotedText(key.Wrapped); isQuoted {
		return text, true
	}
	name := hcl.ExprAsKeyword(key.Wrapped)
	return name, name != ""
}

func nestedArgument(arguments []config.Argument, name string) (fields []config.Argument, declared bool) {
	i := slices.IndexFunc(arguments, func(argument config.Argument) bool { return argument.Name == name })
	if i >= 0 && arguments[i].Nesting != config.NotNested {
		fields = arguments[i].Fields()
	}
	return fields, i >= 0
}

// checkBody leaves a block's own keys to Terraform, which refuses a wrong one.
func (l *linter) checkBody(block *Block, body *hclsyntax.Body, path string, arguments []config.Argument) {
	for name, attribute := range body.Attributes {
		if fields, _ := nestedArgument(arguments, name); fields != nil {
			l.checkValue(lintValue{block, attribute.Expr}, path+"."+name, fields)
		}
	}
	for _, nested := range body.Blocks {
		name := nested.Type
		if name == "dynamic" && len(nested.Labels) == 1 {
			name = nested.Labels[0]
		}
		if fields, _ := nestedArgument(arguments, name); fields != nil {
			l.checkBody(block, nested.Body, path+"."+name, fields)
		} else if name == "content" || name == "config" {
			l.checkBody(block, nested.Body, path, arguments)
		}
	}
}

// checkValue checks each object that the value can be, or can hold as a list.
func (l *linter) checkValue(value lintValue, path string, fields []config.Argument) {
	visit := lintVisit{value.expression, path}
	if value.expression == nil || l.visited[visit] {
		return
	}
	l.visited[visit] = true
	var parts []hclsyntax.Expression
	switch expression := value.expression.(type) {
	case *hclsyntax.ObjectConsExpr:
		l.checkObject(value.block, expression, path, fields)
	case *hclsyntax.TupleConsExpr:
		parts = expression.Exprs
	case *hclsyntax.ConditionalExpr:
		parts = append(parts, expression.TrueResult, expression.FalseResult)
	case *hclsyntax.ParenthesesExpr:
		parts = append(parts, expression.Expression)
	case *hclsyntax.TemplateWrapExpr:
		parts = append(parts, expression.Wrapped)
	case *hclsyntax.ForExpr:
		if expression.KeyExpr == nil {
			parts = append(parts, expression.ValExpr)
		}
	case *hclsyntax.FunctionCallExpr:
		if slices.Contains(keyKeepingFunctions, expression.Name) {
			parts = expression.Args
		}
	case *hclsyntax.ScopeTraversalExpr:
		l.checkValue(l.values[lintAddress(expression.Traversal)], path, fields)
	}
	for _, part := range parts {
		l.checkValue(lintValue{value.block, part}, path, fields)
	}
}

func lintAddress(traversal hcl.Traversal) string {
	address := traversal.RootName()
	if len(traversal) > 3 {
		return ""
	}
	for _, step := range traversal[1:] {
		attribute, isAttribute := step.(hcl.TraverseAttr)
		if !isAttribute {
			return ""
		}
		address += "." + attribute.Name
	}
	return address
}

func (l *linter) checkObject(block *Block, object *hclsyntax.ObjectConsExpr, path string, fields []config.Argument) {
	for _, item := range object.Items {
		key, known := lintKeyOf(item)
		if !known {
			continue
		}
		inner, declared := nestedArgument(fields, key)
		if inner != nil {
			l.checkValue(lintValue{block, item.ValueExpr}, path+"."+key, inner)
		}
		if !declared {
			nearest := config.Nearest(key, config.Names(fields))
			l.report(block, item.KeyExpr.Range().Start.Line, "%s has no key %q, and Terraform drops it without a word. Did you mean %q?", path, key, nearest)
		}
	}
}
