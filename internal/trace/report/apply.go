package report

import (
	"maps"
	"slices"
	"time"

	"terraform-provider-readiness/internal/trace"
)

// apply is the waits of one gate that saw the same start of a service, as the instances of a for_each do. Users call it a run.
type apply []*run

// applies joins the waits that one process made, and those that overlap. The waits are in order of time.
func applies(waits []*run) (all []apply) {
	var busyUntil time.Time
	byProcess := map[string]int{}
	for _, r := range waits {
		at, known := byProcess[r.process]
		if !known {
			if !r.began.Before(busyUntil) {
				all = append(all, nil)
			}
			at = len(all) - 1
		}
		if r.process != "" {
			byProcess[r.process] = at
		}
		all[at] = append(all[at], r)
		if end := r.began.Add(time.Duration(r.WaitedSeconds * float64(time.Second))); end.After(busyUntil) {
			busyUntil = end
		}
	}
	return all
}

// trials leaves out the waits that did not try the gate, and the applies that have no other.
func trials(all []apply) (tried []apply) {
	for _, a := range all {
		a = slices.DeleteFunc(slices.Clone(a), func(r *run) bool { return r.minWait == 0 || r.Outcome == trace.Skipped })
		if len(a) > 0 {
			tried = append(tried, a)
		}
	}
	return tried
}

func (a apply) some(test func(*run) bool) bool { return slices.ContainsFunc(a, test) }

func (a apply) watched() bool { return !a.some(func(r *run) bool { return !r.watched() }) }

// direct says of each check whether it is direct. It is empty in a trace from before that was recorded.
func (a apply) direct() map[string]bool {
	direct := map[string]bool{}
	for _, r := range a {
		for check, is := range r.direct {
			soFar, found := direct[check]
			direct[check] = is && (soFar || !found)
		}
	}
	return direct
}

// sameChecks keeps the applies that have the latest checks, since the others tried another gate.
func sameChecks(all []apply) (same []apply, direct map[string]bool) {
	for _, a := range slices.Backward(all) {
		checks := a.direct()
		if len(direct) == 0 {
			direct = checks
		}
		if len(checks) > 0 && maps.Equal(checks, direct) {
			same = append(same, a)
		}
	}
	return same, direct
}

// saved is the least that any of the waits would have saved. The apply must be watched.
func (a apply) saved() float64 {
	least := a[0].minWait
	for _, r := range a {
		least = min(least, r.minWait-*r.ReadyAfterSeconds)
	}
	return least
}
