package wait_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"terraform-provider-readiness/wait"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	ms     = time.Millisecond
	second = time.Second
)

var (
	ready   = wait.Observation{Verdict: wait.Ready}
	pending = wait.Observation{State: "HTTP 503", Hint: "It is starting."}
	denied  = wait.Observation{Verdict: wait.Doubtful, Grace: time.Minute, State: "HTTP 401", Hint: "Check the token."}
	silence = wait.Observation{State: "no reply in time", TimedOut: true}
)

// service answers by the time since it was made, and notes when it was asked.
type service struct {
	born   time.Time
	answer func(at time.Duration) wait.Observation
	asked  []time.Duration
}

func serve(answer func(time.Duration) wait.Observation) *service {
	return &service{born: time.Now(), answer: answer}
}

func always(seen wait.Observation) *service {
	return serve(func(time.Duration) wait.Observation { return seen })
}

func switching(at time.Duration, before, after wait.Observation) *service {
	return serve(func(now time.Duration) wait.Observation {
		if now < at {
			return before
		}
		return after
	})
}

func (s *service) check(name string) wait.Check {
	return wait.Check{Name: name, Probe: func(context.Context) wait.Observation {
		s.asked = append(s.asked, time.Since(s.born))
		return s.answer(time.Since(s.born))
	}}
}

func hanging(name string) wait.Check {
	return wait.Check{Name: name, Probe: func(ctx context.Context) wait.Observation {
		<-ctx.Done()
		return silence
	}}
}

func exact(timeout, stableFor time.Duration) wait.Policy {
	policy := wait.DefaultPolicy(timeout, stableFor)
	policy.Random = func() float64 { return 0 }
	return policy
}

