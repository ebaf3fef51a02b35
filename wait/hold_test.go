package wait_test

import (
	"context"
	"testing"
	"time"

	"pgregory.net/rapid"

	"terraform-provider-readiness/wait"
)

func held(minWait, timeout, stableFor time.Duration) wait.Policy {
	policy := exact(timeout, stableFor)
	policy.MinWait = minWait
	return policy
}

func outage(from, to time.Duration) *service {
	return serve(func(at time.Duration) wait.Observation {
		if from <= at && at < to {
			return pending
		}
		return ready
	})
}

func TestMinWait(t *testing.T) {
	virtual(t, "keeps checking at the slow pace, with a last round at its end", func(t *testing.T) {
		s := always(ready)
		report := run(t, held(13*second, time.Minute, second), wait.Opened, 13*second, s.check("a"))
		wantAsked(t, s, 0, 500*ms, second, 6*second, 11*second, 13*second)
		wantText(t, report.WithoutMinWait(), "It was ready after 1s, and stayed so until the minimum wait of 13s was over.")
	})
	virtual(t, "does so with no window too", func(t *testing.T) {
		s := always(ready)
		run(t, held(12*second, time.Minute, 0), wait.Opened, 12*second, s.check("a"))
		wantAsked(t, s, 0, 5*second, 10*second, 12*second)
	})
	virtual(t, "writes seldom", func(t *testing.T) {
		s := always(ready)
		check := s.check("a")
		check.Writes = true
		run(t, held(70*second, time.Hour, 0), wait.Opened, 70*second, check)
		wantAsked(t, s, 0, 30*second, 60*second, 70*second)
	})
	virtual(t, "tells of a miss after the gate would have opened", func(t *testing.T) {
		report := run(t, held(time.Minute, time.Hour, second), wait.Opened, time.Minute, outage(20*second, 30*second).check("a"))
		wantText(t, report.WithoutMinWait(), "would have opened early: it was ready after 1s, but a missed at 21s (HTTP 503).")
		if report.MissesAfterReady != 1 || report.ReadyAfter != second {
			t.Errorf("%d misses after %s", report.MissesAfterReady, report.ReadyAfter)
		}
	})
	virtual(t, "does not open on a service that is down at its end", func(t *testing.T) {
		report := wait.Run(t.Context(), held(time.Minute, time.Hour, 10*second),
			[]wait.Check{outage(59*second, 80*second).check("a")}, nil)
		if report.Outcome != wait.Opened || report.Elapsed < 90*second {
			t.Errorf("outcome %d after %s", report.Outcome, report.Elapsed)
		}
	})
	for name, c := range map[string]struct {
		timeout time.Duration
		miss    wait.Observation
	}{"the timeout": {time.Minute, pending}, "a grace": {time.Hour, denied}} {
		virtual(t, "outlasts "+name, func(t *testing.T) {
			policy := held(5*time.Minute, c.timeout, second)
			report := run(t, policy, wait.Opened, 5*time.Minute, switching(2*time.Minute, c.miss, ready).check("a"))
			wantText(t, report.WithoutMinWait(), "With no minimum wait, the gate would have failed after 1m0s.")
			if report.WasReady {
				t.Errorf("it would never have opened, yet is said to be ready after %s", report.ReadyAfter)
			}
		})
	}
	virtual(t, "fails at its end on a doubt that lasts", func(t *testing.T) {
		run(t, held(5*time.Minute, time.Hour, second), wait.CheckFailed, 5*time.Minute, always(denied).check("a"))
	})
	virtual(t, "asks no more after a final failure", func(t *testing.T) {
		s := always(wait.Observation{Verdict: wait.Failed})
		run(t, held(time.Minute, time.Hour, second), wait.CheckFailed, time.Minute, s.check("a"))
		wantAsked(t, s, 0)
	})
	for _, seen := range []wait.Observation{ready, {Verdict: wait.Failed}} {
		virtual(t, "gives way to Ctrl-C when "+seen.Verdict.String(), func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 17*second)
			defer cancel()
			report := wait.Run(ctx, held(time.Minute, time.Hour, second), []wait.Check{always(seen).check("a")}, nil)
			if report.Outcome != wait.Canceled || report.Elapsed != 17*second {
				t.Errorf("outcome %d after %s", report.Outcome, report.Elapsed)
			}
		})
	}
}

func TestReadyAfterIsWhenTheSameWaitOpensAlone(t *testing.T) {
	phases := phaseLists(t)
	rapid.Check(t, func(t *rapid.T) {
		script := phases.Draw(t, "script")
		alone := exact(time.Hour, rapid.SampledFrom([]time.Duration{0, 3 * second, 10 * second}).Draw(t, "window"))
		trial := alone
		trial.MinWait = time.Duration(rapid.IntRange(1, 200000).Draw(t, "min_wait")) * ms
		rapid.SyncTest(t, func(t *rapid.T) {
			play := func(policy wait.Policy) wait.Report {
				return wait.Run(context.Background(), policy, []wait.Check{{Probe: (&scripted{phases: script}).probe(time.Now())}}, nil)
			}
			want, got := play(alone), play(trial)
			if got.Outcome != wait.Opened || got.ReadyAfter != want.Elapsed || got.Elapsed < max(trial.MinWait, want.Elapsed) {
				t.Fatalf("outcome %d, ready after %s and ended after %s; alone it took %s", got.Outcome, got.ReadyAfter,
					got.Elapsed, want.Elapsed)
			}
		})
	})
}
