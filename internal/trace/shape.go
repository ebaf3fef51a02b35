package trace

import (
	"bytes"
	"encoding/xml"
	"maps"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/observe"
)

const (
	maxShapeBytes = 1000 // The redactor shows no more.
	maxShapeDepth = 6
	maxShapeKeys  = 40
)

// shapeOf gives a body's keys and types, and none of its values. A large shape loses its deepest levels first.
func shapeOf(reply httpcall.Reply) (shape string) {
	var document any
	switch {
	case reply.Empty():
		return ""
	case reply.IsWebPage():
		return "html"
	case reply.IsMarkup():
		return "xml: " + strings.Join(elementNames(reply.Body), " ")
	case reply.Decode(&document) != nil:
		return "text"
	}
	for depth := 1; depth <= maxShapeDepth; depth++ {
		deeper := jsonShape(document, depth)
		if shape != "" && len(deeper) > maxShapeBytes {
			break
		}
		shape = deeper
	}
	return shape
}

func jsonShape(value any, depth int) string {
	switch value := value.(type) {
	case map[string]any:
		if depth == 0 {
			return "object"
		}
		var members []string
		for i, key := range slices.Sorted(maps.Keys(value)) {
			if i == maxShapeKeys {
				members = append(members, "...")
				break
			}
			members = append(members, keyName(key)+": "+jsonShape(value[key], depth-1))
		}
		return "{" + strings.Join(slices.Compact(members), ", ") + "}"
	case []any:
		if len(value) == 0 {
			return "[]"
		}
		return "[" + jsonShape(value[0], depth) + "]"
	case string:
		return "string"
	case float64:
		return "number"
	case bool:
		return "bool"
	}
	return "null"
}

// keyName hides a key that is data, such as an address or a token, and not a field's name.
func keyName(key string) string {
	if observe.IsCode(strings.TrimLeft(key, "@$")) {
		return key
	}
	return "*"
}

func elementNames(body []byte) (names []string) {
	decoder := xml.NewDecoder(bytes.NewReader(body))
	for token, err := decoder.RawToken(); err == nil && len(names) < maxShapeKeys; token, err = decoder.RawToken() {
		if element, starts := token.(xml.StartElement); starts && !slices.Contains(names, keyName(element.Name.Local)) {
			names = append(names, keyName(element.Name.Local))
		}
	}
	return names
}
