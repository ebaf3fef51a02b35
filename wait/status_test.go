package wait_test

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/wait"
)

func TestWatchShowsTheWindowAndChangesNoAttempt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		attempts := func(show func(wait.Status)) (times []time.Duration) {
			start := time.Now()
			probe := func(context.Context) wait.Observation {
				if times = append(times, time.Since(start)); len(times) < 3 {
					return wait.Observation{State: "starting"}
				}
				return wait.Observation{Verdict: wait.Ready}
			}
			policy := wait.Policy{Timeout: time.Minute, StableFor: 3 * time.Second, Random: func() float64 { return 0 }}
			wait.Watch(t.Context(), policy, []wait.Check{{Name: "tcp[0]", Label: "db:5432", Probe: probe}}, nil, show)
			return times
		}
		var shown []wait.Status
		if watched, alone := attempts(func(s wait.Status) { shown = append(shown, s) }), attempts(nil); !slices.Equal(watched, alone) {
			t.Errorf("attempts at %v, and alone at %v", watched, alone)
		}
		first, last := shown[0], shown[len(shown)-1]
		if first.Checks[0] != (wait.CheckStatus{Name: "db:5432", State: "starting"}) || first.Elapsed+first.Left != time.Minute {
			t.Errorf("first: %+v", first)
		}
		if last.Checks[0] != (wait.CheckStatus{Name: "db:5432", Passing: true, Passed: 5, Needed: 6}) {
			t.Errorf("last: %+v", last)
		}
	})
}
