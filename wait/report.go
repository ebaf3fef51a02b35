package wait

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Outcome is how a wait ended. The zero value is not success.
type Outcome int

const (
	// TimedOut means that the deadline passed.
	TimedOut Outcome = iota
	// Opened means that all checks passed together for the window. See Report.CutShort.
	Opened
	// CheckFailed means that a check failed, or outlasted its grace.
	CheckFailed
	// Canceled means that the caller's context ended.
	Canceled
	// NoChecks means that there was nothing to ask, which proves nothing.
	NoChecks
)

func (o Outcome) String() string {
	return map[Outcome]string{TimedOut: "timed out", Opened: "opened", CheckFailed: "check failed", Canceled: "canceled",
		NoChecks: "no checks"}[o]
}

// Report is the account of a wait, from which errors and progress are rendered.
type Report struct {
	Outcome Outcome
	Policy  Policy
	// Elapsed ends when the outcome was clear. Writes in flight may have gone on after it.
	Elapsed    time.Duration
	Attempts   int
	AllPassing bool
	PassingFor time.Duration
	// Window is how long the checks had to pass in the end: the policy's StableFor, or more if it grew.
	Window time.Duration
	// Relapses counts the misses that came when every check had passed, once for each outage.
	Relapses int
	// CutShort says that the wait opened near its timeout on less than it asked for: the checks had passed for the policy's
	// StableFor, but not for a grown window, not as often as usual, or not in pairs.
	CutShort bool
	// WasReady says that the gate would have opened with no MinWait, and ReadyAfter says when.
	WasReady   bool
	ReadyAfter time.Duration
	// MissesAfterReady counts the relapses after that. Any shows that the gate would have opened early with no MinWait.
	MissesAfterReady int
	Timelines        []Timeline

	hold      hold
	throttled bool
	// These are the context's, if it ended the wait.
	ctxErr, cause error
}

// grew says whether relapses made the window longer.
func (r Report) grew() bool { return r.Window > r.Policy.StableFor }

// Growth reads like "the window grew from 10s to 40s after 2 relapses". It is empty if the window did not grow.
func (r Report) Growth() string {
	relapses := "1 relapse"
	switch {
	case !r.grew():
		return ""
	case r.Relapses > 1:
		relapses = fmt.Sprintf("%d relapses", r.Relapses)
	}
	return fmt.Sprintf("the window grew from %s to %s after %s", r.Policy.StableFor, r.Window, relapses)
}

// flapping is empty unless the window grew.
func (r Report) flapping() string {
	if !r.grew() {
		return ""
	}
	return "The checks all passed and then one missed again, so " + r.Growth() + "."
}

// Err is nil if the wait opened. Otherwise its text has the time taken and the Detail. It matches
// context.DeadlineExceeded if the policy's time ran out, and the context's own error and cause if that ended the wait.
func (r Report) Err() error {
	switch r.Outcome {
	case Opened:
		return nil
	case NoChecks:
		return errors.New("not ready: no check was given")
	case Canceled:
		return &waitError{fmt.Sprintf("not ready after %s: %v\n\n%s", Round(r.Elapsed), r.cause, r.Detail()),
			[]error{r.ctxErr, r.cause}}
	}
	err := &waitError{text: fmt.Sprintf("not ready after %s\n\n%s", Round(r.Elapsed), r.Detail())}
	if r.Outcome == TimedOut {
		err.causes = []error{context.DeadlineExceeded}
	}
	return err
}

type waitError struct {
	text   string
	causes []error
}

func (e *waitError) Error() string   { return e.text }
func (e *waitError) Unwrap() []error { return e.causes }

// Round shortens a duration as reports do.
func Round(d time.Duration) time.Duration {
	if d < 10*time.Second {
		return d.Round(100 * time.Millisecond)
	}
	return d.Round(time.Second)
}

// Detail is the timeline and the target of each check, followed by what to do about it.
func (r Report) Detail() string {
	groups := groupBy(r.Timelines, r.alike)
	paragraphs := []string{table(groups), targets(r.Timelines)}
	for _, g := range groups {
		paragraphs = append(paragraphs, r.advice(g)...)
	}
	var distinct []string
	for _, paragraph := range append(paragraphs, r.flapping(), r.WithoutMinWait(), r.reason()) {
		if paragraph != "" && !slices.Contains(distinct, paragraph) {
			distinct = append(distinct, paragraph)
		}
	}
	return strings.Join(distinct, "\n\n")
}

// blames says whether the check kept the gate shut. If time ran out while all were passing, its last miss did.
func (r Report) blames(t Timeline) bool {
	return !t.passing() || (r.Outcome == TimedOut && r.AllPassing)
}

