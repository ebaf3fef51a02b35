package module

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
)

// jsonNestedBlocks gives the label counts of the blocks that Terraform itself defines, by parent. Without a provider's
// schema its blocks cannot be told from attributes, so those stay attributes.
var jsonNestedBlocks = map[string]map[string]int{
	"resource":    {"provisioner": 1, "lifecycle": 0, "connection": 0, "dynamic": 1},
	"data":        {"lifecycle": 0, "dynamic": 1},
	"ephemeral":   {"lifecycle": 0, "dynamic": 1},
	"action":      {"config": 0},
	"config":      {"dynamic": 1},
	"provider":    {"dynamic": 1},
	"removed":     {"provisioner": 1, "lifecycle": 0, "connection": 0},
	"provisioner": {"connection": 0},
	"dynamic":     {"content": 0},
	"content":     {"dynamic": 1},
	"lifecycle":   {"precondition": 0, "postcondition": 0, "action_trigger": 0},
	"check":       {"data": 2, "assert": 0},
	"variable":    {"validation": 0},
	"output":      {"precondition": 0},
	"terraform":   {"required_providers": 0, "backend": 1, "cloud": 0},
}

// jsonBareArguments are those whose strings hold references or keywords, by block.
var jsonBareArguments = map[string][]string{
	"resource": {"depends_on", "provider"}, "data": {"depends_on", "provider"}, "ephemeral": {"depends_on", "provider"},
	"module": {"depends_on", "providers"}, "output": {"depends_on"}, "action": {"provider"}, "variable": {"type"},
	"lifecycle": {"ignore_changes", "replace_triggered_by"}, "action_trigger": {"events", "actions"},
	"provisioner": {"when", "on_failure"}, "dynamic": {"iterator"},
	"moved": {"from", "to"}, "removed": {"from"}, "import": {"to", "provider"},
}

// jsonTranslation is a JSON file in native syntax, so that the rest of the scan knows only one.
type jsonTranslation struct {
	source []byte
	text   bytes.Buffer
	// lines holds the JSON file's line for each line of text.
	lines   []int
	problem *Problem
}

// jsonValue is a value with the key and line that it has as a member of an object, or else with its own line.
type jsonValue struct {
	hcl.Expression
	key  string
	line int
}

func translateJSON(source []byte) (*jsonTranslation, *Problem) {
	source = bytes.TrimPrefix(source, []byte("\uFEFF"))
	// HCL's parser has no limit on depth, and would overflow the stack. This one has.
	if err, found := errors.AsType[*json.SyntaxError](json.Unmarshal(source, new(json.RawMessage))); found {
		line := 1 + bytes.Count(source[:max(err.Offset-1, 0)], []byte("\n"))
		return nil, fileProblem(ruleSyntax, line, "The file does not parse as JSON: %v.", err)
	}
	if compact := new(bytes.Buffer); json.Compact(compact, source) != nil || compact.Len() > MaxFileBytes {
		return nil, sizeProblem()
	}
	root, diagnostics := hcljson.ParseExpression(source, "")
	if problem := syntaxProblem(diagnostics); problem != nil {
		return nil, problem
	}
	t := &jsonTranslation{source: source}
	for _, object := range t.objects(jsonValue{Expression: root, line: root.Range().Start.Line}) {
		for _, member := range object.members() {
			if labels, known := blockLabelCounts[member.key]; known {
				t.blocks(member.key, member.key, labels, member)
			}
		}
	}
	return t, t.problem
}

// members keeps their order, and repeated keys. It is empty unless the value is an object.
func (v jsonValue) members() (members []jsonValue) {
	pairs, _ := hcl.ExprMap(v.Expression)
	for _, pair := range pairs {
		members = append(members, jsonValue{pair.Value, jsonString(pair.Key), pair.Key.Range().Start.Line})
	}
	return members
}

// elements is empty unless the value is an array.
func (v jsonValue) elements() (elements []jsonValue) {
	list, _ := hcl.ExprList(v.Expression)
	for _, element := range list {
		elements = append(elements, jsonValue{Expression: element, line: element.Range().Start.Line})
	}
	return elements
}

func jsonString(quoted hcl.Expression) string {
	value, _ := quoted.Value(nil) // With no context, a string is not read as a template and cannot fail.
	return value.AsString()
}

// firstByte tells the value's JSON type.
func (t *jsonTranslation) firstByte(value jsonValue) byte { return t.source[value.Range().Start.Byte] }

func (t *jsonTranslation) savedLine(line int) int {
	if len(t.lines) == 0 {
		return 1
	}
	return t.lines[min(max(line, 1), len(t.lines))-1]
}

func (t *jsonTranslation) write(from jsonValue, text string) {
	// Labels are repeated for each block under them, so a small file could otherwise grow without bound.
	if t.text.Len() > MaxFileBytes {
		t.fail(fileProblem(ruleOverLimit, from.line,
			"The file is over the limit of %d MiB in native syntax, so it was not scanned.", MaxFileBytes>>20))
		return
	}
	t.text.WriteString(text)
	for range strings.Count(text, "\n") {
		t.lines = append(t.lines, from.line)
	}
}