func virtual(t *testing.T, name string, test func(t *testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func run(t *testing.T, policy wait.Policy, outcome wait.Outcome, elapsed time.Duration, checks ...wait.Check) wait.Report {
	t.Helper()
	report := wait.Run(t.Context(), policy, checks, nil)
	if report.Outcome != outcome || report.Elapsed != elapsed {
		t.Fatalf("%s after %s, want %s after %s\n%s", report.Outcome, report.Elapsed, outcome, elapsed, report.Detail())
	}
	return report
}

func wantAsked(t *testing.T, s *service, want ...time.Duration) {
	t.Helper()
	if !slices.Equal(s.asked, want) {
		t.Errorf("asked at %v, want %v", s.asked, want)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("missing %q in:\n%s", part, text)
		}
	}
}

func TestSchedule(t *testing.T) {
	virtual(t, "backs off linearly and makes a last attempt at the deadline", func(t *testing.T) {
		s, policy := always(pending), exact(3*second, 0)
		policy.MaxInterval = 700 * ms
		run(t, policy, wait.TimedOut, 3*second, s.check("a"))
		wantAsked(t, s, 0, 500*ms, 1100*ms, 1800*ms, 2500*ms, 3*second)
	})
	virtual(t, "jitter takes off up to a tenth", func(t *testing.T) {
		policy := exact(time.Minute, 0)
		policy.Random = func() float64 { return 1 }
		run(t, policy, wait.Opened, 450*ms, switching(ms, pending, ready).check("a"))
	})
	virtual(t, "the last attempt can open the gate", func(t *testing.T) {
		run(t, exact(3*second, 0), wait.Opened, 3*second, switching(3*second, pending, ready).check("a"), always(ready).check("b"))
	})
	virtual(t, "passing checks rest, and run again when the last one passes", func(t *testing.T) {
		early := always(ready)
		run(t, exact(time.Minute, 0), wait.Opened, 1800*ms, early.check("a"), switching(1500*ms, pending, ready).check("b"))
		wantAsked(t, early, 0, 1800*ms)
	})
	virtual(t, "a check that broke while it rested keeps the gate shut", func(t *testing.T) {
		run(t, exact(time.Minute, 0), wait.TimedOut, time.Minute,
			switching(second, ready, pending).check("a"), switching(5*second, pending, ready).check("b"))
	})
	virtual(t, "a pass goes stale beside a slow first answer", func(t *testing.T) {
		slow := wait.Check{Name: "slow", Probe: func(context.Context) wait.Observation { time.Sleep(3 * second); return ready }}
		run(t, exact(time.Minute, 0), wait.TimedOut, 63*second, switching(second, ready, pending).check("a"), slow)
	})
	virtual(t, "no check opens nothing", func(t *testing.T) { run(t, exact(second, 0), wait.NoChecks, 0) })
}

func TestWindow(t *testing.T) {
	virtual(t, "is polled at a tenth of its length, and at its end", func(t *testing.T) {
		s := always(ready)
		report := run(t, exact(time.Minute, 10*second), wait.Opened, 10*second, s.check("a"))
		if report.Attempts != 11 || s.asked[1] != second || s.asked[10] != 10*second {
			t.Errorf("%d attempts, at %v", report.Attempts, s.asked)
		}
	})
	virtual(t, "restarts on a miss, even one at its end", func(t *testing.T) {
		s := serve(func(at time.Duration) wait.Observation {
			if at == 10*second {
				return silence
			}
			return ready
		})
		run(t, exact(time.Minute, 10*second), wait.Opened, 31100*ms, s.check("a"))
	})
	virtual(t, "that restarts does not count a pass from the end of the old one", func(t *testing.T) {
		// a passes at 10s, the end of the first window, and b misses just after.
		// The second window begins at 11.2s, and a's first attempt in it fails only after its end.
		a := serve(func(at time.Duration) wait.Observation {
			if at < 12*second {
				return ready
			}
			time.Sleep(20 * second)
			return wait.Observation{Verdict: wait.Failed}
		})
		b := serve(func(at time.Duration) wait.Observation {
			if at == 10*second {
				time.Sleep(100 * ms)
				return pending
			}
			return ready
		})
		run(t, exact(time.Minute, 10*second), wait.CheckFailed, 32200*ms, a.check("a"), b.check("b"))
	})
	virtual(t, "cut short by the deadline says so", func(t *testing.T) {
		report := run(t, exact(11*second, 10*second), wait.TimedOut, 11*second, switching(1500*ms, pending, ready).check("a"))
		wantText(t, report.Detail(), "only for 9.2s of the window of 10s", "It is starting.")
	})
}

func TestWrites(t *testing.T) {
	writing := func(s *service) wait.Check {
		check := s.check("canary")
		check.Writes = true
		return check
	}
	virtual(t, "wait for the reads, keep their pace and pass at both ends", func(t *testing.T) {
		canary := always(ready)
		run(t, exact(time.Minute, 5*second), wait.Opened, 6100*ms, switching(second, pending, ready).check("read"), writing(canary))
		wantAsked(t, canary, 1100*ms, 3600*ms, 6100*ms)
	})
	virtual(t, "wait until an old pass of a read is confirmed", func(t *testing.T) {
		// a breaks while it rests, which shows only when b passes and a is asked again.
		canary := always(ready)
		run(t, exact(time.Minute, 0), wait.TimedOut, time.Minute,
			switching(second, ready, pending).check("a"), switching(5*second, pending, ready).check("b"), writing(canary))
		wantAsked(t, canary)
	})
	virtual(t, "stop when a read breaks", func(t *testing.T) {
		canary := always(pending)
		run(t, exact(time.Minute, 0), wait.TimedOut, time.Minute, switching(2500*ms, ready, pending).check("read"), writing(canary))
		wantAsked(t, canary, 0, 2*second)
	})
}

func TestGrace(t *testing.T) {
	virtual(t, "fails when the same state has lasted", func(t *testing.T) {
		report := run(t, exact(time.Hour, 0), wait.CheckFailed, time.Minute, always(denied).check("identity"))
		wantText(t, report.Detail(), "HTTP 401", "Check the token.", "grace of 1m0s")
	})
	virtual(t, "of zero fails at once", func(t *testing.T) {
		run(t, exact(time.Hour, 0), wait.CheckFailed, 0, always(wait.Observation{Verdict: wait.Doubtful}).check("a"))
	})
	virtual(t, "runs on through another state", func(t *testing.T) {
		other := denied
		other.State = "HTTP 403"
		run(t, exact(time.Hour, 0), wait.CheckFailed, time.Minute, switching(ms, denied, other).check("a"))
	})
	virtual(t, "runs on through timeouts", func(t *testing.T) {
		s := serve(func(at time.Duration) wait.Observation {
			if at > second && at < 30*second {
				return silence
			}
			return denied
		})
		run(t, exact(time.Hour, 0), wait.CheckFailed, time.Minute, s.check("a"))
	})
}

func TestSlowAndCancelled(t *testing.T) {
	virtual(t, "a hung check does not hold up another's failure", func(t *testing.T) {
		run(t, exact(time.Hour, 0), wait.CheckFailed, 1100*ms,
			hanging("a"), switching(second, pending, wait.Observation{Verdict: wait.Failed}).check("b"))
	})
	virtual(t, "a hung check overruns the deadline by a bounded time", func(t *testing.T) {
		run(t, exact(2*second, 0), wait.TimedOut, 3*second, hanging("a"))
	})
	virtual(t, "a timeout does not displace the last reply", func(t *testing.T) {
		report := run(t, exact(time.Minute, 0), wait.TimedOut, time.Minute, switching(second, pending, silence).check("a"))
		wantText(t, report.Detail(), "HTTP 503", "no reply in time", "It is starting.")
	})
	virtual(t, "a timeout does displace a pass", func(t *testing.T) {
		hung := silence
		hung.Hint = "Check the firewall."
		var lines []string
		report := wait.Run(t.Context(), exact(15*second, 10*second), []wait.Check{switching(second, ready, hung).check("a")},
			func(line string) { lines = append(lines, line) })
		wantText(t, strings.Join(lines, "\n"), "waiting for a (no reply in time)")
		wantText(t, report.Detail(), "Check the firewall.")
	})
	virtual(t, "cancellation wins over a pass", func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 7*second)
		defer cancel()
		late := wait.Check{Name: "a", Probe: func(ctx context.Context) wait.Observation { <-ctx.Done(); return ready }}
		report := wait.Run(ctx, exact(time.Hour, 0), []wait.Check{late}, nil)
		wantText(t, report.Err().Error(), "not ready after 7s: context ")
	})
}

