package observe

import (
	"maps"
	"strings"

	"terraform-provider-readiness/wait"
)

// Word is the form that a state has as a key of a table, so that one spelling can override another.
func Word(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

// NewStates builds a table from its ready and failed words.
func NewStates(ready, failed []string) wait.States {
	states := wait.States{}
	for _, word := range ready {
		states[Word(word)] = wait.Ready
	}
	for _, word := range failed {
		states[Word(word)] = wait.Failed
	}
	return states
}

// Override returns the table with the other's words laid over it.
func Override(states, other wait.States) wait.States {
	merged := wait.States{}
	maps.Copy(merged, states)
	maps.Copy(merged, other)
	return merged
}
