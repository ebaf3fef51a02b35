package rewrite

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/scan"
)

// reference is one mention of a resource, a data source, a module or a local.
type reference struct {
	address string
	// name is the range of the address, and whole that of the expression with the steps that follow it.
	name, whole hcl.Range
	// steps are the attributes and keys after the address. One that is not a literal string is empty.
	steps []string
	// argument is the one that it is in.
	argument string
	// odd marks a quoted address, or one whose first word a for expression may have given another meaning.
	odd bool
}

func references(node hclsyntax.Node) []reference {
	var finder referenceFinder
	_ = hclsyntax.Walk(node, &finder) // The finder reports nothing.
	return finder.found
}

type referenceFinder struct {
	parents []hclsyntax.Node
	found   []reference
}

func (f *referenceFinder) Enter(node hclsyntax.Node) hcl.Diagnostics {
	switch node := node.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		f.add(node)
	case *hclsyntax.TemplateExpr:
		if argument := f.argument(); argument == "depends_on" {
			address, _, _ := strings.Cut(literal(node), "[")
			f.found = append(f.found, reference{address: address, argument: argument, odd: true})
		}
	}
	f.parents = append(f.parents, node)
	return nil
}

func (f *referenceFinder) Exit(hclsyntax.Node) hcl.Diagnostics {
	f.parents = f.parents[:len(f.parents)-1]
	return nil
}

func (f *referenceFinder) argument() string {
	for _, parent := range slices.Backward(f.parents) {
		if attribute, ok := parent.(*hclsyntax.Attribute); ok {
			return attribute.Name
		}
	}
	return ""
}

func (f *referenceFinder) add(node *hclsyntax.ScopeTraversalExpr) {
	steps := stepsOf(node.Traversal)
	address, end := scan.AddressIn(steps)
	if end == 0 {
		return
	}
	found := reference{
		address: address, steps: steps[end:], argument: f.argument(), whole: node.Range(),
		name: hcl.RangeBetween(node.Traversal[0].SourceRange(), node.Traversal[end-1].SourceRange()),
	}
	var inner hclsyntax.Expression = node
	for _, parent := range slices.Backward(f.parents) {
		if loop, ok := parent.(*hclsyntax.ForExpr); ok && (loop.KeyVar == steps[0] || loop.ValVar == steps[0]) {
			found.odd = true
		}
		if source, more := stepInto(parent); source != nil && source == inner {
			inner = parent.(hclsyntax.Expression)
			found.steps, found.whole = append(found.steps, more...), inner.Range()
		}
	}
	f.found = append(f.found, found)
}

// stepInto says what a node reads a part of, and which part.
func stepInto(node hclsyntax.Node) (source hclsyntax.Expression, steps []string) {
	switch node := node.(type) {
	case *hclsyntax.ParenthesesExpr:
		return node.Expression, nil
	case *hclsyntax.IndexExpr:
		return node.Collection, []string{literal(node.Key)}
	case *hclsyntax.RelativeTraversalExpr:
		return node.Source, stepsOf(node.Traversal)
	case *hclsyntax.SplatExpr:
		for each, more := stepInto(node.Each); each != nil; each, more = stepInto(each) {
			steps = append(more, steps...)
		}
		return node.Source, append([]string{""}, steps...)
	}
	return nil, nil
}

func stepsOf(traversal hcl.Traversal) []string {
	steps := make([]string, len(traversal))
	for i, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			steps[i] = step.Name
		case hcl.TraverseAttr:
			steps[i] = step.Name
		case hcl.TraverseIndex:
			steps[i] = stringOf(step.Key)
		}
	}
	return steps
}

// literal is the value of a constant string, and otherwise empty.
func literal(expression hcl.Expression) string {
	if value, problems := expression.Value(nil); !problems.HasErrors() {
		return stringOf(value)
	}
	return ""
}

func stringOf(value cty.Value) string {
	if value.Type() != cty.String || !value.IsKnown() || value.IsNull() {
		return ""
	}
	return value.AsString()
}
