package report

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"terraform-provider-readiness/internal/trace"
)

// RunsNeeded is how many runs must show that a gate is right before its trial can end.
const RunsNeeded = 5

// A recommended stable_for is a multiple of this many seconds.
const windowStep = 5

// Trial says whether the gate can take the place of its sleep.
type Trial struct {
	CanEnd bool `json:"can_end"`
	// Runs counts those that speak for ending it.
	Runs int `json:"runs"`
	// Sentence holds no text from a trace, and Verdict is its short form.
	Sentence string `json:"sentence"`
	Verdict  string `json:"verdict"`
	// Sleep is that of the latest run. Saved is the median for a run, and zero while anything speaks against the gate.
	Sleep float64 `json:"sleep_seconds"`
	Saved float64 `json:"saved_seconds"`
	// StableFor would have covered every miss after ready. It is zero if there was none.
	StableFor      float64  `json:"recommended_stable_for_seconds"`
	IndirectChecks []string `json:"indirect_checks"`
}

// evidence is what the applies of one gate show.
type evidence struct {
	all, tried []apply
	// current has the tried ones with the latest checks.
	current []apply
	allRead bool
}

func judge(all []apply, allRead bool) Trial {
	trial, e := Trial{IndirectChecks: []string{}}, evidence{all: all, tried: trials(all), allRead: allRead}
	if len(e.tried) == 0 {
		trial.Verdict, trial.Sentence = "no trial", "There is no trial: no run had trial_for or min_wait."
		if having(all, func(r *run) bool { return !r.update }) == 0 {
			trial.Sentence = "No trial has run yet: an update or a move is no run of one, and the gate has had only those."
		}
		return trial
	}
	trial.Sleep = e.tried[len(e.tried)-1][0].minWait

	var direct map[string]bool
	e.current, direct = sameChecks(e.tried)
	for _, check := range slices.Sorted(maps.Keys(direct)) {
		if !direct[check] {
			trial.IndirectChecks = append(trial.IndirectChecks, Printable(check))
		}
	}
	var saved []float64
	for _, a := range e.current {
		if a.watched() {
			saved = append(saved, a.saved())
		}
	}
	trial.Runs = len(saved)
	for _, r := range slices.Concat(all...) {
		if r.missedAfterReady() {
			trial.StableFor = max(trial.StableFor, (math.Floor(r.longestPass()/windowStep)+1)*windowStep)
		}
	}

	if verdict, why := e.objection(trial); why != "" {
		trial.Verdict, trial.Sentence = verdict, "Keep the sleep: "+why
		return trial
	}
	if spread := spreadOf(saved); spread != nil {
		trial.Saved = spread.Median
	}
	if missing := RunsNeeded - trial.Runs; missing > 0 {
		trial.Verdict = "needs " + count(missing, "more run", "more runs")
		trial.Sentence = fmt.Sprintf("Keep the trial: it has %d of the %d separate runs that it needs, and nothing went wrong; "+
			"run it %s.", trial.Runs, RunsNeeded, count(missing, "more time", "more times"))
		return trial
	}
	trial.CanEnd, trial.Verdict = true, "can end"
	trial.Sentence = fmt.Sprintf("The trial can end: its checks are direct, were seen to turn from not ready to ready, and kept passing "+
		"in %d runs. Run readiness scan --write, or remove the trial's arguments and the sleep by hand.", trial.Runs)
	return trial
}

// having counts the applies with such a wait.
func having(applies []apply, test func(*run) bool) (n int) {
	for _, a := range applies {
		if a.some(test) {
			n++
		}
	}
	return n
}

// objection is the weightiest reason not to end the trial, other than too few runs.
func (e evidence) objection(trial Trial) (verdict, why string) {
	ended := func(outcome trace.Outcome) func(*run) bool {
		return func(r *run) bool { return r.shownOutcome() == outcome }
	}
	for _, fault := range []struct {
		shows        func(*run) bool
		verdict, why string
	}{
		{(*run).missedAfterReady, "opens early", "in %s a check missed after the gate was ready, so the gate alone would have " +
			"opened early. " + fmt.Sprintf("stable_for = %q would have covered that; set it, and start a new trace.", duration(trial.StableFor))},
		{ended(trace.Failed), "a check failed",
			"a check failed in %s; if the service was working, the gate looks wrong, so report it with the trace."},
		{(*run).outlastedTrial, "not ready in time", "in %s the checks were not passing when the sleep ended; " +
			"if the next step worked, the gate looks wrong, so report it with the trace, and if it failed, the sleep is too short."},
		{ended(trace.TimedOut), "timed out", "%s timed out; raise the timeout if the service was still starting, " +
			"and if it was working, the gate looks wrong, so report it with the trace."},
		{ended(trace.NotStarted), "could not start", "%s could not start; give the gate the credential or the value that it lacked."},
		{(*run).rescued, "timeout too short", "in %s the gate alone would have run out of its timeout or its grace; " +
			"raise those to at least the sleep's length."},
	} {
		if n := having(e.all, fault.shows); n > 0 {
			return fault.verdict, fmt.Sprintf(fault.why, count(n, "run", "runs"))
		}
	}

	tooFew, slowed := trial.Runs < RunsNeeded, having(e.tried, (*run).slowedByWindow)
	late := having(e.current, func(r *run) bool { return r.passedTrial() && !r.watched() })
	switch {
	case !e.allRead:
		return "trace incomplete", "lines that could not be read may hide a failure; mend or remove them."
	case len(trial.IndirectChecks) > 0:
		return "indirect check", "a check is indirect, so the next step can fail after it passes, and no number of runs shows otherwise."
	case tooFew && slowed > 0:
		return "window too long", fmt.Sprintf("in %s the checks passed in time, but the gate's own window made it slower than the sleep. "+
			"It can save time only with a shorter stable_for.", count(slowed, "run", "runs"))
	case len(e.current) == 0:
		return "old trace", "the trace does not say whether the checks are direct, so its runs do not count; run it with this release."
	case tooFew && late > 0:
		return "saves too little", fmt.Sprintf("in %s the gate was ready too late to watch it for a tenth of the sleep, "+
			"so it has little to save.", count(late, "run", "runs"))
	case trial.Runs > 0 && having(e.current, func(r *run) bool { return r.turned }) == 0:
		return "may be blind", "the checks passed at once in every run so far, so they may be blind to what the sleep waits for. " +
			"The trial needs a run in which they turn from not ready to ready."
	}
	return "", ""
}
