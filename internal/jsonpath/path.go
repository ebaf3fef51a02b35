package jsonpath

import (
	"errors"
	"fmt"
	"strings"

	"github.com/jmespath/go-jmespath"
)

// Path is a compiled JMESPath expression.
type Path struct {
	text     string
	compiled *jmespath.JMESPath
	// everyElement is nil for a path that can have no projection.
	everyElement step
}

func newPath(text string, compiled *jmespath.JMESPath) *Path {
	path := &Path{text: text, compiled: compiled}
	if strings.ContainsAny(text, "[*") {
		path.everyElement = keepingNulls(tokenize(text))
	}
	return path
}

// Parse compiles a JMESPath expression.
func Parse(text string) (path *Path, err error) {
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
	return newPath(text, compiled), nil
}

// MustParse is Parse for paths in the source.
func MustParse(text string) *Path {
	return newPath(text, jmespath.MustCompile(text))
}

func (p *Path) String() string { return p.text }

// place names what the path finds. An expression that works out a state is no name for it.
func (p *Path) place() string {
	if strings.Contains(p.text, "\n") || len(p.text) > 80 {
		return "state_path"
	}
	return p.text
}

// Find evaluates the path. The error leaves out the library's text, which quotes the document.
func (p *Path) Find(document any) (value any, err error) {
	failure := fmt.Errorf("%s cannot be evaluated on this reply", p.place())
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
