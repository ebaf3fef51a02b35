package module

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// maxLookups bounds the locals and variables that one value may come from, since each can double its size.
const maxLookups = 16

var hugeWidth = regexp.MustCompile(`\d{3}`)

var literalFunctions = map[string]function.Function{
	"try": tryfunc.TryFunc, "can": tryfunc.CanFunc, "coalesce": stdlib.CoalesceFunc, "lookup": stdlib.LookupFunc,
	"max": stdlib.MaxFunc, "min": stdlib.MinFunc, "tostring": stdlib.MakeToFunc(cty.String),
	"format": function.New(&function.Spec{
		VarParam: &function.Parameter{Type: cty.DynamicPseudoType},
		Type:     function.StaticReturnType(cty.String),
		Impl: func(arguments []cty.Value, _ cty.Type) (cty.Value, error) {
			if len(arguments) == 0 || arguments[0].Type() != cty.String ||
				hugeWidth.MatchString(arguments[0].AsString()) {
				return cty.UnknownVal(cty.String), nil
			}
			return stdlib.FormatFunc.Call(arguments)
		},
	}),
}

// Constant is the value of a string that refers to nothing, such as one in quotes or an object's bare key.
func Constant(expression hcl.Expression) (text string, known bool) {
	native, isNative := expression.(hclsyntax.Expression)
	if !isNative || hasLoop(native) {
		return "", false
	}
	value, problems := native.Value(nil)
	if problems.HasErrors() {
		return "", false
	}
	return stringOf(value)
}

func stringOf(value cty.Value) (text string, isString bool) {
	if value.Type() != cty.String || !value.IsKnown() || value.IsNull() {
		return "", false
	}
	return value.AsString(), true
}

// hasLoop keeps an expression from being evaluated, since nested loops can take any time.
func hasLoop(expression hclsyntax.Expression) (found bool) {
	_ = hclsyntax.VisitAll(expression, func(part hclsyntax.Node) hcl.Diagnostics { // It returns only what we do.
		_, isLoop := part.(*hclsyntax.ForExpr)
		found = found || isLoop
		return nil
	})
	return found
}

// Evaluate works out a string from locals and variables' defaults.
func (m *Module) Evaluate(expression hclsyntax.Expression) (text string, known bool) {
	value, err := convert.Convert(m.evaluate(expression, new(maxLookups)), cty.String)
	if err != nil {
		return "", false
	}
	return stringOf(value)
}

// evaluate gives an unknown value for what it cannot work out.
func (m *Module) evaluate(expression hclsyntax.Expression, lookups *int) cty.Value {
	if expression == nil {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	if hasLoop(expression) {
		return cty.DynamicVal
	}

	scopes := map[string]map[string]cty.Value{"var": {}, "local": {}}
	for _, target := range References(expression) {
		scope, name, _ := strings.Cut(target.Address, ".")
		n := m.Index().Node(target.Address)
		if _, done := scopes[scope][name]; n == nil || scopes[scope] == nil || done {
			continue
		}
		scopes[scope][name] = cty.DynamicVal
		if *lookups--; *lookups >= 0 && n.Value != nil {
			scopes[scope][name] = m.evaluate(n.Value, lookups)
		} else if *lookups >= 0 {
			scopes[scope][name] = m.variable(n, lookups)
		}
	}
	value, problems := expression.Value(&hcl.EvalContext{Functions: literalFunctions,
		Variables: map[string]cty.Value{"var": cty.ObjectVal(scopes["var"]), "local": cty.ObjectVal(scopes["local"])}})
	if problems.HasErrors() {
		return cty.DynamicVal
	}
	return value
}

// variable is what the module's only caller gives, or else the default, with the defaults of its optional fields.
func (m *Module) variable(n *Node, lookups *int) cty.Value {
	value := cty.DynamicVal
	if calls := m.Calls; len(calls) == 1 && calls[0].Attribute(n.Labels[0]) != nil {
		value = calls[0].File.Module.evaluate(calls[0].Attribute(n.Labels[0]), lookups)
	}
	if !value.IsKnown() && n.Attribute("default") != nil {
		value = m.evaluate(n.Attribute("default"), lookups)
	}
	if declared := n.Attribute("type"); declared != nil && value.IsKnown() {
		_, defaults, problems := typeexpr.TypeConstraintWithDefaults(declared)
		if !problems.HasErrors() && defaults != nil {
			value = defaults.Apply(value)
		}
	}
	return value
}
