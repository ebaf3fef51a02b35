package probe

import (
	"encoding/json"
	"reflect"
	"strings"
)

// parsedBody is what has been worked out about a body. The copies of a reply share it, since its judges ask the same things.
type parsedBody struct {
	text string

	checked bool
	invalid error
	scanner scanner

	members map[string]json.RawMessage
	found   map[*Path]found
	// whole is the decoded document, for the paths that need all of it.
	whole any
}

type found struct {
	value any
	err   error
}

func (r Reply) parsedBody() *parsedBody {
	if r.parsed == nil {
		return &parsedBody{}
	}
	return r.parsed
}

// Text is the body as a string, which is made once.
func (r Reply) Text() string {
	body := r.parsedBody()
	if body.text == "" {
		body.text = string(r.Body)
	}
	return body.text
}

func (r Reply) checkedJSON() *parsedBody {
	body := r.parsedBody()
	if !body.checked {
		body.checked, body.scanner, body.found = true, scanner{text: r.Body, ends: map[int]int{}}, map[*Path]found{}
		if !json.Valid(r.Body) {
			body.invalid = decodeOne(r.Body, new(json.RawMessage))
		}
	}
	return body
}

// JSONError says why the body is not one JSON value, or is nil.
func (r Reply) JSONError() error { return r.checkedJSON().invalid }

// Decode is json.Unmarshal of the body, except that it passes quickly over what a struct has no field for.
func (r Reply) Decode(target any) error {
	body := r.checkedJSON()
	if body.invalid != nil {
		return body.invalid
	}
	var keep selection
	keep.addType(reflect.TypeOf(target).Elem())
	return json.Unmarshal(body.scanner.selected(&keep), target)
}

// Members is the top level of the body, and nil unless that is a JSON object. The caller must not change it.
func (r Reply) Members() map[string]json.RawMessage {
	body := r.checkedJSON()
	if body.members != nil || body.invalid != nil {
		return body.members
	}
	if start := body.scanner.next(0); r.Body[start] == '{' {
		body.members = map[string]json.RawMessage{}
		body.scanner.eachMember(start, func(quoted []byte, value int) int {
			end := body.scanner.end(value)
			body.members[string(unquote(quoted))] = r.Body[value:end]
			return end
		})
	}
	return body.members
}

// Find evaluates the path on the body, of which it decodes only what the path can see. What is not JSON reads as null.
func (r Reply) Find(path *Path) (any, error) {
	body := r.checkedJSON()
	result, known := body.found[path]
	if !known {
		result.value, result.err = path.Find(body.document(path))
		body.found[path] = result
	}
	return result.value, result.err
}

func (b *parsedBody) document(path *Path) any {
	// The library's sort_by reorders the document, so that one is not shared.
	shared := path.sees.whole && !strings.Contains(path.text, "sort_by")
	if b.invalid != nil {
		return nil
	}
	if shared && b.whole != nil {
		return b.whole
	}
	document, _ := b.scanner.decode(b.scanner.next(0), path.sees)
	if shared {
		b.whole = document
	}
	return document
}
