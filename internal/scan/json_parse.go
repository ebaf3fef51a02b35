package scan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

type jsonKind int

const (
	jsonScalar jsonKind = iota
	jsonString
	jsonArray
	jsonObject
)

// jsonValue keeps what a map would lose: order, repeated keys and lines.
type jsonValue struct {
	kind jsonKind
	// key is set for a member of an object, whose line is then the key's.
	key   string
	line  int
	text  string
	items []*jsonValue
}

type jsonParser struct {
	decoder *json.Decoder
	source  []byte
	offset  int64
	line    int
}

var errJSONTooDeep = errors.New("too deep")

func parseJSON(source []byte) (*jsonValue, *Problem) {
	source = bytes.TrimPrefix(source, []byte("\xef\xbb\xbf"))
	p := &jsonParser{decoder: json.NewDecoder(bytes.NewReader(source)), source: source, line: 1}
	p.decoder.UseNumber()
	root, err := p.value(0)
	if err == nil {
		if _, err = p.token(); errors.Is(err, io.EOF) {
			return root, nil
		}
		err = errors.New("there is more after the first value")
	}
	switch {
	case errors.Is(err, errJSONTooDeep):
		return nil, nestingProblem(p.line)
	case errors.Is(err, io.EOF):
		err = errors.New("it ends too soon")
	}
	return nil, fileProblem(p.line, "The file does not parse as JSON: %v.", err)
}

func (p *jsonParser) token() (json.Token, error) {
	token, err := p.decoder.Token()
	end := p.decoder.InputOffset()
	p.line += bytes.Count(p.source[p.offset:end], []byte("\n"))
	p.offset = end
	return token, err
}

func (p *jsonParser) value(depth int) (*jsonValue, error) {
	if depth > MaxNesting {
		return nil, errJSONTooDeep
	}
	token, err := p.token()
	if err != nil {
		return nil, err
	}
	value := &jsonValue{line: p.line}
	switch token := token.(type) {
	case nil:
		value.text = "null"
	case string:
		value.kind, value.text = jsonString, token
	case json.Delim:
		value.kind = jsonArray
		if token == '{' {
			value.kind = jsonObject
		}
		err = p.items(value, depth+1)
	default:
		value.text = fmt.Sprint(token)
	}
	return value, err
}

func (p *jsonParser) items(parent *jsonValue, depth int) error {
	for p.decoder.More() {
		var key json.Token
		if parent.kind == jsonObject {
			var err error
			if key, err = p.token(); err != nil {
				return err
			}
		}
		keyLine := p.line
		item, err := p.value(depth)
		if err != nil {
			return err
		}
		if name, isMember := key.(string); isMember {
			item.key, item.line = name, keyLine
		}
		parent.items = append(parent.items, item)
	}
	_, err := p.token()
	return err
}
