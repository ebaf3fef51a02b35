// Package wait runs probes until all of them have passed together for long enough.
// It does all the retrying: a probe makes one attempt, in which it may wait for its turn at a rate limiter.
package wait

import (
	"context"
	"strings"
	"time"
)

// Verdict is what one reply says about readiness. The zero value keeps a gate shut.
type Verdict int

const (
	// Pending is expected to clear by itself.
	Pending Verdict = iota
	// Ready is a pass.
	Ready
	// Failed ends the wait.
	Failed
	// Doubtful is pending for now, and failed once doubt has lasted for Grace. See doubt for the clock.
	Doubtful
)

// DefaultGrace is for doubtful replies that have no period of their own.
const DefaultGrace = 2 * time.Minute

// Observation is the outcome of one attempt.
type Observation struct {
	Verdict Verdict
	// State is short and stays the same while the cause does: a change starts a new row of the timeline.
	State  string
	Detail string
	// Items are further lines of the error, such as the machines that are left.
	Items      []string
	Hint       string
	RetryAfter time.Duration
	Grace      time.Duration
	// TimedOut marks an attempt that learned nothing, so that it does not hide an earlier reply.
	TimedOut bool
	// Permanent marks a cause that more time cannot clear, so that the error does not suggest waiting longer.
	Permanent bool
	// Progress marks a pending reply that shows the work moving on. It resets the grace clock.
	Progress bool
	// Warning is told to the user if it is on a check's last observation. Its first sentence is its headline.
	Warning string
	// Ruled says that the user's rules have been applied already, by a probe with several steps.
	Ruled    bool
	Evidence Evidence

	complete bool // the whole list was read; see Remaining
}

// StateAndDetail words the observation for a message of its own.
func (o Observation) StateAndDetail() string { return strings.TrimSuffix(o.State+": "+o.Detail, ": ") }

// Evidence is the part of a reply that the user's rules match. It is not redacted, and never shown or kept.
type Evidence struct {
	Status int
	Code   string
	// InnerCodes are more specific codes inside the error. A rule's error_code matches them too.
	InnerCodes []string
	Text       string
	// Preliminary marks a step before the check's own question, such as sign-in. No rule can make it ready.
	Preliminary bool
}

// Preliminary returns the observation as that of a step before the check's own question.
func (o Observation) Preliminary(step string) Observation {
	o.State = step + ": " + o.State
	o.Evidence.Preliminary = true
	return o
}

// Doubt makes the observation doubtful for the grace period, with a hint at what to do.
func (o *Observation) Doubt(grace time.Duration, hint string) {
	o.Verdict, o.Grace, o.Hint = Doubtful, grace, hint
}

// Probe makes one attempt, and returns soon after its context ends. Calls of one probe never overlap.
type Probe func(ctx context.Context) Observation

// Check is a named probe.
type Check struct {
	Name string
	// Target says what is checked, such as a URL or a credential's name. It holds no secret.
	Target string
	Probe  Probe
	// Writes holds the check back until all reading checks pass, and spaces its attempts by WritePace.
	Writes bool
}

// WritePace is the least time between two attempts of a check that writes.
const WritePace = 2 * time.Second
