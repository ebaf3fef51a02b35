// Package observe holds what the probes of all services share, and what judges their observations again: the user's rules,
// and the leniency for optional checks.
package observe

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/wait"
)

// DefaultGrace is for doubtful replies that have no period of their own.
const DefaultGrace = 2 * time.Minute

// CleanupTimeout is how long after a wait's end its writes in flight and its cleanup may take together.
// It leaves the caller half a second to report within ten.
const CleanupTimeout = 9500 * time.Millisecond

var word = regexp.MustCompile(`\w+`)

// MatchedWords is what the pattern finds in a message, less whatever its wildcards took: the rest may be private.
func MatchedWords(pattern *regexp.Regexp, text string) string {
	if pattern == nil {
		return ""
	}
	known := word.FindAllString(strings.ToLower(pattern.String()), -1)
	return strings.Join(slices.DeleteFunc(word.FindAllString(pattern.FindString(text), -1), func(found string) bool {
		return !slices.Contains(known, strings.ToLower(found))
	}), " ")
}

// Queued is an attempt whose time ran out in one of our own queues. It says nothing of the service, so no rule may judge it.
func Queued(hint message.Text) wait.Observation {
	return wait.Observation{State: "queued behind other waits", Hint: hint, TimedOut: true, Throttled: true,
		Evidence: wait.Evidence{Preliminary: true, Final: true}}
}

// IsThrottled says that the attempt learned nothing but that there are too many requests. A rule's verdict comes first.
func IsThrottled(o wait.Observation) bool {
	return o.Verdict == wait.Pending && (o.Throttled || o.Evidence.Status == http.StatusTooManyRequests)
}

// Check is a named probe. Its fields mean the same as those of wait.Check.
type Check struct {
	Name, Label, Target string
	Probe               wait.Probe
	Writes, Cheap       bool
	// AppliesRules marks a probe with several steps, which gives each reply to the user's rules before it takes the next.
	AppliesRules bool
	// Optional checks can delay a wait, but never fail it. See Optionals.
	Optional bool
	// Indirect checks do not ask the service that will decide, as the identity that will act. The next step can fail after one.
	Indirect bool
}

// ForEngine says what the status means, spells the hint, and passes every text through clean.
func ForEngine(seen wait.Observation, spelling message.Spelling, clean func(string) string) wait.Observation {
	seen.Throttled = IsThrottled(seen)
	// A success status shows that the service is past whatever was in doubt.
	seen.Progress = seen.Progress || (seen.Verdict == wait.Pending && seen.Evidence.Status/100 == http.StatusOK/100)
	seen.State, seen.Detail, seen.Hint = clean(seen.State), clean(seen.Detail), wait.Text(clean(message.Spell(seen.Hint, spelling)))
	seen.Items = slices.Clone(seen.Items)
	for i, item := range seen.Items {
		seen.Items[i] = clean(item)
	}
	return seen
}
