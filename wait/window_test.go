package wait_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform-provider-readiness/wait"
)

// growing has a window of 10s, and polls every second.
func growing(timeout time.Duration) wait.Policy { return everySecond(timeout, 10*second) }

// missingAt is ready except at the given seconds.
func missingAt(seconds ...time.Duration) *service {
	return serve(func(at time.Duration) wait.Observation {
		if slices.Contains(seconds, at/second) {
			return pending
		}
		return ready
	})
}

// slowed makes each attempt take a while, unless its context ends first.
func slowed(check wait.Check, latency time.Duration) wait.Check {
	probe := check.Probe
	check.Probe = func(ctx context.Context) wait.Observation {
		seen := probe(ctx)
		select {
		case <-time.After(latency):
			return seen
		case <-ctx.Done():
			return silence
		}
	}
	return check
}

func wantWindow(t *testing.T, report wait.Report, window time.Duration, relapses int) {
	t.Helper()
	if report.Window != window || report.Relapses != relapses {
		t.Errorf("a window of %s after %d relapses, want %s after %d", report.Window, report.Relapses, window, relapses)
	}
}

func TestARelapseDoublesTheWindow(t *testing.T) {
	for name, c := range map[string]struct {
		misses        []time.Duration
		opens, window time.Duration
		relapses      int
	}{
		"not for a slow start":       {[]time.Duration{0, 1, 2}, 13 * second, 10 * second, 0},
		"once":                       {[]time.Duration{4}, 25 * second, 20 * second, 1},
		"once for each outage":       {[]time.Duration{4, 5, 6}, 27 * second, 20 * second, 1},
		"twice":                      {[]time.Duration{4, 25}, 66 * second, 40 * second, 2},
		"up to six times its length": {[]time.Duration{1, 3, 5, 7, 9}, 70 * second, minute, 5},
	} {
		virtual(t, name, func(t *testing.T) {
			report := run(t, growing(time.Hour), wait.Opened, c.opens, missingAt(c.misses...).check("a"))
			wantWindow(t, report, c.window, c.relapses)
			if report.CutShort {
				t.Error("the window was cut short")
			}
		})
	}
	virtual(t, "at the same pace", func(t *testing.T) {
		s, policy := missingAt(1, 3, 5), growing(time.Hour)
		policy.MinInterval, policy.MaxInterval = 500*ms, 5*second
		report := wait.Run(t.Context(), policy, []wait.Check{s.check("a")}, nil)
		if last := s.asked[len(s.asked)-61]; report.Window != minute || last != report.Elapsed-minute {
			t.Errorf("a window of %s, asked at %v", report.Window, s.asked)
		}
	})
	virtual(t, "unless the miss ends the wait", func(t *testing.T) {
		report := run(t, growing(time.Hour), wait.CheckFailed, 4*second,
			switching(4*second, ready, wait.Observation{Verdict: wait.Failed}).check("a"))
		wantNoText(t, report.Detail(), "window")
	})
}

func TestARelapseAmongSeveralChecks(t *testing.T) {
	virtual(t, "counts once when they all miss", func(t *testing.T) {
		wantWindow(t, run(t, growing(time.Hour), wait.Opened, 25*second, missingAt(4).check("a"), missingAt(4).check("b")),
			20*second, 1)
	})
	virtual(t, "counts once when a slow check reports the outage late", func(t *testing.T) {
		report := wait.Run(t.Context(), growing(time.Hour),
			[]wait.Check{missingAt(7).check("a"), slowed(missingAt(6).check("b"), 5*second)}, nil)
		wantWindow(t, report, 20*second, 1)
	})
	virtual(t, "needs every check to have passed", func(t *testing.T) {
		canary := switching(8*second, pending, ready).check("canary")
		canary.Writes = true
		report := wait.Run(t.Context(), growing(time.Hour), []wait.Check{missingAt(2, 4).check("a"), canary}, nil)
		wantWindow(t, report, 10*second, 0)
	})
	virtual(t, "includes a check that broke while it rested", func(t *testing.T) {
		report := run(t, growing(time.Hour), wait.Opened, 26*second, missingAt(5).check("a"),
			switching(5*second, pending, ready).check("b"))
		wantWindow(t, report, 20*second, 1)
	})
}

