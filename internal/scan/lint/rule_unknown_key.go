package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/scan/module"
)

var unknownKeyRule = rule{id: "unknown-key", check: checkKeys}

type keyChecker struct {
	*linter
	visited map[visit]bool
	// items holds the values of each object that a reference has stepped into, by key.
	items map[*hclsyntax.ObjectConsExpr]map[string]hclsyntax.Expression
}

func checkKeys(l *linter, blocks []*module.Block) {
	checker := keyChecker{l, map[visit]bool{}, map[*hclsyntax.ObjectConsExpr]map[string]hclsyntax.Expression{}}
	for _, block := range blocks {
		if len(block.Labels) == 0 {
			continue
		}
		if arguments, isOurs := schemas()[[2]string{block.Type, block.Labels[0]}]; isOurs {
			checker.checkBody(block, block.Body, block.Labels[0], arguments)
		}
	}
}

// source is an expression with the block that it is written in.
type source struct {
	block      *module.Block
	expression hclsyntax.Expression
}

// visit keeps a value that is used many times, or in a cycle, from being checked again.
type visit struct {
	expression hclsyntax.Expression
	path       string
}

// keyKeepingFunctions return their arguments' objects with the same keys.
var keyKeepingFunctions = []string{
	"merge", "concat", "flatten", "distinct", "reverse", "tolist", "toset", "one", "try", "coalesce", "coalescelist",
	"sensitive", "nonsensitive",
}

func nestedArgument(arguments []config.Argument, name string) (fields []config.Argument, declared bool) {
	i := slices.IndexFunc(arguments, func(argument config.Argument) bool { return argument.Name == name })
	if i >= 0 && arguments[i].Nesting != config.NotNested {
		fields = arguments[i].Fields()
	}
	return fields, i >= 0
}

// checkBody leaves a block's own keys to Terraform, which refuses a wrong one.
func (l *keyChecker) checkBody(block *module.Block, body *hclsyntax.Body, path string, arguments []config.Argument) {
	for name, attribute := range body.Attributes {
		if fields, _ := nestedArgument(arguments, name); fields != nil {
			l.checkValue(source{block, attribute.Expr}, path+"."+name, fields)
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
func (l *keyChecker) checkValue(value source, path string, fields []config.Argument) {
	at := visit{value.expression, path}
	if value.expression == nil || l.visited[at] {
		return
	}
	l.visited[at] = true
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
		l.checkValue(l.resolve(expression), path, fields)
	}
	for _, part := range parts {
		l.checkValue(source{value.block, part}, path, fields)
	}
}

func (l *keyChecker) checkObject(
	block *module.Block, object *hclsyntax.ObjectConsExpr, path string, fields []config.Argument,
) {
	for _, item := range object.Items {
		key, known := module.Constant(item.KeyExpr)
		if !known {
			continue
		}
		inner, declared := nestedArgument(fields, key)
		if inner != nil {
			l.checkValue(source{block, item.ValueExpr}, path+"."+key, inner)
		}
		if !declared {
			l.report(block, item.KeyExpr.Range().Start.Line,
				"%s has no key %q, and Terraform drops it without a word. %s", path, key, hint(path, key, fields))
		}
	}
}

// hint suggests a key if one is near, and otherwise lists them.
func hint(path, key string, fields []config.Argument) string {
	if path == "readiness.databricks" && (key == "host" || key == "azure_workspace_resource_id") {
		return "It belongs on the gate, since one provider block serves many workspaces."
	}
	names := config.Names(fields)
	if nearest, found := config.Nearest(key, names); found {
		return fmt.Sprintf("Did you mean %q?", nearest)
	}
	return "Its keys are " + strings.Join(slices.Sorted(slices.Values(names)), ", ") + "."
}

// resolve finds a local or a variable's default, or one key of it, as in local.checks.api. Otherwise it is empty.
func (l *keyChecker) resolve(expression *hclsyntax.ScopeTraversalExpr) (found source) {
	targets := module.References(expression)
	if len(targets) == 0 || len(targets[0].Steps) > 1 {
		return source{}
	}
	for _, n := range l.module.Index().Declarations(targets[0].Address) {
		value := n.Value
		if n.Type == "variable" {
			value = n.Attribute("default")
		}
		if value != nil && (found.expression == nil || n.File.IsOverride) {
			found = source{n.Block, value}
		}
	}
	if len(targets[0].Steps) == 0 {
		return found
	}
	object, isObject := found.expression.(*hclsyntax.ObjectConsExpr)
	if !isObject {
		return source{}
	}
	if l.items[object] == nil {
		l.items[object] = map[string]hclsyntax.Expression{}
		for _, item := range object.Items {
			if key, known := module.Constant(item.KeyExpr); known {
				l.items[object][key] = item.ValueExpr
			}
		}
	}
	return source{found.block, l.items[object][targets[0].Steps[0]]}
}
