package observe

import (
	"context"
	"fmt"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/wait"
)

const remainingShown = 15

// Remaining observes a complete list of things that should be gone. It is ready when the list is empty.
func Remaining[T any](things string, left []T, hint message.Text) Observation {
	if len(left) == 0 {
		return Observation{Verdict: wait.Ready}
	}
	seen := Observation{State: things + " left", Detail: fmt.Sprint(len(left)), Hint: hint, complete: true}
	for _, thing := range left[:min(len(left), remainingShown)] {
		seen.Items = append(seen.Items, fmt.Sprint(thing))
	}
	if more := len(left) - remainingShown; more > 0 {
		seen.Items = append(seen.Items, fmt.Sprintf("and %d more", more))
	}
	return seen
}

// Readable turns a probe that uses Remaining into one that passes on any complete list.
func Readable(probe Probe) Probe {
	return func(ctx context.Context) Observation {
		if seen := probe(ctx); !seen.complete {
			return seen
		}
		return Observation{Verdict: wait.Ready}
	}
}
