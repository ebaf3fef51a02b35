package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

var functions = map[string]function.Function{"env": reading(readVariable), "file": reading(readFile),
	"jsonencode": stdlib.JSONEncodeFunc}

func reading(read func(string) (string, error)) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "name", Type: cty.String}},
		Type:   function.StaticReturnType(cty.String),
		Impl: func(arguments []cty.Value, _ cty.Type) (cty.Value, error) {
			text, err := read(arguments[0].AsString())
			return cty.StringVal(text).Mark(fromOutside{}), err
		},
	})
}

// lineEnds ends a line at a lone CR too. HCL does not, so one comment would swallow all the lines after it.
var lineEnds = strings.NewReplacer("\r\n", "\r\n", "\r", "\n")

// parseNested reads JSON, whose strings stay text, or else HCL, where an object may go without its braces.
func parseNested(text string) (cty.Value, error) {
	text = lineEnds.Replace(text)
	if firstToken(text) == hclsyntax.TokenEOF {
		return cty.NilVal, errors.New("it is empty. Give a value, or leave it out")
	}
	var expression hcl.Expression
	var problems hcl.Diagnostics
	var scope *hcl.EvalContext
	if json.Valid([]byte(text)) {
		expression, problems = hcljson.ParseExpression([]byte(text), "")
	} else {
		expression, problems = parseHCL(text)
		scope = &hcl.EvalContext{Functions: functions}
	}
	if problems.HasErrors() {
		return cty.NilVal, withoutSource(problems[0])
	}
	value, problems := expression.Value(scope)
	switch {
	case problems.HasErrors():
		return cty.NilVal, withoutSource(problems[0])
	case !value.IsWhollyKnown():
		return cty.NilVal, errors.New("it does not give a value")
	}
	return value, nil
}

// firstToken skips comments and blank lines.
func firstToken(text string) hclsyntax.TokenType {
	tokens, _ := hclsyntax.LexExpression([]byte(text), "", hcl.InitialPos) // The parser reports these problems.
	for _, token := range tokens {
		if token.Type != hclsyntax.TokenComment && token.Type != hclsyntax.TokenNewline {
			return token.Type
		}
	}
	return hclsyntax.TokenEOF
}

func parseHCL(text string) (hcl.Expression, hcl.Diagnostics) {
	start := hcl.InitialPos
	if first := firstToken(text); first != hclsyntax.TokenOBrace && first != hclsyntax.TokenOBrack {
		text, start.Line = "{\n"+text+"\n}", 0
	}
	expression, problems := hclsyntax.ParseExpression([]byte(text), "", start)
	if problems.HasErrors() {
		return nil, problems
	}
	return expression, hclsyntax.VisitAll(expression, repeatedKey)
}

// repeatedKey refuses what HCL would settle by dropping a condition.
func repeatedKey(node hclsyntax.Node) hcl.Diagnostics {
	object, isObject := node.(*hclsyntax.ObjectConsExpr)
	if !isObject {
		return nil
	}
	seen := map[string]bool{}
	for _, item := range object.Items {
		if key, problems := item.KeyExpr.Value(nil); !problems.HasErrors() && key.Type() == cty.String && key.IsKnown() &&
			!key.IsNull() {
			if seen[key.AsString()] {
				return hcl.Diagnostics{{Severity: hcl.DiagError, Summary: "Duplicate object attribute",
					Subject: item.KeyExpr.Range().Ptr()}}
			}
			seen[key.AsString()] = true
		}
	}
	return nil
}

// withoutSource leaves out the detail, which can quote the text and so a secret.
func withoutSource(problem *hcl.Diagnostic) error {
	place := ""
	if problem.Subject != nil {
		place = fmt.Sprintf(" at line %d, column %d", problem.Subject.Start.Line, problem.Subject.Start.Column)
	}
	var unreadable sourceError
	if call, isCall := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](problem); isCall &&
		errors.As(call.FunctionCallError(), &unreadable) {
		return fmt.Errorf("%s()%s: %w", call.CalledFunctionName(), place, unreadable)
	}
	return fmt.Errorf(`%s%s. Write JSON, or HCL such as '{ name = "text" }', with double quotes around text. `+
		"The functions are env, file and jsonencode", problem.Summary, place)
}
