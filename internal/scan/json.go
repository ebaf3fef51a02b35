package scan

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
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
	text bytes.Buffer
	// lines holds the JSON file's line for each line of text.
	lines   []int
	problem *Problem
}

func translateJSON(source []byte) (*jsonTranslation, *Problem) {
	root, problem := parseJSON(source)
	if problem != nil {
		return nil, problem
	}
	t := &jsonTranslation{}
	for _, object := range t.objects(root) {
		for _, member := range object.items {
			if labels, known := blockLabelCounts[member.key]; known {
				t.blocks(member.key, member.key, labels, member)
			}
		}
	}
	return t, t.problem
}

func (t *jsonTranslation) savedLine(line int) int {
	if len(t.lines) == 0 {
		return 1
	}
	return t.lines[min(max(line, 1), len(t.lines))-1]
}

func (t *jsonTranslation) write(from *jsonValue, text string) {
	// Labels are repeated for each block under them, so a small file could otherwise grow without bound.
	if t.text.Len() > 4*MaxFileBytes {
		t.fail(fileProblem(from.line, "The file is over the limit of %d MiB in native syntax, so it was not scanned.", 4*MaxFileBytes>>20))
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
func (t *jsonTranslation) objects(value *jsonValue) []*jsonValue {
	objects := []*jsonValue{value}
	if value.kind == jsonArray {
		objects = value.items
	}
	return slices.DeleteFunc(slices.Clone(objects), func(object *jsonValue) bool {
		if object.kind != jsonObject && object.text != "null" {
			t.fail(fileProblem(object.line, "The file does not parse: Terraform needs a JSON object here."))
		}
		return object.kind != jsonObject
	})
}

func (t *jsonTranslation) blocks(kind, header string, labels int, value *jsonValue) {
	for _, object := range t.objects(value) {
		if labels == 0 {
			t.write(object, header)
			t.write(object, " {\n")
			t.body(kind, object)
			t.write(object, "}\n")
			continue
		}
		for _, member := range object.items {
			if member.key != "//" && t.problem == nil {
				t.blocks(kind, header+" "+quoteJSONText(member.key), labels-1, member)
			}
		}
	}
}

func (t *jsonTranslation) body(kind string, object *jsonValue) {
	for _, member := range object.items {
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

func (t *jsonTranslation) expression(value *jsonValue, convert func(string) string) {
	switch value.kind {
	case jsonScalar:
		t.write(value, value.text)
	case jsonString:
		t.write(value, convert(value.text))
	case jsonArray:
		t.write(value, "[")
		for i, item := range value.items {
			if i > 0 {
				t.write(item, ", ")
			}
			t.expression(item, convert)
		}
		t.write(value, "]")
	case jsonObject:
		t.write(value, "{\n")
		for _, member := range value.items {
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
	}
}

var (
	jsonQuoteEscaper    = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`)
	jsonTemplateEscaper = strings.NewReplacer("${", "$${", "%{", "%%{")
)

func quoteJSONText(text string) string {
	return `"` + jsonTemplateEscaper.Replace(jsonQuoteEscaper.Replace(text)) + `"`
}

// translateJSONReference writes the text bare only if it is one expression, so that it cannot end the argument that it is in.
func translateJSONReference(text string) string {
	tokens, diagnostics := hclsyntax.LexExpression([]byte(text), "", hcl.InitialPos)
	hasComment := slices.ContainsFunc(tokens, func(token hclsyntax.Token) bool { return token.Type == hclsyntax.TokenComment })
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
