package jsonpath

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

// Judge reads the value at the path through the table, and returns it too.
func (p *Path) Judge(document *Document, states wait.States) (wait.Observation, any) {
	value, err := document.findState(p)
	if err != nil {
		return wait.Observation{State: err.Error(), Hint: "A function in the path met a missing value or another type. " +
			"Check ${state_path} against a real reply."}, nil
	}
	return Judge(states, p.place(), value), value
}

// Judge reads a decoded JSON value that was found at the named place. Only a listed word can be ready.
func Judge(states wait.States, place string, value any) wait.Observation {
	switch value := value.(type) {
	case nil:
		return wait.Observation{State: "no value at " + place, Detail: states.String(),
			Hint: message.Format("The reply has nothing at %s. The service may not have set it yet, or the path may be wrong: "+
				"check ${state_path} against a real reply.", place)}
	case map[string]any:
		return wait.Observation{State: "an object at " + place, Detail: states.String(),
			Hint: "Point ${state_path} at a word, or at a list of words."}
	case []any:
		return judgeAll(states, place, value)
	}

	word := asListed(states, value)
	judged := states.Judge(place, word)
	seen := wait.Observation{Verdict: judged.Verdict, State: judged.State, Detail: judged.Detail}
	if _, listed := states.Lookup(word); listed {
		return seen
	}
	seen.Hint = unlistedHint(states, word)
	if word != "" && !observe.IsCode(word) { // State is saved and traced.
		seen.State, seen.Detail = "unlisted text at "+place, strconv.Quote(word[:min(len(word), maxReasonBytes)])+", "+seen.Detail
	}
	return seen
}

// asListed is the value as a word. A reply's 1.0 is decoded as 1, but the user lists it as "1.0", so those are compared as numbers.
func asListed(states wait.States, value any) string {
	word := Text(value)
	number, isNumber := value.(float64)
	if _, listed := states.Lookup(word); listed || !isNumber {
		return word
	}
	for _, known := range slices.Sorted(maps.Keys(states)) {
		if parsed, err := strconv.ParseFloat(known, 64); err == nil && parsed == number && strings.ContainsAny(known, ".e") {
			return known
		}
	}
	return word
}

func judgeAll(states wait.States, place string, values []any) wait.Observation {
	if len(values) == 0 {
		return wait.Observation{State: "an empty list at " + place, Detail: states.String()}
	}
	var worst wait.Observation
	for i, value := range values {
		seen := Judge(states, place, value)
		if seen.Verdict == wait.Failed {
			return seen
		}
		if value == nil {
			seen.State += " for an element"
			seen.Hint = "Every element must be ready, and one has no state. If some never get one, leave them out " +
				"with a filter in ${state_path}. If none has one, check the path against a real reply."
		}
		if i == 0 || (worst.Verdict == wait.Ready && seen.Verdict != wait.Ready) {
			worst = seen
		}
	}
	return worst
}
