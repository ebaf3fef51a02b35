package wait

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// States gives a verdict to each word that a service reports. Its keys are made by Word.
type States map[string]Verdict

// Word is the form in which states are compared.
func Word(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

// NewStates builds a table from its ready and failed words.
func NewStates(ready, failed []string) States {
	states := States{}
	for _, word := range ready {
		states[Word(word)] = Ready
	}
	for _, word := range failed {
		states[Word(word)] = Failed
	}
	return states
}

// With returns the table with the other's words laid over it.
func (s States) With(other States) States {
	merged := States{}
	maps.Copy(merged, s)
	maps.Copy(merged, other)
	return merged
}

// Judge reads a decoded JSON value that was found at the named place. Only a listed word can be ready.
func (s States) Judge(place string, value any) Observation {
	switch value := value.(type) {
	case nil:
		return Observation{State: "no value at " + place, Detail: s.expectation(),
			Hint: "The reply has nothing at " + place + ". Check state_path against a real reply."}
	case map[string]any:
		return Observation{State: "an object at " + place, Detail: s.expectation(),
			Hint: "Point state_path at a word, or at a list of words."}
	case []any:
		return s.judgeAll(place, value)
	}

	word := Text(value)
	verdict, listed := s.lookUp(word, value)
	seen := Observation{Verdict: verdict, State: fmt.Sprintf("%s is %q", place, word)}
	if verdict == Pending {
		seen.Detail = s.expectation()
	}
	if !listed {
		seen.Hint = fmt.Sprintf("%q is in no list, so it counts as pending. If it means done, add: states = { ready = [%q] }",
			word, word)
	}
	return seen
}

func (s States) lookUp(word string, value any) (verdict Verdict, listed bool) {
	if verdict, listed = s[Word(word)]; listed {
		return verdict, true
	}
	// A reply's 1.0 is decoded as 1, but the user lists it as "1.0", so compare them as numbers.
	if number, isNumber := value.(float64); isNumber && strings.Trim(word, "-.0123456789") == "" {
		for _, known := range slices.Sorted(maps.Keys(s)) {
			if parsed, err := strconv.ParseFloat(known, 64); err == nil && parsed == number && strings.ContainsAny(known, ".e") {
				return s[known], true
			}
		}
	}
	return Pending, false
}

func (s States) judgeAll(place string, values []any) Observation {
	if len(values) == 0 {
		return Observation{State: "an empty list at " + place, Detail: s.expectation()}
	}
	var worst Observation
	for i, value := range values {
		seen := s.Judge(place, value)
		if seen.Verdict == Failed {
			return seen
		}
		if i == 0 || (worst.Verdict == Ready && seen.Verdict != Ready) {
			worst = seen
		}
	}
	return worst
}

func (s States) expectation() string {
	var ready []string
	for word, verdict := range s {
		if verdict == Ready {
			ready = append(ready, strconv.Quote(word))
		}
	}
	if len(ready) == 0 {
		return "no word is listed as ready"
	}
	slices.Sort(ready)
	return "expected " + strings.Join(ready, " or ")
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
