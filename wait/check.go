package wait

import (
	"context"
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
	// Doubtful is pending for now, and failed once doubt has lasted for Grace.
	Doubtful
)

func (v Verdict) String() string {
	return map[Verdict]string{Pending: "pending", Ready: "ready", Failed: "failed", Doubtful: "doubtful"}[v]
}

// Observation is what one attempt saw. Its texts are shown as they are, so they must hold no secret.
type Observation struct {
	Verdict Verdict
	// State is short and stays the same while the cause does: a change starts a new row of the timeline.
	State  string
	Detail string
	// Items are further lines of the error, such as the machines that are left.
	Items []string
	// Hint says what to do if the wait ends on this observation.
	Hint string
	// RetryAfter is a pause that the service asked for. It is honored for at most half of the time left, and at most 5 minutes.
	RetryAfter time.Duration
	// Grace is how long a Doubtful verdict may last. With none, the first one fails the wait.
	Grace time.Duration
	// TimedOut marks an attempt that learned nothing, so that it does not hide an earlier reply.
	TimedOut bool
	// Permanent marks a cause that more time cannot clear, so that the report does not suggest waiting longer.
	Permanent bool
	// Progress marks a reply that shows the work moving on. It starts the grace anew.
	Progress bool
	// Throttled says that the service is limiting requests. With Pending, the attempt is then neither a miss nor a pass.
	// With either verdict, the window needs its full number of passes, and takes no extra samples.
	Throttled bool
}

func (o Observation) isThrottled() bool { return o.Throttled && o.Verdict == Pending }

func (o Observation) isMiss() bool { return o.Verdict != Ready && !o.isThrottled() }

// Probe makes one attempt, and returns soon after its context ends. Calls of one probe overlap only in Concurrent samples.
type Probe func(ctx context.Context) Observation

// Check is a named probe.
type Check struct {
	Name string
	// Target says what is checked, such as a URL or a credential's name. It holds no secret.
	Target string
	Probe  Probe
	// Writes holds the check back until all reading checks pass, and leaves 2 seconds between its attempts.
	Writes bool
	// Cheap lets the probe be called for extra samples. See Policy.Sampling.
	Cheap bool
}

// writePace is the least time between two attempts of a check that writes.
const writePace = 2 * time.Second
