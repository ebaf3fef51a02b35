package jsonpath

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jmespath/go-jmespath"
)

// A JMESPath projection drops each element that gives null, so a list could be all ready while one element has no state yet.
// The library hides its syntax tree. So this file splits a valid path into steps, runs the projections itself, keeping
// a null for each such element, and leaves every other step to the library.

// step evaluates a part of a path. What cannot be evaluated is null.
type step func(value any) any

var (
	lexeme   = regexp.MustCompile(`(?s)"(\\.|[^"\\])*"|'(\\'|[^'])*'|` + "`(\\\\.|[^`\\\\])*`" + `|\w+\s*\(|\w+|\|\||&&|\S`)
	selector = regexp.MustCompile(`^\[(\?|[-\d\s]*:)`) // a filter or a slice
	index    = regexp.MustCompile(`^\[[-\d\s]+\]$`)
)

// tokenize keeps whatever is in brackets as one token, with the name of its function if it has one.
func tokenize(text string) (tokens []string) {
	depth, start := 0, 0
	for _, at := range lexeme.FindAllStringIndex(text, -1) {
		if depth == 0 {
			start = at[0]
		}
		switch text[at[1]-1] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
		if depth == 0 {
			tokens = append(tokens, text[start:at[1]])
		}
	}
	return tokens
}

// operands splits what is in a token's brackets at its commas.
func operands(token string) [][]string {
	parts := [][]string{nil}
	for _, inner := range tokenize(token[strings.IndexAny(token, "([")+1 : len(token)-1]) {
		if inner == "," {
			parts = append(parts, nil)
		} else {
			parts[len(parts)-1] = append(parts[len(parts)-1], inner)
		}
	}
	return parts
}

func byLibrary(text string) step {
	compiled, err := jmespath.Compile(text)
	return func(value any) any {
		if err != nil {
			return nil
		}
		found, _ := (&Path{compiled: compiled}).Find(value)
		return found
	}
}

func (first step) then(second step) step { return func(value any) any { return second(first(value)) } }

// keepingNulls compiles an expression, from its loosest operator down.
func keepingNulls(tokens []string) step {
	if at := slices.Index(tokens, "|"); at >= 0 {
		return keepingNulls(tokens[:at]).then(keepingNulls(tokens[at+1:]))
	}
	for _, operator := range []string{"||", "&&"} {
		if at := slices.Index(tokens, operator); at >= 0 {
			isFalse := byLibrary("!(" + strings.Join(tokens[:at], "") + ")")
			left, right := keepingNulls(tokens[:at]), keepingNulls(tokens[at+1:])
			return func(value any) any {
				if isFalse(value) == (operator == "||") {
					return right(value)
				}
				return left(value)
			}
		}
	}
	if slices.ContainsFunc(tokens, func(token string) bool { return strings.Trim(token, "!=<>") == "" }) {
		return byLibrary(strings.Join(tokens, ""))
	}
	return chain(tokens)
}

// chain compiles steps that have no operator between them. A projection reaches as far as the next [].
func chain(tokens []string) step {
	if len(tokens) == 0 {
		return func(value any) any { return value }
	}
	first, rest := tokens[0], tokens[1:]
	if elements := elementsOf(first); elements != nil {
		end := slices.Index(rest, "[]")
		if end < 0 {
			end = len(rest)
		}
		return elements.then(forEach(chain(rest[:end]))).then(chain(rest[end:]))
	}
	switch {
	case first == ".":
		return chain(rest)
	case first[0] == '(':
		return keepingNulls(operands(first)[0]).then(chain(rest))
	case first[0] == '[' && !index.MatchString(first):
		return listOf(operands(first)).then(chain(rest))
	case strings.HasSuffix(first, ")"):
		return call(first).then(chain(rest))
	}
	return byLibrary(first).then(chain(rest))
}

// elementsOf gives the list that a projection runs over. It is nil if the token starts none.
func elementsOf(token string) step {
	switch {
	case token == "*":
		return members
	case token == "[]":
		return flatten
	case strings.Join(strings.Fields(token), "") == "[*]":
		return chain(nil)
	case selector.MatchString(token):
		selected := byLibrary(token)
		return func(value any) any { return withNullsOf(value, selected(value)) }
	}
	return nil
}

func members(value any) any {
	object, isObject := value.(map[string]any)
	if !isObject {
		return nil
	}
	list := []any{}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		list = append(list, object[name])
	}
	return list
}

// flatten leaves a null for an empty list, such as that of an element in which a filter found nothing.
func flatten(value any) any {
	list, isList := value.([]any)
	if !isList {
		return nil
	}
	flat := []any{}
	for _, element := range list {
		switch inner, isList := element.([]any); {
		case !isList:
			flat = append(flat, element)
		case len(inner) == 0:
			flat = append(flat, nil)
		default:
			flat = append(flat, inner...)
		}
	}
	return flat
}

func forEach(each step) step {
	return func(value any) any {
		list, isList := value.([]any)
		if !isList {
			return nil
		}
		results := make([]any, len(list))
		for i, element := range list {
			results[i] = each(element)
		}
		return results
	}
}

func listOf(parts [][]string) step {
	var steps []step
	for _, part := range parts {
		steps = append(steps, keepingNulls(part))
	}
	return func(value any) any {
		if value == nil {
			return nil
		}
		results := make([]any, len(steps))
		for i, each := range steps {
			results[i] = each(value)
		}
		return results
	}
}

// call compiles a function. One that makes a list of a list, as sort does, passes its nulls on.
func call(token string) step {
	arguments := operands(token)
	if strings.HasPrefix(token, "map") && len(arguments) == 2 && len(arguments[0]) > 0 {
		return keepingNulls(arguments[1]).then(forEach(keepingNulls(arguments[0][1:])))
	}
	result, source := byLibrary(token), keepingNulls(arguments[0])
	return func(value any) any { return withNullsOf(source(value), result(value)) }
}

// withNullsOf adds a null to a list that was made from one with a null.
func withNullsOf(source, result any) any {
	from, _ := source.([]any)
	if list, isList := result.([]any); isList && slices.Contains(from, nil) {
		return append(slices.Clip(list), nil)
	}
	return result
}

// findState is Find, but a list has a null for each element that has no value.
// A path that gives one value, such as length(items[*].error), keeps JMESPath's meaning.
func (d *Document) findState(path *Path) (any, error) {
	value, err := d.Find(path)
	list, isList := value.([]any)
	if err != nil || path.everyElement == nil || (value != nil && !isList) {
		return value, err
	}
	if whole, isList := path.everyElement(d.value).([]any); isList {
		return whole, nil
	}
	if isList { // A function was given a null.
		return append(slices.Clip(list), nil), nil
	}
	return nil, nil
}
