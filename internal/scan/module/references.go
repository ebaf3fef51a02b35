package module

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Reference is one mention of something in the same module, such as a resource, a variable or a local.
type Reference struct {
	Address string
	// Attribute is the first name after the address, as in the output of module.m[0].output. It may be empty.
	Attribute string
	// Steps are all the attributes and keys after the address. One that is not a constant string is empty.
	Steps []string
	// Name is the range of the address, and Whole that of the expression with the steps that follow it.
	Name, Whole hcl.Range
	// Argument is the one that it is in, if it was found in a body.
	Argument string
	// Quoted marks an address in quotes in depends_on, as Terraform 0.11 wrote it. It has no ranges.
	Quoted bool
	// Shadowed says that a for expression has given its first word another meaning.
	Shadowed bool
}

// IsPlain says that it is neither quoted nor shadowed.
func (r Reference) IsPlain() bool { return !r.Quoted && !r.Shadowed }

// References lists the plain references in the expressions, any of which may be nil.
func References(expressions ...hclsyntax.Expression) []Reference {
	return Plain(referencesOf("", expressions...))
}

// Plain drops the quoted and shadowed references, in place.
func Plain(references []Reference) []Reference {
	return slices.DeleteFunc(references, func(r Reference) bool { return !r.IsPlain() })
}

// ReferencesIn lists all of a body's references: those of its arguments in order, then those of its blocks.
func ReferencesIn(body *hclsyntax.Body) (found []Reference) {
	byPosition := func(a, b *hclsyntax.Attribute) int { return a.SrcRange.Start.Byte - b.SrcRange.Start.Byte }
	for _, attribute := range slices.SortedFunc(maps.Values(body.Attributes), byPosition) {
		found = append(found, referencesOf(attribute.Name, attribute.Expr)...)
	}
	for _, block := range body.Blocks {
		found = append(found, ReferencesIn(block.Body)...)
	}
	return found
}

func referencesOf(argument string, expressions ...hclsyntax.Expression) []Reference {
	finder := referenceFinder{argument: argument}
	for _, expression := range expressions {
		if expression != nil {
			_ = hclsyntax.Walk(expression, &finder) // The finder reports nothing.
		}
	}
	return finder.found
}

type referenceFinder struct {
	argument string
	parents  []hclsyntax.Node
	found    []Reference
}

func (f *referenceFinder) Enter(node hclsyntax.Node) hcl.Diagnostics {
	switch node := node.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		f.add(node)
	case *hclsyntax.TemplateExpr:
		if f.argument == "depends_on" {
			text, _ := Constant(node)
			address, _, _ := strings.Cut(text, "[")
			f.found = append(f.found, Reference{Address: address, Argument: f.argument, Quoted: true})
		}
	}
	f.parents = append(f.parents, node)
	return nil
}

func (f *referenceFinder) Exit(hclsyntax.Node) hcl.Diagnostics {
	f.parents = f.parents[:len(f.parents)-1]
	return nil
}

func (f *referenceFinder) add(node *hclsyntax.ScopeTraversalExpr) {
	steps := stepsOf(node.Traversal)
	address, end := addressIn(steps)
	if end == 0 {
		return
	}
	found := Reference{
		Address: address, Steps: steps[end:], Argument: f.argument, Whole: node.Range(),
		Name: hcl.RangeBetween(node.Traversal[0].SourceRange(), node.Traversal[end-1].SourceRange()),
	}
	for _, step := range node.Traversal[end:] {
		if attribute, isAttribute := step.(hcl.TraverseAttr); isAttribute {
			found.Attribute = attribute.Name
			break
		}
	}
	var inner hclsyntax.Expression = node
	for _, parent := range slices.Backward(f.parents) {
		if scope, isScope := parent.(hclsyntax.ChildScope); isScope {
			_, isBound := scope.LocalNames[steps[0]]
			found.Shadowed = found.Shadowed || isBound
		}
		if source, more := stepInto(parent); source != nil && source == inner {
			inner = parent.(hclsyntax.Expression)
			found.Steps, found.Whole = append(found.Steps, more...), inner.Range()
		}
	}
	f.found = append(f.found, found)
}

// addressIn finds the address that a reference begins with, and how many of its steps that takes.
// The length is 0 if there is none.
func addressIn(steps []string) (address string, length int) {
	first, length := 0, 2
	switch steps[0] {
	case "resource": // an optional prefix
		first, length = 1, 3
	case "data", "ephemeral":
		length = 3
	case "self":
		length = 1
	}
	if len(steps) < length {
		return "", 0
	}
	return strings.Join(steps[first:length], "."), length
}

// stepInto says what a node reads a part of, and which part.
func stepInto(node hclsyntax.Node) (source hclsyntax.Expression, steps []string) {
	switch node := node.(type) {
	case *hclsyntax.ParenthesesExpr:
		return node.Expression, nil
	case *hclsyntax.IndexExpr:
		key, _ := Constant(node.Key)
		return node.Collection, []string{key}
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
			steps[i], _ = stringOf(step.Key)
		}
	}
	return steps
}
