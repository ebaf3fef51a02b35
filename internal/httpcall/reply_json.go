package httpcall

import (
	"encoding/json"

	"terraform-provider-readiness/internal/jsonpath"
)

// parsedBody is what has been worked out about a body. The copies of a reply share it, so the body is parsed only once.
type parsedBody struct {
	text     string
	members  map[string]json.RawMessage
	document *jsonpath.Document
}

func (r Reply) parsedBody() *parsedBody {
	if r.parsed == nil {
		return &parsedBody{}
	}
	return r.parsed
}

// Text is the body as a string.
func (r Reply) Text() string {
	body := r.parsedBody()
	if body.text == "" {
		body.text = string(r.Body)
	}
	return body.text
}

// JSONError says why the body is not one JSON value, or is nil.
func (r Reply) JSONError() error { return jsonpath.Check(r.Body) }

// Decode is json.Unmarshal of the body.
func (r Reply) Decode(target any) error { return json.Unmarshal(r.Body, target) }

// Members is the top level of the body, and nil unless that is a JSON object. The caller must not change it.
func (r Reply) Members() map[string]json.RawMessage {
	body := r.parsedBody()
	if body.members == nil && r.Decode(&body.members) != nil {
		return nil
	}
	return body.members
}

// Document is the body, for paths.
func (r Reply) Document() *jsonpath.Document {
	body := r.parsedBody()
	if body.document == nil {
		body.document = jsonpath.NewDocument(r.Body)
	}
	return body.document
}

// Find evaluates the path on the body. What is not JSON reads as null.
func (r Reply) Find(path *jsonpath.Path) (any, error) { return r.Document().Find(path) }
