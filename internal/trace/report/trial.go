package report

import (
	"fmt"
	"time"

	"terraform-provider-readiness/internal/trace"
)

// RunsNeeded is how many runs must show that a gate is right before its trial can end.
const RunsNeeded = 5

// Trial says whether min_wait and on_failure can be dropped.
type Trial struct {
	CanEnd bool `json:"can_end"`
	// Runs counts those that speak for ending it.
	Runs int `json:"runs"`
	// Sentence holds no text from a trace.
	Sentence string `json:"sentence"`
}

func judge(t Target, allRead bool) (trial Trial) {
	var tried, updates, early, rescued, late int
	var busyUntil time.Time
	for _, r := range t.runs {
		if r.minWait > 0 {
			tried++
		}
		if r.update {
			updates++
		}
		switch {
		case r.MissesAfterReady > 0: // A miss that was seen stands, even if the run was then canceled.
			early++
		case r.rescued():
			rescued++
		case r.watched() && !r.began.Before(busyUntil): // Waits that overlap saw the same start of the service.
			trial.Runs++
			busyUntil = r.began.Add(time.Duration(r.minWait * float64(time.Second)))
		case r.passedTrial() && !r.watched():
			late++
		}
	}
	keep := func(format string, n int) string {
		return "Keep the trial: " + fmt.Sprintf(format, count(n, "run", "runs"))
	}
	switch missing := RunsNeeded - trial.Runs; {
	case updates == len(t.runs):
		trial.Sentence = "No trial has run yet: min_wait does not apply to an update or a move, and the gate has had only those."
	case tried == 0:
		trial.Sentence = "There is no trial: no run had a min_wait."
	case early > 0:
		trial.Sentence = keep("in %s a check missed after the gate was ready, so the gate alone would have opened early; "+
			"keep min_wait and raise stable_for.", early)
	case t.Outcomes[trace.Failed] > 0:
		trial.Sentence = keep("a check failed in %s; if the service was working, the gate looks wrong, "+
			"so report it with the trace.", t.Outcomes[trace.Failed])
	case t.Outcomes[trace.TimedOut] > 0:
		trial.Sentence = keep("%s timed out; raise the timeout if the service was still starting, "+
			"and if it was working, the gate looks wrong, so report it with the trace.", t.Outcomes[trace.TimedOut])
	case t.Outcomes[trace.NotStarted] > 0:
		trial.Sentence = keep("%s could not start; give the gate the credential or setting that it lacked.",
			t.Outcomes[trace.NotStarted])
	case rescued > 0:
		trial.Sentence = keep("%s opened only because min_wait outlasted the timeout or the grace; "+
			"raise those to at least min_wait.", rescued)
	case !allRead:
		trial.Sentence = "Keep the trial: lines that could not be read may hide a failure; mend or remove them."
	case missing > 0 && late > 0:
		trial.Sentence = keep("in %s the service was about as slow as min_wait or slower, which left no time to watch it; ", late) +
			"raise min_wait and run it " + count(missing, "more time.", "more times.")
	case missing > 0:
		trial.Sentence = fmt.Sprintf("Keep the trial: it has %d of the %d separate runs that it needs, and nothing went wrong; "+
			"run it %s.", trial.Runs, RunsNeeded, count(missing, "more time", "more times"))
	default:
		trial.CanEnd = true
		trial.Sentence = fmt.Sprintf("The trial can end: in %d runs the checks kept passing after the gate was ready, "+
			"and no run failed, so remove min_wait and on_failure.", trial.Runs)
	}
	return trial
}
