package probe

import (
	"bytes"
	"cmp"
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
)

// selection names the parts of a JSON value that a reader can see, so that the rest need not be decoded.
// It applies to each element of a list, and matches names in either case: keeping too much does no harm.
type selection struct {
	name    []byte
	whole   bool
	members []*selection
}

func (s *selection) find(name []byte) *selection {
	for _, member := range s.members {
		if bytes.EqualFold(member.name, name) {
			return member
		}
	}
	return nil
}

// member finds or adds one.
func (s *selection) member(name string) *selection {
	found := s.find([]byte(name))
	if found == nil {
		found = &selection{name: []byte(name)}
		s.members = append(s.members, found)
	}
	return found
}

// addType selects what json.Unmarshal would put into the type.
func (s *selection) addType(target reflect.Type) {
	if target.Kind() != reflect.Struct || reflect.PointerTo(target).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		s.whole = true
		return
	}
	for field := range target.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.Anonymous && name == "" {
			s.addType(field.Type)
		} else {
			s.member(cmp.Or(name, field.Name)).addType(field.Type)
		}
	}
}

const (
	namePattern    = `[A-Za-z_]\w*`
	literalPattern = "'[^'\\\\]*'|`[^`\\\\]*`"
)

var (
	pathName = regexp.MustCompile(namePattern)
	pathStep = regexp.MustCompile(`^\s*(?:` + strings.Join([]string{
		`\.?\s*(?P<name>` + namePattern + `|"[\w .@$:/-]+")`,
		// With no @, * or quoted name, a filter sees only the members that it names.
		`\[\?(?P<filter>(?:[\w\s.,()=!<>&|]|` + literalPattern + `)+)\]`,
		`(?P<operator>\|\||&&|[=!<>]=|[<>])`,
		`(?P<pipe>\|)`,
		`\[[-:*\d\s]*\d[-:\d\s]*\]|\[\*?\]`,
		literalPattern,
	}, "|") + `)`)
)

// selectPath reads the plain forms of JMESPath, whose parser keeps its tree to itself. Any other form selects everything.
func selectPath(text string) *selection {
	root := &selection{}
	at, piped := root, false
	for text != "" {
		step := pathStep.FindStringSubmatch(text)
		part := func(name string) string { return step[pathStep.SubexpIndex(name)] }
		switch {
		case step == nil, part("operator") != "" && piped:
			return &selection{whole: true}
		case part("name") != "":
			at = at.member(strings.Trim(part("name"), `"`))
		case part("filter") != "":
			for _, name := range pathName.FindAllString(part("filter"), -1) {
				at.member(name).whole = true
			}
		case part("operator") != "":
			at.whole, at = true, root
		case part("pipe") != "":
			piped = true
		case strings.ContainsAny(step[0], "'`"):
			at = &selection{} // What follows a literal reads the literal.
		}
		text = text[len(step[0]):]
	}
	at.whole = true
	return root
}
