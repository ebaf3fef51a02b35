package testenv

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Object reads the inside of an HCL object, in which the word unknown is a value that is not known yet.
func Object(t testing.TB, text string) cty.Value {
	t.Helper()
	expression, problems := hclsyntax.ParseExpression([]byte("{\n"+text+"\n}"), "test", hcl.InitialPos)
	if problems.HasErrors() {
		t.Fatal(problems)
	}
	value, problems := expression.Value(&hcl.EvalContext{Variables: map[string]cty.Value{"unknown": cty.DynamicVal}})
	if problems.HasErrors() {
		t.Fatal(problems)
	}
	return value
}