func TestTheDeadlineCutsAGrownWindow(t *testing.T) {
	virtual(t, "and opens with a warning after the base window", func(t *testing.T) {
		s := missingAt(4)
		report := run(t, growing(15*second), wait.Opened, 15*second, s.check("a"))
		if !report.CutShort || report.Window != 20*second || report.PassingFor != 10*second {
			t.Errorf("cut short: %t, after passing for %s of %s", report.CutShort, report.PassingFor, report.Window)
		}
		wantAsked(t, &service{asked: s.asked[14:]}, 14*second, 15*second)
	})
	virtual(t, "but never to less than the base window", func(t *testing.T) {
		report := run(t, growing(14*second), wait.TimedOut, 14*second, missingAt(4).check("a"))
		wantText(t, report.Detail(), "from 10s to 20s after 1 relapse.", "only for 9s of the window of 10s")
		if report.CutShort {
			t.Error("the window was cut short")
		}
	})
	virtual(t, "and a miss in the last attempt keeps the gate shut", func(t *testing.T) {
		report := run(t, growing(20*second), wait.TimedOut, 20*second, missingAt(4, 20).check("a"))
		wantText(t, report.Detail(), "from 10s to 40s after 2 relapses.", "It is starting.")
	})
	virtual(t, "and so does a check that hangs", func(t *testing.T) {
		s, hung := missingAt(4), hanging("a")
		check := wait.Check{Name: "a", Probe: func(ctx context.Context) wait.Observation {
			if time.Since(s.born) > 16*second {
				return hung.Probe(ctx)
			}
			return s.check("a").Probe(ctx)
		}}
		run(t, growing(20*second), wait.TimedOut, 22*second, check)
	})
	virtual(t, "with no warning if it just fits", func(t *testing.T) {
		if report := run(t, growing(25*second), wait.Opened, 25*second, missingAt(4).check("a")); report.CutShort {
			t.Error("the window was cut short")
		}
	})
	virtual(t, "with a write at the deadline", func(t *testing.T) {
		canary := always(ready)
		check := canary.check("canary")
		check.Writes = true
		run(t, growing(20*second), wait.Opened, 20*second, missingAt(4).check("a"), check)
		wantAsked(t, &service{asked: canary.asked[len(canary.asked)-1:]}, 20*second)
	})
	virtual(t, "even for a check that is too slow to answer after the deadline", func(t *testing.T) {
		for timeout := 70 * second; timeout < 80*second; timeout += second {
			checks := []wait.Check{missingAt(10, 20, 30).check("a"), slowed(always(ready).check("slow"), 8*second)}
			if report := wait.Run(t.Context(), growing(timeout), checks, nil); !report.CutShort {
				t.Errorf("with a timeout of %s:\n%s", timeout, report.Detail())
			}
		}
	})
}

func TestProgressSaysThatTheWindowGrew(t *testing.T) {
	virtual(t, "at the relapse and in each heartbeat", func(t *testing.T) {
		var lines []string
		policy := growing(minute)
		policy.MinInterval, policy.MaxInterval = 700*ms, 700*ms
		wait.Run(t.Context(), policy, []wait.Check{missingAt(3).check("a")}, func(line string) { lines = append(lines, line) })
		wantText(t, strings.Join(lines, "\n"),
			"[3.6s] a: HTTP 503\n[3.6s] a missed after all checks had passed, so they must now pass for 20s\n",
			"[20s] all passing for 16s of 20s; the window grew from 10s to 20s after 1 relapse; 40s left")
	})
}

func TestOnlyAnAttemptThatCannotOpenTheGateIsInterim(t *testing.T) {
	for name, c := range map[string]struct {
		policy wait.Policy
		want   []time.Duration
	}{
		"at the grown window's end": {growing(time.Hour), []time.Duration{25 * second}},
		"at the deadline":           {growing(18 * second), []time.Duration{18 * second}},
		"with no window":            {everySecond(time.Hour, 0), []time.Duration{0}},
	} {
		virtual(t, name, func(t *testing.T) {
			s, decisive := missingAt(4), always(ready)
			wait.Run(t.Context(), c.policy, []wait.Check{{Probe: func(ctx context.Context) wait.Observation {
				if !wait.Interim(ctx) {
					decisive.check("").Probe(ctx)
				}
				return s.check("").Probe(ctx)
			}}}, nil)
			wantAsked(t, decisive, c.want...)
		})
	}
}
