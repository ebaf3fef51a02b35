package probe

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf8"
)

// scanner walks JSON that is known to be valid. Positions are those of a value's first byte, and of the byte after its last.
type scanner struct {
	text []byte
	// ends holds those of the long values, so that each is walked past only once.
	ends map[int]int
}

const longValueBytes = 4 << 10

// next passes over what lies between values.
func (s *scanner) next(at int) int {
	for ; ; at++ {
		switch s.text[at] {
		case ' ', '\t', '\r', '\n', ',', ':':
		default:
			return at
		}
	}
}

func (s *scanner) stringEnd(at int) int {
	for at++; s.text[at] != '"'; at++ {
		if s.text[at] == '\\' {
			at++
		}
	}
	return at + 1
}

func (s *scanner) end(start int) int {
	at := start
	if strings.IndexByte(`{["`, s.text[at]) < 0 {
		for at < len(s.text) && strings.IndexByte(",]} \t\r\n", s.text[at]) < 0 {
			at++
		}
		return at
	}
	if end, known := s.ends[start]; known {
		return end
	}
	for depth := 0; at == start || depth > 0; at++ {
		switch s.text[at] {
		case '"':
			at = s.stringEnd(at) - 1
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
	}
	if at-start >= longValueBytes {
		s.ends[start] = at
	}
	return at
}

// eachMember calls visit with each quoted name and the start of its value, whose end visit returns. It returns the object's end.
func (s *scanner) eachMember(at int, visit func(quoted []byte, value int) (end int)) int {
	for at = s.next(at + 1); s.text[at] != '}'; {
		nameEnd := s.stringEnd(at)
		at = s.next(visit(s.text[at:nameEnd], s.next(nameEnd)))
	}
	return at + 1
}

func unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 && utf8.Valid(quoted) {
		return quoted[1 : len(quoted)-1]
	}
	var name string
	_ = json.Unmarshal(quoted, &name) // It is valid.
	return []byte(name)
}

// selected is the text with only the selected members. They keep their order and their spelling, and so decode as before.
func (s *scanner) selected(keep *selection) []byte {
	if keep.whole {
		return s.text
	}
	var out bytes.Buffer
	s.copySelected(&out, s.next(0), keep)
	return out.Bytes()
}

func (s *scanner) copySelected(out *bytes.Buffer, at int, keep *selection) (end int) {
	opening := s.text[at]
	if keep.whole || (opening != '{' && opening != '[') {
		end = s.end(at)
		out.Write(s.text[at:end])
		return end
	}
	out.WriteByte(opening)
	first := out.Len()
	separate := func() {
		if out.Len() > first {
			out.WriteByte(',')
		}
	}
	if opening == '[' {
		for at = s.next(at + 1); s.text[at] != ']'; {
			separate()
			at = s.next(s.copySelected(out, at, keep))
		}
		out.WriteByte(']')
		return at + 1
	}
	end = s.eachMember(at, func(quoted []byte, value int) int {
		member := keep.find(unquote(quoted))
		if member == nil {
			return s.end(value)
		}
		separate()
		out.Write(quoted)
		out.WriteByte(':')
		return s.copySelected(out, value, member)
	})
	out.WriteByte('}')
	return end
}

// decode is DecodeJSON of the selected members, in one pass.
func (s *scanner) decode(at int, keep *selection) (value any, end int) {
	switch s.text[at] {
	case '{':
		object := map[string]any{}
		return object, s.eachMember(at, func(quoted []byte, value int) (end int) {
			name, member := unquote(quoted), keep
			if !keep.whole {
				if member = keep.find(name); member == nil {
					return s.end(value)
				}
			}
			object[string(name)], end = s.decode(value, member)
			return end
		})
	case '[':
		list := []any{}
		for at = s.next(at + 1); s.text[at] != ']'; at = s.next(end) {
			value, end = s.decode(at, keep)
			list = append(list, value)
		}
		return list, at + 1
	case '"':
		end = s.stringEnd(at)
		return string(unquote(s.text[at:end])), end
	case 't', 'f':
		return s.text[at] == 't', s.end(at)
	case 'n':
		return nil, s.end(at)
	}
	end = s.end(at)
	return withFloats(json.Number(s.text[at:end])), end
}
