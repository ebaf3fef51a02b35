package wait_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"terraform-provider-readiness/wait"
)

var throttled = wait.Observation{State: "HTTP 429", Throttled: true}

func sampling(how wait.Sampling, timeout time.Duration) wait.Policy {
	policy := exact(timeout, 10*second)
	policy.MaxStableFor, policy.Sampling = time.Minute, how
	return policy
}

// server answers by the number of the request, and by how many are in flight.
type server struct {
	latency                  time.Duration
	answer                   func(request, atOnce int) wait.Observation
	requests, inFlight, most atomic.Int64
}

func (s *server) check(name string) wait.Check {
	return wait.Check{Name: name, Cheap: true, Probe: func(context.Context) wait.Observation {
		request, atOnce := s.requests.Add(1), s.inFlight.Add(1)
		defer s.inFlight.Add(-1)
		time.Sleep(s.latency)
		if now := s.inFlight.Load(); now > s.most.Load() {
			s.most.Store(now)
		}
		if s.answer == nil {
			return ready
		}
		return s.answer(int(request), int(atOnce))
	}}
}

// nth is ready but for the requests in the map.
func nth(replies map[int]wait.Observation) *server {
	return &server{answer: func(request, _ int) wait.Observation {
		if seen, listed := replies[request]; listed {
			return seen
		}
		return ready
	}}
}

func wantCount(t *testing.T, what string, got *atomic.Int64, want int64) {
	t.Helper()
	if got.Load() != want {
		t.Errorf("%d %s, want %d", got.Load(), what, want)
	}
}

func TestThrottling(t *testing.T) {
	virtual(t, "neither restarts nor grows the window, which still needs its passes", func(t *testing.T) {
		pause := throttled
		pause.RetryAfter = 4 * second
		s := nth(map[int]wait.Observation{5: pause})
		report := run(t, sampling(wait.Concurrent, time.Hour), wait.Opened, 14*second, s.check("a"))
		wantCount(t, "requests", &s.requests, 12)
		if report.Relapses != 0 || report.Window != 10*second {
			t.Errorf("a window of %s after %d relapses", report.Window, report.Relapses)
		}
	})
	for _, window := range []time.Duration{3 * second, 10 * second} {
		virtual(t, "never opens a gate, even with a pass at the deadline", func(t *testing.T) {
			s := serve(func(at time.Duration) wait.Observation {
				return map[bool]wait.Observation{true: ready, false: throttled}[at == 0 || at == time.Minute]
			})
			report := run(t, exact(time.Minute, window), wait.TimedOut, time.Minute, s.check("a"))
			wantText(t, report.Detail(), "throttled so many attempts that too few passed")
		})
	}
	virtual(t, "is no pass with no window either", func(t *testing.T) {
		run(t, exact(time.Minute, 0), wait.TimedOut, time.Minute, always(throttled).check("a"))
	})
	virtual(t, "asks for all the passes when each was queued", func(t *testing.T) {
		s := &server{latency: 5 * second, answer: func(int, int) wait.Observation {
			return wait.Observation{Verdict: wait.Ready, Throttled: true}
		}}
		run(t, sampling(wait.Serial, time.Hour), wait.Opened, 64*second, s.check("a"))
		wantCount(t, "requests", &s.requests, 11)
	})
	virtual(t, "ends the samples, and the gate then waits for quota", func(t *testing.T) {
		s := nth(map[int]wait.Observation{15: throttled})
		run(t, sampling(wait.Serial, time.Hour), wait.Opened, 11600*ms, s.check("a"))
		wantCount(t, "requests", &s.requests, 16)
	})
}

func TestExtraSamples(t *testing.T) {
	virtual(t, "are 30 of each cheap check, and at most ten at once", func(t *testing.T) {
		cheap, costly := &server{latency: ms}, &server{}
		other := costly.check("c")
		other.Cheap = false
		wait.Run(t.Context(), sampling(wait.Concurrent, time.Hour), []wait.Check{cheap.check("a"), cheap.check("b"), other}, nil)
		wantCount(t, "requests", &cheap.requests, 2*41)
		wantCount(t, "at once", &cheap.most, 10)
		wantCount(t, "costly requests", &costly.requests, 12)
	})
	virtual(t, "count a miss as a relapse, and never as a failure", func(t *testing.T) {
		s := nth(map[int]wait.Observation{20: {Verdict: wait.Failed, State: "HTTP 501"}})
		report := run(t, sampling(wait.Serial, time.Hour), wait.Opened, 30*second, s.check("a"))
		wantCount(t, "requests", &s.requests, 20+20+50)
		wantText(t, report.Detail(), "an extra sample: HTTP 501", "grew from 10s to 20s")
	})
	relapses := map[int]wait.Observation{2: pending, 4: pending, 6: pending}
	virtual(t, "stand in for growth past twice the window", func(t *testing.T) {
		run(t, sampling(wait.Serial, time.Hour), wait.Opened, 25400*ms, nth(relapses).check("a"))
	})
	for name, change := range map[string]func(*server, *wait.Check){
		"a check that has none": func(_ *server, check *wait.Check) { check.Cheap = false },
		"a slow one":            func(s *server, _ *wait.Check) { s.latency = second },
	} {
		virtual(t, "leave the growth to "+name, func(t *testing.T) {
			s := nth(relapses)
			check := s.check("a")
			change(s, &check)
			report := wait.Run(t.Context(), sampling(wait.Serial, time.Hour), []wait.Check{check}, nil)
			if report.Outcome != wait.Opened || report.PassingFor < time.Minute {
				t.Errorf("outcome %d after passing for %s", report.Outcome, report.PassingFor)
			}
		})
	}

	oneAtATime := func() *server {
		return &server{latency: ms, answer: func(_, atOnce int) wait.Observation {
			return map[bool]wait.Observation{true: ready, false: pending}[atOnce == 1]
		}}
	}
	virtual(t, "are serial for someone's own server", func(t *testing.T) {
		run(t, sampling(wait.Serial, time.Hour), wait.Opened, 10032*ms, oneAtATime().check("a"))
	})
	for _, timeout := range []time.Duration{11 * second, 31 * second, 20 * time.Minute} {
		for name, first := range map[string]wait.Observation{"steady": ready, "flapping at first": pending} {
			virtual(t, "give way at the deadline if single calls are "+name, func(t *testing.T) {
				s := oneAtATime()
				answer := s.answer
				s.answer = func(request, atOnce int) wait.Observation {
					if request == 2 && timeout > 30*second {
						return first
					}
					return answer(request, atOnce)
				}
				report := wait.Run(t.Context(), sampling(wait.Concurrent, timeout), []wait.Check{s.check("a")}, nil)
				if report.Outcome != wait.Opened || report.Elapsed < timeout || !report.SerialOnly {
					t.Errorf("outcome %d after %s:\n%s", report.Outcome, report.Elapsed, report.Detail())
				}
			})
		}
	}
	virtual(t, "are given up for a server that answers a burst with 503", func(t *testing.T) {
		var last time.Time
		s := &server{answer: func(int, int) wait.Observation {
			defer func() { last = time.Now() }()
			return map[bool]wait.Observation{true: ready, false: pending}[time.Since(last) > 100*ms]
		}}
		run(t, sampling(wait.Serial, time.Hour), wait.Opened, 50*second, s.check("a"))
	})
}
