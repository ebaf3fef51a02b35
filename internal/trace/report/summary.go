package report

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"terraform-provider-readiness/internal/trace"
)

// Report is what every format shows. Its texts are Printable, and its JSON keys are a promise.
type Report struct {
	Targets  []Target `json:"targets"`
	Lags     []Lag    `json:"lags"`
	BadLines int      `json:"bad_lines"`
}

// Target sums up the waits of one gate.
type Target struct {
	Gate      string   `json:"gate"`
	Name      string   `json:"name"`
	Targets   []string `json:"targets"`
	Checks    []string `json:"checks"`
	OnDestroy bool     `json:"on_destroy"`
	// Runs counts waits. Applies counts those of one apply as one.
	Runs     int                   `json:"runs"`
	Applies  int                   `json:"applies"`
	Outcomes map[trace.Outcome]int `json:"outcomes"`
	// ReadyAfter is nil if no run was ready.
	ReadyAfter       *Spread   `json:"ready_after_seconds"`
	Failures         []Failure `json:"failures"`
	MissesAfterReady int       `json:"misses_after_ready"`
	MinWaitCost      float64   `json:"min_wait_cost_seconds"`
	Trial            Trial     `json:"trial"`

	runs []*run
}

// Spread is in seconds.
type Spread struct {
	Least  float64 `json:"least"`
	Median float64 `json:"median"`
	Most   float64 `json:"most"`
}

// Failure counts the runs that failed in one way.
type Failure struct {
	Outcome trace.Outcome `json:"outcome"`
	Cause   string        `json:"cause"`
	Runs    int           `json:"runs"`
}

// Report ends the reading. The targets that need attention come first.
func (c *Collector) Report() Report {
	report := Report{Targets: []Target{}, Lags: sumLags(c.lags), BadLines: c.badLines}
	for _, key := range slices.Sorted(maps.Keys(c.groups)) {
		report.Targets = append(report.Targets, c.groups[key].sum(c.badLines == 0))
	}
	rank := func(t Target) int {
		if slices.ContainsFunc(t.runs, (*run).troubled) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(report.Targets, func(a, b Target) int { return rank(a) - rank(b) })
	return report
}

func (g *group) sum(allRead bool) Target {
	slices.SortStableFunc(g.runs, func(a, b *run) int { return a.began.Compare(b.began) })
	t := Target{Gate: Printable(g.gate), Name: Printable(g.name), Targets: []string{}, Checks: []string{}, OnDestroy: g.onDestroy,
		Runs: len(g.runs), Outcomes: map[trace.Outcome]int{}, Failures: failures(g.runs), runs: g.runs}
	for _, target := range slices.Sorted(maps.Keys(g.targets)) {
		t.Targets = append(t.Targets, Printable(target))
	}
	for _, check := range slices.Sorted(maps.Keys(g.checks)) {
		t.Checks = append(t.Checks, Printable(check))
	}
	var ready, readyOnUpdate []float64
	for _, r := range g.runs {
		r.closeOutages()
		t.Outcomes[r.shownOutcome()]++
		if r.missedAfterReady() {
			t.MissesAfterReady += max(r.MissesAfterReady, 1)
		}
		if !r.ranItsCourse() || r.ReadyAfterSeconds == nil {
			continue
		}
		t.MinWaitCost += r.held()
		if r.update {
			readyOnUpdate = append(readyOnUpdate, *r.ReadyAfterSeconds)
		} else {
			ready = append(ready, *r.ReadyAfterSeconds)
		}
	}
	// An update meets a service that is up already, so it would make a new one look fast.
	t.ReadyAfter = cmp.Or(spreadOf(ready), spreadOf(readyOnUpdate))
	t.MinWaitCost = toMilliseconds(t.MinWaitCost)
	all := applies(g.runs)
	t.Applies, t.Trial = len(all), judge(all, allRead)
	return t
}

func spreadOf(times []float64) *Spread {
	n := len(times)
	if n == 0 {
		return nil
	}
	slices.Sort(times)
	return &Spread{times[0], toMilliseconds((times[(n-1)/2] + times[n/2]) / 2), times[n-1]}
}

func toMilliseconds(seconds float64) float64 { return math.Round(seconds*1000) / 1000 }

// failures has the most frequent first.
func failures(runs []*run) []Failure {
	counts := map[Failure]int{}
	for _, r := range runs {
		if r.failed() {
			counts[Failure{Outcome: r.Outcome, Cause: r.Cause}]++
		}
	}
	list := []Failure{}
	for failure, n := range counts {
		list = append(list, Failure{failure.Outcome, Printable(failure.Cause), n})
	}
	slices.SortFunc(list, func(a, b Failure) int {
		return cmp.Or(b.Runs-a.Runs, cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Outcome, b.Outcome))
	})
	return list
}