func TestReport(t *testing.T) {
	virtual(t, "is a table", func(t *testing.T) {
		report := run(t, exact(3*second, 0), wait.TimedOut, 3*second, always(ready).check("identity"),
			switching(second, wait.Observation{State: "DNS", Detail: "no such host"}, pending).check("spark_versions"))
		wantText(t, report.Detail(), ""+
			"  identity        ready\n"+
			"  spark_versions  0s-1.1s  DNS: no such host (x2)\n"+
			"                  1.1s-3s  HTTP 503 (x4)\n\nIt is starting.")
	})
	virtual(t, "is bounded", func(t *testing.T) {
		s := serve(func(at time.Duration) wait.Observation { return wait.Observation{State: fmt.Sprint("state at ", at)} })
		detail := run(t, exact(time.Hour, 0), wait.TimedOut, time.Hour, s.check("a")).Detail()
		wantText(t, detail, "state at 0s", "more changes", "state at 1h0m0s")
		if lines := strings.Count(detail, "\n"); lines > 12 {
			t.Errorf("%d lines", lines)
		}
	})
	virtual(t, "progress has each change and a heartbeat", func(t *testing.T) {
		var lines []string
		wait.Run(t.Context(), exact(time.Minute, 0), []wait.Check{switching(12*second, pending, ready).check("a")},
			func(line string) { lines = append(lines, line) })
		want := []string{"[0s] a: HTTP 503", "[10s] waiting for a (HTTP 503); 50s left", "[13s] a: ready"}
		if !slices.Equal(lines, want) {
			t.Errorf("got %q, want %q", lines, want)
		}
	})
}
