package probe

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"strconv"
	"strings"

	"github.com/jmespath/go-jmespath"

	"terraform-provider-readiness/internal/wait"
)

// DecodeJSON reads one JSON value. A number that a float64 would change keeps its digits.
func DecodeJSON(body []byte) (any, error) {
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

// Path is a compiled JMESPath expression.
type Path struct {
	text     string
	compiled *jmespath.JMESPath
	sees     *selection
}

// ParsePath compiles a JMESPath expression.
func ParsePath(text string) (path *Path, err error) {
	const advice = `Write it as for az --query, such as properties.state or "odd-name".state`
	defer func() {
		if recover() != nil { // The library panics on some input.
			path, err = nil, errors.New("it is not valid JMESPath. "+advice)
		}
	}()
	text = strings.TrimSpace(text)
	compiled, err := jmespath.Compile(text)
	if err != nil {
		return nil, fmt.Errorf("it is not valid JMESPath (%w). %s", err, advice)
	}
	return &Path{text, compiled, selectPath(text)}, nil
}

// MustParsePath is ParsePath for paths in the source.
func MustParsePath(text string) *Path {
	return &Path{text, jmespath.MustCompile(text), selectPath(text)}
}

func (p *Path) String() string { return p.text }

// Find evaluates the path. The error leaves out the library's text, which quotes the document.
func (p *Path) Find(document any) (value any, err error) {
	failure := fmt.Errorf("%s cannot be evaluated on this reply", p.text)
	defer func() {
		if recover() != nil {
			value, err = nil, failure
		}
	}()
	if value, err = p.compiled.Search(document); err != nil {
		return nil, failure
	}
	return value, nil
}

// Judge reads the value at the path through the table, and returns it too.
func (p *Path) Judge(reply Reply, states wait.States) (wait.Observation, any) {
	value, err := reply.Find(p)
	if err != nil {
		return wait.Observation{State: err.Error(), Hint: "A function in the path met a missing value or another type. " +
			"Check state_path against a real reply."}, nil
	}
	return states.Judge(p.text, value), value
}
