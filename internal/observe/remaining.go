package observe

import (
	"context"
	"fmt"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/wait"
)

const remainingShown = 15

// Remaining observes a complete list of things that should be gone. It is ready when the list is empty.
func Remaining[T any](things string, left []T, hint message.Text) wait.Observation {
	if len(left) == 0 {
		return wait.Observation{Verdict: wait.Ready}
	}
	seen := wait.Observation{State: things + " left", Detail: fmt.Sprint(len(left)), Hint: hint, Evidence: wait.Evidence{Complete: true}}
	for _, thing := range left[:min(len(left), remainingShown)] {
		seen.Items = append(seen.Items, fmt.Sprint(thing))
	}
	if more := len(left) - remainingShown; more > 0 {
		seen.Items = append(seen.Items, fmt.Sprintf("and %d more", more))
	}
	return seen
}

// Readable turns a probe that uses Remaining into one that passes on any complete list.
func Readable(probe wait.Probe) wait.Probe {
	return func(ctx context.Context) wait.Observation {
		if seen := probe(ctx); !seen.Evidence.Complete {
			return seen
		}
		return wait.Observation{Verdict: wait.Ready}
	}
}
