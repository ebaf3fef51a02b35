// Package jsonpath reads foreign JSON: it evaluates JMESPath, and judges what it finds by a state table.
package jsonpath

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"strconv"
	"strings"
)

// Document is JSON that is decoded at first use, and then once for all paths.
type Document struct {
	text    []byte
	decoded bool
	value   any
}

// NewDocument decodes nothing yet.
func NewDocument(text []byte) *Document { return &Document{text: text} }

// Find evaluates the path. What is not JSON reads as null.
func (d *Document) Find(path *Path) (any, error) {
	if !d.decoded {
		d.value, _ = Decode(d.text)
	}
	d.decoded = !strings.Contains(path.text, "sort_by") // The library sorts the document in place.
	return path.Find(d.value)
}

// Check says why the text is not one JSON value, or is nil.
func Check(text []byte) error {
	if json.Valid(text) {
		return nil
	}
	return decodeOne(text, new(json.RawMessage))
}

// Decode reads one JSON value. A number that a float64 would change keeps its digits.
func Decode(body []byte) (any, error) {
	var document any
	if err := decodeOne(body, &document); err != nil {
		return nil, err
	}
	return withFloats(document), nil
}

func decodeOne(body []byte, target any) error {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if err := decoder.Decode(target); err != nil {
		return err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("there is more after the JSON value")
	}
	return nil
}

// JMESPath can compare and add only float64.
func withFloats(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			value[key] = withFloats(member)
		}
	case []any:
		for i, element := range value {
			value[i] = withFloats(element)
		}
	case json.Number:
		if number, err := value.Float64(); err == nil && keepsDigits(value.String(), number) {
			return number
		}
	}
	return value
}

func keepsDigits(text string, number float64) bool {
	const safeDigits, longestFloat = 15, 32
	if len(text) <= safeDigits || len(text) > longestFloat || number == 0 {
		return len(text) <= safeDigits
	}
	written, _ := new(big.Rat).SetString(text)
	kept, _ := new(big.Rat).SetString(strconv.FormatFloat(number, 'g', -1, 64))
	return written != nil && written.Cmp(kept) == 0
}

// Text renders a decoded JSON value: a string as itself, anything else as JSON.
func Text(value any) string {
	if text, isText := value.(string); isText {
		return text
	}
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fmt.Sprint(value) // NaN, which a JMESPath function can produce
	}
	return strings.TrimSuffix(encoded.String(), "\n")
}
