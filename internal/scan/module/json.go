package module

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
)

// maxLabelBytes matters in JSON, where one label can stand for any number of blocks.
const maxLabelBytes = 1000

// jsonBlocks gives the label counts of the blocks that the scan looks into, by parent. The others stay attributes.
var jsonBlocks = map[string]map[string]int{
	"":          blockLabelCounts,
	"resource":  {"provisioner": 1, "lifecycle": 0},
	"removed":   {"provisioner": 1},
	"action":    {"config": 0},
	"check":     {"data": 2},
	"terraform": {"required_providers": 0},
}

// jsonBareArguments are those whose strings hold references or keywords, by block.
var jsonBareArguments = map[string][]string{
	"resource": {"depends_on", "provider"}, "data": {"depends_on", "provider"}, "ephemeral": {"depends_on", "provider"},
	"module": {"depends_on", "providers"}, "output": {"depends_on"}, "variable": {"type"}, "provisioner": {"when"},
	"lifecycle": {"replace_triggered_by"}, "moved": {"from", "to"}, "removed": {"from"}, "import": {"to", "provider"},
}

// jsonReader gives HCL's JSON bodies the types of the native syntax, so that the rest of the scan knows only one.
type jsonReader struct {
	source []byte
	// text collects the values, strings without their escapes, for the expressions' ranges to index.
	text    []byte
	problem *Problem
}

func parseJSON(file *File, source []byte) (*hclsyntax.Body, *Problem) {
	source = bytes.TrimPrefix(source, []byte("\uFEFF"))
	// HCL's parser has no limit on depth, and would overflow the stack. This one has.
	if err, found := errors.AsType[*json.SyntaxError](json.Unmarshal(source, new(json.RawMessage))); found {
		line := 1 + bytes.Count(source[:max(err.Offset-1, 0)], []byte("\n"))
		return nil, fileProblem(ruleSyntax, line, "The file does not parse as JSON: %v.", err)
	}
	if compact := new(bytes.Buffer); json.Compact(compact, source) != nil || compact.Len() > MaxFileBytes {
		return nil, sizeProblem()
	}
	parsed, diagnostics := hcljson.Parse(source, file.Path)
	r := jsonReader{source: source, problem: syntaxProblem(diagnostics)}
	body := r.body("", parsed.Body)
	file.Source = r.text
	return body, r.problem
}

func (r *jsonReader) fail(problem *Problem) { r.problem = cmp.Or(r.problem, problem) }

func (r *jsonReader) body(kind string, from hcl.Body) *hclsyntax.Body {
	var schema hcl.BodySchema
	for name, labels := range jsonBlocks[kind] {
		schema.Blocks = append(schema.Blocks, hcl.BlockHeaderSchema{Type: name, LabelNames: slices.Repeat([]string{"name"}, labels)})
	}
	content, rest, diagnostics := from.PartialContent(&schema)
	r.fail(syntaxProblem(diagnostics))
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}
	for _, block := range content.Blocks {
		if slices.ContainsFunc(block.Labels, func(label string) bool { return len(label) > maxLabelBytes }) {
			r.fail(fileProblem(ruleOverLimit, block.DefRange.Start.Line,
				"A name is over the limit of %d bytes, so the file was not scanned.", maxLabelBytes))
		}
		body.Blocks = append(body.Blocks, &hclsyntax.Block{
			Type: block.Type, Labels: block.Labels, TypeRange: block.DefRange, Body: r.body(block.Type, block.Body),
		})
	}
	if kind == "" {
		return body
	}
	attributes, diagnostics := rest.JustAttributes()
	r.fail(syntaxProblem(diagnostics))
	byPosition := func(a, b *hcl.Attribute) int { return a.Range.Start.Byte - b.Range.Start.Byte }
	for _, a := range slices.SortedFunc(maps.Values(attributes), byPosition) {
		isBare := slices.Contains(jsonBareArguments[kind], a.Name)
		isLiteral := kind == "variable" || kind == "terraform" || kind == "output" && a.Name == "description"
		value := r.expression(a.Expr, isBare, isLiteral && !isBare, 0)
		body.Attributes[a.Name] = &hclsyntax.Attribute{Name: a.Name, Expr: value, SrcRange: value.Range()}
	}
	return body
}

func (r *jsonReader) expression(from hcl.Expression, isBare, isLiteral bool, depth int) hclsyntax.Expression {
	at := from.Range()
	at.Start.Byte = len(r.text)
	soFar := func() hcl.Range { at.End.Byte = len(r.text); return at }
	inner := func(part hcl.Expression) hclsyntax.Expression { return r.expression(part, isBare, isLiteral, depth+1) }
	if depth > MaxNesting {
		r.fail(nestingProblem(at.Start.Line))
	}
	if r.problem != nil {
		return &hclsyntax.LiteralValueExpr{}
	}
	if list, notList := hcl.ExprList(from); notList == nil {
		var items []hclsyntax.Expression
		for _, item := range list {
			items = append(items, inner(item))
		}
		return &hclsyntax.TupleConsExpr{Exprs: items, SrcRange: soFar()}
	}
	if pairs, notMap := hcl.ExprMap(from); notMap == nil {
		var items []hclsyntax.ObjectConsItem
		for _, pair := range pairs {
			if key, _ := pair.Key.Value(nil); key.AsString() != "//" { // a comment
				items = append(items, hclsyntax.ObjectConsItem{KeyExpr: inner(pair.Key), ValueExpr: inner(pair.Value)})
			}
		}
		return &hclsyntax.ObjectConsExpr{Items: items, SrcRange: soFar()}
	}
	value, _ := from.Value(nil) // With no context, a string is not read as a template and cannot fail.
	text, isString := stringOf(value)
	if !isString {
		r.text = append(r.text, from.Range().SliceBytes(r.source)...)
		return &hclsyntax.LiteralValueExpr{Val: value, SrcRange: soFar()}
	}
	r.text = append(r.text, `"`+text+`"`...)
	start := hcl.Pos{Line: at.Start.Line, Byte: at.Start.Byte + 1}
	switch {
	case isLiteral:
	case strings.Contains(text, "${") || strings.Contains(text, "%{"):
		return r.parse(text, start, hclsyntax.LexTemplate, hclsyntax.ParseTemplate)
	case isBare:
		return r.parse(text, start, hclsyntax.LexExpression, hclsyntax.ParseExpression)
	}
	literal := &hclsyntax.LiteralValueExpr{Val: value, SrcRange: soFar()}
	return &hclsyntax.TemplateExpr{Parts: []hclsyntax.Expression{literal}, SrcRange: soFar()}
}

func (r *jsonReader) parse(text string, start hcl.Pos,
	lex func([]byte, string, hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics),
	parse func([]byte, string, hcl.Pos) (hclsyntax.Expression, hcl.Diagnostics),
) hclsyntax.Expression {
	tokens, _ := lex([]byte(text), "", start) // Parsing finds the same errors.
	if r.fail(checkParseLimits(tokens)); r.problem != nil {
		return &hclsyntax.LiteralValueExpr{}
	}
	expression, diagnostics := parse([]byte(text), "", start)
	if r.problem = syntaxProblem(diagnostics); r.problem != nil {
		r.problem.Line = start.Line // A line break in the string is none in the file.
	}
	if wrap, isWrap := expression.(*hclsyntax.TemplateWrapExpr); isWrap {
		return wrap.Wrapped
	}
	return expression
}
