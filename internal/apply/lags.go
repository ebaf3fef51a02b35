package apply

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"terraform-provider-readiness/internal/cause"
	"terraform-provider-readiness/internal/trace"
)

// lag is a time in which one resource kept failing for one cause.
type lag struct {
	resource string
	verdict  cause.Verdict
	// whilePlanning marks a read that a plan makes.
	whilePlanning bool
	first, last   time.Time
	attempts      int
	cleared       bool
}

// pauseAfter keeps the delay well within a fifth of a lag of this age, with room for the plan that follows.
func pauseAfter(age time.Duration) time.Duration { return max(time.Second, (age-8*time.Second)/7) }

// nextTry notes the lags of a failed attempt, and returns when to go on, or why not to.
func (r *run) nextTry(a *attempt, obstacle error) (time.Time, error) {
	failures, err := a.failures()
	verdicts := make([]cause.Verdict, len(failures))
	for i, f := range failures {
		var reason error
		verdicts[i], reason = r.judge(f)
		err = errors.Join(err, reason)
	}
	if err = cmp.Or(err, obstacle); err != nil {
		return time.Time{}, err
	}
	var current []*lag
	var news []diagnostic
	for i, f := range failures {
		known := len(r.lags)
		for _, address := range f.addresses {
			if l := r.lagOf(address, verdicts[i], a); !l.last.Equal(a.ended) {
				l.verdict, l.last, l.attempts = verdicts[i], a.ended, l.attempts+1
				current = append(current, l)
			}
		}
		if len(r.lags) > known {
			news = append(news, f.diagnostic)
		}
	}
	pause := r.lags[0].first.Add(r.Timeout).Sub(a.ended)
	if pause <= 0 {
		return time.Time{}, fmt.Errorf("--timeout of %s has passed since the first failure", r.Timeout)
	}
	timeLeft := pause
	for _, l := range current {
		age := a.ended.Sub(l.first)
		if age >= l.verdict.Patience {
			return time.Time{}, fmt.Errorf("%s: %s. After %s, that is no longer taken for a lag", l.resource, l.verdict.Words, age.Round(time.Second))
		}
		pause = min(pause, pauseAfter(age), l.verdict.Patience-age)
	}
	r.printErrors(news)
	for _, l := range current {
		r.status(fmt.Sprintf("%s: %s. Trying again in %s, for up to %s more.", l.resource, l.verdict.Words, pause.Round(time.Second),
			min(timeLeft, l.verdict.Patience-a.ended.Sub(l.first)).Round(time.Second)))
	}
	return a.ended.Add(pause), nil
}

func (r *run) lagOf(resource string, verdict cause.Verdict, a *attempt) *lag {
	for _, l := range r.lags {
		if !l.cleared && l.resource == resource && l.verdict.ID == verdict.ID {
			return l
		}
	}
	l := &lag{resource: resource, whilePlanning: a.planning, first: a.ended}
	r.lags = append(r.lags, l)
	return l
}

// clearLags ends the lags that an attempt got past.
func (r *run) clearLags(a *attempt) {
	completed := map[string]bool{}
	for step := range a.ledger.Done {
		completed[step.Address] = true
	}
	for step := range a.ledger.Open {
		delete(completed, step.Address)
	}
	for _, l := range r.lags {
		if !l.cleared && (completed[l.resource] || a.err == nil && (l.whilePlanning || !a.planning)) {
			l.cleared, l.last, l.attempts = true, a.started, l.attempts+1
		}
	}
}

// reportLags lists the lags, and adds them to the trace.
func (r *run) reportLags() {
	if len(r.lags) > 0 {
		r.status("\nLags:")
	}
	var failures []error
	for _, l := range r.lags {
		took, outcome := l.last.Sub(l.first), "Not cleared"
		if l.cleared {
			outcome = "Cleared"
		}
		line := fmt.Sprintf("  %s: %s. %s after %s, at attempt %d.", l.resource, l.verdict.Words, outcome, took.Round(time.Second), l.attempts)
		if l.verdict.Gate != "" {
			line += " A gate can wait for this: " + l.verdict.Gate + "."
		}
		r.status(line)
		if r.TraceFile != "" {
			failures = append(failures, trace.WriteLag(r.TraceFile, r.Program,
				trace.Lag{Resource: l.resource, Cause: l.verdict.ID, Seconds: took.Seconds(), Attempts: l.attempts, Cleared: l.cleared}))
		}
	}
	if i := slices.IndexFunc(failures, func(err error) bool { return err != nil }); i >= 0 {
		r.status("Warning: the trace was not written: " + failures[i].Error())
	}
}
