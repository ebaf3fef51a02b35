// Package observe is what the product's probes report. It adds to the engine's observation what the engine must not know:
// the evidence that the user's rules match, and hints that name arguments.
package observe

import (
	"context"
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

// Observation is what one attempt saw. The fields that it shares with wait.Observation mean the same.
type Observation struct {
	Verdict                       wait.Verdict
	State, Detail                 string
	Items                         []string
	Hint                          message.Text
	RetryAfter, Grace             time.Duration
	TimedOut, Permanent, Progress bool
	// Throttled need not be set on a 429. See IsThrottled.
	Throttled bool

	// Matched is the words of a server's message on which a built-in rule decided. See MatchedWords.
	Matched string
	// Refusal is a few words of our own on why an optional check does not apply. Its verdict is then Ready.
	Refusal string
	// Warnings are told to the user if they are on a check's last observation.
	Warnings []message.Warning
	// Ruled says that the user's rules have been applied already, by a probe with several steps.
	Ruled    bool
	Evidence Evidence

	complete bool // the whole list was read; see Remaining
}

// Evidence is the part of a reply that the user's rules match. It is not redacted, and never shown.
type Evidence struct {
	Status int
	Code   string
	// InnerCodes are more specific codes inside the error. A rule's error_code matches them too.
	InnerCodes []string
	Text       string
	// Preliminary marks a step before the check's own question, such as sign-in. No rule can make it ready.
	Preliminary bool
}

// StateAndDetail words the observation for a message of its own.
func (o Observation) StateAndDetail() string { return strings.TrimSuffix(o.State+": "+o.Detail, ": ") }

// Preliminary returns the observation as that of a step before the check's own question.
func (o Observation) Preliminary(step string) Observation {
	o.State = step + ": " + o.State
	o.Evidence.Preliminary = true
	return o
}

// Doubt makes the observation doubtful for the grace period, with a hint at what to do.
func (o *Observation) Doubt(grace time.Duration, hint message.Text) {
	o.Verdict, o.Grace, o.Hint = wait.Doubtful, grace, hint
}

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
func Queued(hint message.Text) Observation {
	return Observation{State: "queued behind other waits", Hint: hint, TimedOut: true, Throttled: true, Ruled: true,
		Evidence: Evidence{Preliminary: true}}
}

// IsThrottled says that the attempt learned nothing but that there are too many requests. A rule's verdict comes first.
func (o Observation) IsThrottled() bool {
	return o.Verdict == wait.Pending && (o.Throttled || o.Evidence.Status == http.StatusTooManyRequests)
}

// ForEngine spells the hint, and passes every text through clean.
func (o Observation) ForEngine(spelling message.Spelling, clean func(string) string) wait.Observation {
	seen := wait.Observation{
		Verdict: o.Verdict, State: clean(o.State), Detail: clean(o.Detail), Hint: clean(o.Hint.Spell(spelling)),
		RetryAfter: o.RetryAfter, Grace: o.Grace, TimedOut: o.TimedOut, Permanent: o.Permanent, Throttled: o.IsThrottled(),
		// A success status shows that the service is past whatever was in doubt.
		Progress: o.Progress || (o.Verdict == wait.Pending && o.Evidence.Status/100 == http.StatusOK/100),
	}
	for _, item := range o.Items {
		seen.Items = append(seen.Items, clean(item))
	}
	return seen
}

// Probe makes one attempt, as a wait.Probe does.
type Probe func(ctx context.Context) Observation

// Check is a named probe. Its fields mean the same as those of wait.Check.
type Check struct {
	Name, Target  string
	Probe         Probe
	Writes, Cheap bool
	// Optional checks can delay a wait, but never fail it. See Optionals.
	Optional bool
	// Indirect checks do not ask the service that will decide, as the identity that will act. The next step can fail after one.
	Indirect bool
}
