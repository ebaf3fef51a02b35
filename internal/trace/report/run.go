package report

import (
	"cmp"
	"slices"
	"time"

	"terraform-provider-readiness/internal/trace"
	"terraform-provider-readiness/wait"
)

// unfinished is the outcome of a wait with no end record.
const unfinished trace.Outcome = "unfinished"

const maxOutages = 32

// run is one wait. Its times are seconds from its start.
type run struct {
	trace.End
	began    time.Time
	update   bool
	minWait  float64
	lastPass float64
	// outages are the times when some check was not passing.
	outages []span
	// downSince has each check that was seen, until the wait ends. It is negative for one that is passing.
	downSince map[string]float64
}

type span struct{ from, to float64 }

func newRun(record trace.Record) *run {
	return &run{End: trace.End{Outcome: unfinished}, began: record.Time, update: record.Start.Operation == "update",
		minWait: record.Start.MinWaitSeconds, downSince: map[string]float64{}}
}

func (r *run) attempted(attempts *trace.Attempts) {
	r.WaitedSeconds = max(r.WaitedSeconds, attempts.ToSeconds)
	since := r.downSince[attempts.Check] // A check is down from the start until it first passes.
	if attempts.Verdict == wait.Ready.String() {
		if since >= 0 {
			r.addOutage(span{since, attempts.FromSeconds})
		}
		since, r.lastPass = -1, max(r.lastPass, attempts.ToSeconds)
	} else if since < 0 && attempts.Verdict != trace.Throttled {
		since = attempts.FromSeconds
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
	r.downSince = nil
}

func (r *run) finished() bool { return r.Outcome != unfinished }

func (r *run) failed() bool {
	return r.Outcome == trace.Failed || r.Outcome == trace.TimedOut || r.Outcome == trace.NotStarted
}

// ranItsCourse is false for the runs that say nothing of how long the service takes.
func (r *run) ranItsCourse() bool { return r.Outcome == trace.Opened || r.failed() }

// rescued says that the gate alone would have failed.
func (r *run) rescued() bool { return r.Outcome == trace.Opened && r.ReadyAfterSeconds == nil }

func (r *run) troubled() bool { return r.failed() || r.rescued() || r.MissesAfterReady > 0 }

// held is the time that min_wait cost.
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