func (t *jsonTranslation) fail(problem *Problem) {
	if t.problem == nil {
		t.problem = problem
	}
}

// objects allows an array of objects wherever an object can be.
func (t *jsonTranslation) objects(value jsonValue) []jsonValue {
	objects := []jsonValue{value}
	if t.firstByte(value) == '[' {
		objects = value.elements()
	}
	return slices.DeleteFunc(objects, func(object jsonValue) bool {
		first := t.firstByte(object)
		if first != '{' && first != 'n' { // null stands for no block
			t.fail(fileProblem(ruleSyntax, object.line, "The file does not parse: Terraform needs a JSON object here."))
		}
		return first != '{'
	})
}

func (t *jsonTranslation) blocks(kind, header string, labels int, value jsonValue) {
	for _, object := range t.objects(value) {
		if labels == 0 {
			t.write(object, header)
			t.write(object, " {\n")
			t.body(kind, object)
			t.write(object, "}\n")
			continue
		}
		for _, member := range object.members() {
			if member.key != "//" && t.problem == nil {
				t.blocks(kind, header+" "+quoteJSONText(member.key), labels-1, member)
			}
		}
	}
}

func (t *jsonTranslation) body(kind string, object jsonValue) {
	for _, member := range object.members() {
		if labels, isBlock := jsonNestedBlocks[kind][member.key]; isBlock {
			t.blocks(member.key, member.key, labels, member)
			continue
		}
		if !hclsyntax.ValidIdentifier(member.key) { // Such as "//", a comment.
			continue
		}
		convert := translateJSONTemplate
		switch {
		case slices.Contains(jsonBareArguments[kind], member.key):
			convert = translateJSONReference
		case kind == "variable" || kind == "backend" || kind == "output" && member.key == "description":
			convert = quoteJSONText
		}
		t.write(member, member.key+" = ")
		t.expression(member, convert)
		t.write(member, "\n")
	}
}

func (t *jsonTranslation) expression(value jsonValue, convert func(string) string) {
	switch t.firstByte(value) {
	case '"':
		t.write(value, convert(jsonString(value.Expression)))
	case '[':
		t.write(value, "[")
		for i, item := range value.elements() {
			if i > 0 {
				t.write(item, ", ")
			}
			t.expression(item, convert)
		}
		t.write(value, "]")
	case '{':
		t.write(value, "{\n")
		for _, member := range value.members() {
			if member.key == "//" {
				continue
			}
			key := convert(member.key)
			if strings.Contains(member.key, "${") {
				key = "(" + key + ")"
			}
			t.write(member, key+" = ")
			t.expression(member, convert)
			t.write(member, "\n")
		}
		t.write(value, "}")
	default:
		t.write(value, string(value.Range().SliceBytes(t.source)))
	}
}

var (
	jsonQuoteEscaper    = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`)
	jsonTemplateEscaper = strings.NewReplacer("${", "$${", "%{", "%%{")
)

func quoteJSONText(text string) string {
	return `"` + jsonTemplateEscaper.Replace(jsonQuoteEscaper.Replace(text)) + `"`
}

// translateJSONReference writes the text bare only if it is one expression,
// so that it cannot end the argument that it is in.
func translateJSONReference(text string) string {
	tokens, diagnostics := hclsyntax.LexExpression([]byte(text), "", hcl.InitialPos)
	hasComment := slices.ContainsFunc(tokens, func(token hclsyntax.Token) bool {
		return token.Type == hclsyntax.TokenComment
	})
	if !diagnostics.HasErrors() && !hasComment && !strings.Contains(text, "\n") && checkParseLimits(tokens) == nil {
		if _, diagnostics := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos); !diagnostics.HasErrors() {
			return text
		}
	}
	return translateJSONTemplate(text)
}

// translateJSONTemplate escapes the text between the sequences, and leaves the expressions in them as they are.
func translateJSONTemplate(text string) string {
	if !strings.Contains(text, "${") && !strings.Contains(text, "%{") {
		return quoteJSONText(text)
	}
	tokens, _ := hclsyntax.LexTemplate([]byte(text), "", hcl.InitialPos) // Parsing the translation finds the errors.
	var quoted strings.Builder
	var depth, done, sequences int
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			if depth++; depth == 1 {
				quoted.WriteString(jsonQuoteEscaper.Replace(text[done:token.Range.Start.Byte]))
				done = token.Range.Start.Byte
			}
		case hclsyntax.TokenTemplateSeqEnd:
			if depth--; depth == 0 {
				quoted.WriteString(text[done:token.Range.End.Byte])
				done, sequences = token.Range.End.Byte, sequences+1
			}
		default:
		}
	}
	if sequences == 1 && done == len(text) && strings.HasPrefix(text, "${") {
		inner := strings.TrimSpace(text[2 : len(text)-1])
		if !strings.Contains(inner, "${") && translateJSONReference(inner) == inner {
			return inner
		}
	}
	return `"` + quoted.String() + jsonQuoteEscaper.Replace(text[done:]) + `"`
}
