package wait

import (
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
	Hint Text
	// RetryAfter is a pause that the service asked for. It is honored for at most half of the time left, and at most 5 minutes.
	RetryAfter time.Duration
	// Grace is how long a Doubtful verdict may last. With none, the first one fails the wait.
	Grace time.Duration
	// Window, on a miss, becomes the StableFor of a wait that has none, up to half of its timeout.
	// It is for a reply that shows a change still spreading, so that one pass will prove little.
	Window time.Duration
	// TimedOut marks an attempt that learned nothing, so that it does not hide an earlier reply.
	TimedOut bool
	// Permanent marks a cause that more time cannot clear, so that the report does not suggest waiting longer.
	Permanent bool
	// Progress marks a reply that shows the work moving on. It starts the grace anew.
	Progress bool
	// Throttled says that the service is limiting requests. With Pending, the attempt is then neither a miss nor a pass.
	// With either verdict, the check's attempts stop overlapping.
	Throttled bool
	// Costly says that the check is not Cheap after all, as when its reply is large.
	Costly bool
	// Warnings are worth telling although the check may pass. Those of its last observation are in Timeline.Last.
	Warnings []Warning
	// Evidence is for code that wraps a probe to judge or record its replies. Run neither reads nor keeps it.
	Evidence Evidence
}

// Text is advice in the probe's own words, where State and Detail may quote the service.
type Text string

// Warning has a headline and advice.
type Warning struct {
	Summary string
	Detail  Text
}

// Evidence is what a verdict rested on. It may hold secrets.
type Evidence struct {
	Status int
	Code   string
	// InnerCodes are more specific codes inside the error.
	InnerCodes []string
	// Text is the service's message, and Matched is the words in it on which the probe decided.
	Text, Matched string
	// Preliminary marks a step before the check's own question, such as sign-in, which must not be judged ready.
	Preliminary bool
	// Final marks a verdict that must not be judged again.
	Final bool
	// Complete says that Items come from a list that was read to its end.
	Complete bool
	// Exemption says in a few words why the check passes without applying to this service.
	Exemption string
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
func (o *Observation) Doubt(grace time.Duration, hint Text) {
	o.Verdict, o.Grace, o.Hint = Doubtful, grace, hint
}

func (o Observation) isThrottled() bool { return o.Throttled && o.Verdict == Pending }

func (o Observation) isMiss() bool { return o.Verdict != Ready && !o.isThrottled() }