// Culprit is the check that is most to blame: one that failed, or else the first that has a miss to show.
func (r Report) Culprit() (_ Timeline, found bool) {
	i := slices.IndexFunc(r.Timelines, func(t Timeline) bool { return t.Failed })
	if i < 0 {
		i = slices.IndexFunc(r.Timelines, func(t Timeline) bool { return r.blames(t) && t.Attempts > 0 && !t.alwaysPassed() })
	}
	if i < 0 || r.Outcome == Opened {
		return Timeline{}, false
	}
	return r.Timelines[i], true
}

func (r Report) advice(g group) []string {
	var paragraphs []string
	var longest pause
	var paused string
	for _, t := range g {
		if !r.blames(t) {
			continue
		}
		if len(t.LastMiss.Items) > 0 && !t.passing() {
			paragraphs = append(paragraphs, "  "+strings.Join(t.LastMiss.Items, "\n  "))
		}
		paragraphs = append(paragraphs, string(t.LastMiss.Hint))
		if t.pause.outweighs(longest) {
			longest, paused = t.pause, t.name()
		}
	}
	return append(paragraphs, longest.note(paused, r.Policy))
}

// Limit is one of the clocks that end a wait.
type Limit int

// The limits are Policy.Timeout and Observation.Grace.
const (
	NoLimit Limit = iota
	TimeoutLimit
	GraceLimit
)

// WorthRaising is the limit that ended the wait, unless more time cannot help.
func (r Report) WorthRaising() Limit {
	// One cause that cannot clear keeps the gate shut, whichever check ended the wait.
	hopeless := func(t Timeline) bool { return r.blames(t) && (t.LastMiss.Permanent || t.doubt.permanent) }
	switch {
	case slices.ContainsFunc(r.Timelines, hopeless):
		return NoLimit
	case slices.ContainsFunc(r.Timelines, Timeline.outlastedGrace):
		return GraceLimit
	case r.Outcome == TimedOut && !r.stopped():
		return TimeoutLimit
	}
	return NoLimit
}

// stopped says that MaxWait ended the wait.
func (r Report) stopped() bool { return r.Policy.MaxWait > 0 && r.Elapsed >= r.Policy.MaxWait }

func (t Timeline) outlastedGrace() bool { return t.Failed && t.Last.Verdict == Doubtful }

// reason says which clock ran out, if one did.
func (r Report) reason() string {
	if i := slices.IndexFunc(r.Timelines, Timeline.outlastedGrace); i >= 0 {
		t := r.Timelines[i]
		if t.doubt.unchanged() {
			return fmt.Sprintf("The reply to %s did not change within its grace of %s.", t.name(), t.doubt.first().grace)
		}
		return fmt.Sprintf("The replies to %s varied, but none showed progress within the grace of %s.", t.name(),
			t.doubt.first().grace)
	}
	switch {
	case r.Outcome != TimedOut:
		return ""
	case r.AllPassing && r.throttled && !r.stopped():
		return fmt.Sprintf("The timeout of %s ran out. No check was missing, but the service throttled so many attempts "+
			"that too few passed for the window of %s.", r.Policy.Timeout, r.Policy.StableFor)
	case r.AllPassing:
		return fmt.Sprintf("All checks were passing at the end, but only for %s of the window of %s.", Round(r.PassingFor),
			r.Policy.StableFor)
	case r.stopped():
		return ""
	}
	return fmt.Sprintf("The timeout of %s ran out.", r.Policy.Timeout)
}

// relapse is the progress line for a miss that made the window grow.
func (r Report) relapse(check string) string {
	return fmt.Sprintf("[%s] %s missed after all checks had passed, so they must now pass for %s", Round(r.Elapsed), check,
		r.Window)
}

func (r Report) heartbeat() string {
	var waiting []string
	for _, t := range r.Timelines {
		if !t.passing() {
			waiting = append(waiting, fmt.Sprintf("%s (%s)", t.name(), t.state()))
		}
	}
	status := "waiting for " + strings.Join(waiting, ", ")
	if len(waiting) == 0 && r.PassingFor >= r.Window && r.Elapsed < r.Policy.MinWait {
		return r.holding()
	}
	if len(waiting) == 0 {
		status = fmt.Sprintf("all passing for %s of %s", Round(r.PassingFor), r.Window)
	}
	if r.grew() {
		status += "; " + r.Growth()
	}
	return fmt.Sprintf("[%s] %s; %s left", Round(r.Elapsed), status, Round(r.left()))
}

func (r Report) left() time.Duration {
	limit := r.Policy.limit()
	if r.Policy.MaxWait > 0 {
		limit = min(limit, r.Policy.MaxWait)
	}
	return max(limit-r.Elapsed, 0)
}
