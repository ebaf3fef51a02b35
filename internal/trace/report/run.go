package report

import (
	"cmp"
	"slices"
	"time"

	"terraform-provider-readiness/internal/trace"
	"terraform-provider-readiness/wait"
)

const (
	// unfinished is the outcome of a wait with no end record.
	unfinished trace.Outcome = "unfinished"
	// stillInWindow is that of a trial whose time was over while all its checks were passing.
	stillInWindow trace.Outcome = "still_in_window"
)

const maxOutages = 32

// run is one wait. Its times are seconds from its start.
type run struct {
	trace.End
	began   time.Time
	update  bool
	process string
	direct  map[string]bool
	// minWait is the sleep's length, and exact says that trial_for gave it.
	minWait, stableFor float64
	exact              bool
	lastPass           float64
	// turned says that a check passed after it had missed, and hasMissed has those that missed until the wait ends.
	turned    bool
	hasMissed map[string]bool
	// outages are the times when some check was not passing.
	outages []span
	// downSince has each check that was seen, until the wait ends. It is negative for one that is passing.
	downSince map[string]float64
}

type span struct{ from, to float64 }

func newRun(record trace.Record) *run {
	start := record.Start
	return &run{End: trace.End{Outcome: unfinished}, began: record.Time, update: start.Operation == "update",
		process: start.Process, direct: start.Direct, minWait: start.MinWaitSeconds, stableFor: start.StableForSeconds,
		exact: start.TrialForSeconds > 0, hasMissed: map[string]bool{}, downSince: map[string]float64{}}
}

func (r *run) attempted(attempts *trace.Attempts) {
	r.WaitedSeconds = max(r.WaitedSeconds, attempts.ToSeconds)
	since := r.downSince[attempts.Check] // A check is down from the start until it first passes.
	if attempts.Verdict == wait.Ready.String() {
		if since >= 0 {
			r.addOutage(span{since, attempts.FromSeconds})
		}
		since, r.lastPass = -1, max(r.lastPass, attempts.ToSeconds)
		r.turned = r.turned || r.hasMissed[attempts.Check]
	} else if attempts.Verdict != trace.Throttled {
		r.hasMissed[attempts.Check] = true
		if since < 0 {
			since = attempts.FromSeconds
		}
	}
	r.downSince[attempts.Check] = since
}

// addOutage joins the two that are closest, if there are too many to keep.
func (r *run) addOutage(outage span) {
	at, _ := slices.BinarySearchFunc(r.outages, outage, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	r.outages = slices.Insert(r.outages, at, outage)
	if len(r.outages) <= maxOutages {
		return
	}
	gapAfter := func(i int) float64 { return r.outages[i+1].from - r.outages[i].to }
	closest := 0
	for i := range maxOutages {
		if gapAfter(i) < gapAfter(closest) {
			closest = i
		}
	}
	r.outages[closest].to = max(r.outages[closest].to, r.outages[closest+1].to)
	r.outages = slices.Delete(r.outages, closest+1, closest+2)
}

func (r *run) ended(end *trace.End) {
	r.End = *end
	r.closeOutages()
}

func (r *run) closeOutages() {
	for _, since := range r.downSince {
		if since >= 0 {
			r.addOutage(span{since, r.WaitedSeconds})
		}
	}
	r.downSince, r.hasMissed = nil, nil
}

// longestPass is the longest time for which the checks passed before one missed. A longer window would have met that miss.
func (r *run) longestPass() (longest float64) {
	for _, miss := range r.outages {
		var since float64
		for _, earlier := range r.outages {
			if earlier.from < miss.from && earlier.to <= miss.from {
				since = max(since, earlier.to)
			}
		}
		longest = max(longest, miss.from-since)
	}
	return longest
}

// missedAfterReady goes by the attempts if the wait was killed before it could count its misses.
func (r *run) missedAfterReady() bool {
	return r.MissesAfterReady > 0 || (!r.finished() && r.minWait > 0 && r.longestPass() > r.stableFor)
}

// shownOutcome does not call it a timeout when only the window was left.
func (r *run) shownOutcome() trace.Outcome {
	if r.exact && r.Outcome == trace.TimedOut && r.PassingSinceSeconds != nil {
		return stillInWindow
	}
	return r.Outcome
}

// outlastedTrial says that the checks were not passing when trial_for was over.
func (r *run) outlastedTrial() bool { return r.exact && r.shownOutcome() == trace.TimedOut }

// slowedByWindow says that the checks passed before the sleep would have ended, and the gate was not ready by then.
func (r *run) slowedByWindow() bool {
	if ready := r.ReadyAfterSeconds; ready != nil {
		return *ready >= r.minWait && *ready-r.stableFor < r.minWait
	}
	return r.shownOutcome() == stillInWindow
}

func (r *run) finished() bool { return r.Outcome != unfinished }

func (r *run) failed() bool {
	return r.Outcome == trace.Failed || r.shownOutcome() == trace.TimedOut || r.Outcome == trace.NotStarted
}

// ranItsCourse is false for the runs that say nothing of how long the service takes.
func (r *run) ranItsCourse() bool { return r.Outcome == trace.Opened || r.failed() }

// rescued says that the gate alone would have failed.
func (r *run) rescued() bool { return r.Outcome == trace.Opened && r.ReadyAfterSeconds == nil }

func (r *run) troubled() bool { return r.failed() || r.rescued() || r.missedAfterReady() }

// held is the time from ready to the end of the sleep.
func (r *run) held() float64 {
	if r.ReadyAfterSeconds == nil || *r.ReadyAfterSeconds >= r.minWait {
		return 0
	}
	return max(r.WaitedSeconds-*r.ReadyAfterSeconds, 0)
}

func (r *run) passedTrial() bool { return r.Outcome == trace.Opened && r.minWait > 0 && !r.troubled() }

// watched says that checks went on passing after the gate was ready, for long enough to mean something.
func (r *run) watched() bool {
	return r.passedTrial() && r.held() > 0 && r.lastPass-*r.ReadyAfterSeconds >= r.minWait/10
}
