package wait_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"terraform-provider-readiness/wait"
)

var throttled = wait.Observation{State: "HTTP 429", Throttled: true}

// server answers by the number of the request, and by how many are in flight.
type server struct {
	latency time.Duration
	answer  func(request, atOnce int) wait.Observation

	mu             sync.Mutex
	asked          []time.Time
	inFlight, most int
}

func (s *server) check(name string) wait.Check {
	return wait.Check{Name: name, Cheap: true, Probe: func(ctx context.Context) wait.Observation {
		s.mu.Lock()
		s.asked, s.inFlight = append(s.asked, time.Now()), s.inFlight+1
		s.most = max(s.most, s.inFlight)
		seen := ready
		if s.answer != nil {
			seen = s.answer(len(s.asked), s.inFlight)
		}
		s.mu.Unlock()
		select {
		case <-time.After(s.latency):
		case <-ctx.Done():
			seen = silence
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.inFlight--
		return seen
	}}
}

// busiest is the most requests in any one second.
func (s *server) busiest() (most int) {
	for i, at := range s.asked {
		end, _ := slices.BinarySearchFunc(s.asked, at.Add(second), time.Time.Compare)
		most = max(most, end-i)
	}
	return most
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

func readyIf(passes bool) wait.Observation {
	if passes {
		return ready
	}
	return pending
}

func paired(timeout time.Duration) wait.Policy {
	policy := exact(timeout, 10*second)
	policy.Paired = true
	return policy
}

func opensWithin(t *testing.T, limit time.Duration, policy wait.Policy, checks ...wait.Check) wait.Report {
	t.Helper()
	report := wait.Run(t.Context(), policy, checks, nil)
	if report.Outcome != wait.Opened || report.Elapsed > limit {
		t.Fatalf("%s after %s, want open within %s\n%s", report.Outcome, report.Elapsed, limit, report.Detail())
	}
	return report
}

func wantCount(t *testing.T, what string, got, want int) {
	t.Helper()
	if got != want {
		t.Errorf("%d %s, want %d", got, what, want)
	}
}

func TestACheapCheckOwesTheSamePassesAtAnyReplyTime(t *testing.T) {
	for _, window := range []time.Duration{3 * second, 10 * second} {
		for _, latency := range []time.Duration{0, 200 * ms, 2 * second} {
			virtual(t, fmt.Sprint(window, latency), func(t *testing.T) {
				s := &server{latency: latency}
				report := opensWithin(t, window+4*latency+ms, exact(time.Hour, window), s.check("a"))
				wantCount(t, "requests", len(s.asked), 31)
				if report.Elapsed < window || s.busiest() > 10 || s.most > 10 {
					t.Errorf("open after %s, with %d in a second and %d at once", report.Elapsed, s.busiest(), s.most)
				}
			})
		}
	}
}

func TestPace(t *testing.T) {
	virtual(t, "the checks of a host share their passes, and take turns", func(t *testing.T) {
		s := &server{}
		opensWithin(t, 10*second+ms, exact(time.Hour, 10*second), s.check("a"), s.check("b"), s.check("c"), s.check("d"))
		wantCount(t, "requests", len(s.asked), 4+72)
		wantCount(t, "different times", len(slices.CompactFunc(s.asked, time.Time.Equal)), 1+72)
	})
	virtual(t, "those of two hosts do not", func(t *testing.T) {
		s := &server{}
		other := s.check("b")
		other.Host = "other"
		opensWithin(t, 3*second, exact(time.Hour, 3*second), s.check("a"), other)
		wantCount(t, "requests", len(s.asked), 62)
	})
	virtual(t, "a costly reply keeps the slower pace", func(t *testing.T) {
		s := nth(map[int]wait.Observation{1: {Verdict: wait.Ready, Costly: true}})
		opensWithin(t, 10*second, exact(time.Hour, 10*second), s.check("a"))
		wantCount(t, "requests", len(s.asked), 11)
	})
	virtual(t, "a relapse doubles the passes and the time", func(t *testing.T) {
		s := nth(map[int]wait.Observation{5: pending})
		wantWindow(t, opensWithin(t, 23*second, exact(time.Hour, 10*second), s.check("a")), 20*second, 1)
		wantCount(t, "requests", len(s.asked), 5+61)
	})
	virtual(t, "a pass that was under way does not undo a miss", func(t *testing.T) {
		s := nth(map[int]wait.Observation{20: pending})
		s.latency = second
		opensWithin(t, 2*minute, exact(time.Hour, 3*second), s.check("a"))
		if len(s.asked) < 29+61 {
			t.Errorf("only %d requests", len(s.asked))
		}
	})
	virtual(t, "a hold asks slowly, and takes no second run", func(t *testing.T) {
		s := &server{}
		run(t, held(63*second, time.Hour, 3*second), wait.Opened, 63*second, s.check("a"))
		wantCount(t, "requests", len(s.asked), 31+12)
	})
}

func TestOneDeadBackendInTenRarelyOpens(t *testing.T) {
	for _, latency := range []time.Duration{0, 200 * ms, 2 * second} {
		virtual(t, latency.String(), func(t *testing.T) {
			opened, random := 0, rand.New(rand.NewPCG(1, 1))
			for range 200 {
				s := &server{latency: latency, answer: func(request, _ int) wait.Observation {
					if request == 3 {
						return throttled
					}
					return readyIf(random.IntN(10) > 0)
				}}
				if wait.Run(t.Context(), exact(5*minute, 3*second), []wait.Check{s.check("a")}, nil).Err() == nil {
					opened++
				}
			}
			if opened > 20 {
				t.Errorf("%d of 200 opened", opened)
			}
		})
	}
}

func TestSlowReplies(t *testing.T) {
	virtual(t, "cost at most a minute and ten passes", func(t *testing.T) {
		s := &server{latency: 25 * second}
		if report := opensWithin(t, 101*second, exact(time.Hour, 3*second), s.check("a")); report.Elapsed < 85*second || report.CutShort {
			t.Errorf("open after %s, cut short: %t", report.Elapsed, report.CutShort)
		}
	})
	for _, cheap := range []bool{true, false} {
		virtual(t, "open at the timeout with a warning", func(t *testing.T) {
			check := (&server{latency: 25 * second}).check("a")
			check.Cheap = cheap
			if !opensWithin(t, 65*second, exact(minute, 10*second), check).CutShort {
				t.Error("the run was not cut short")
			}
		})
	}
	virtual(t, "get no such bound after a relapse", func(t *testing.T) {
		s := nth(map[int]wait.Observation{5: pending})
		s.latency = 20 * second
		opensWithin(t, time.Hour, exact(time.Hour, 3*second), s.check("a"))
		if len(s.asked) < 61 {
			t.Errorf("only %d requests", len(s.asked))
		}
	})
}

func TestAServerThatTakesOneCallAtATime(t *testing.T) {
	refusing := func(latency time.Duration) *server {
		return &server{latency: latency, answer: func(_, atOnce int) wait.Observation { return readyIf(atOnce == 1) }}
	}
	virtual(t, "opens promptly", func(t *testing.T) {
		wantCount(t, "relapses", opensWithin(t, 8*second, exact(time.Hour, 3*second), refusing(200*ms).check("a")).Relapses, 0)
	})
	virtual(t, "keeps a paired wait shut until it warns at the timeout", func(t *testing.T) {
		if report := opensWithin(t, 10*minute+second, paired(10*minute), refusing(ms).check("a")); report.Elapsed < 9*minute || !report.CutShort {
			t.Errorf("open after %s, cut short: %t", report.Elapsed, report.CutShort)
		}
	})
}

func TestAHealthyServerThatLimitsItsCallers(t *testing.T) {
	for name, limit := range map[string]func() *rate.Limiter{
		"one a second":  func() *rate.Limiter { return rate.NewLimiter(1, 1) },
		"with a burst":  func() *rate.Limiter { return rate.NewLimiter(1, 20) },
		"five a second": func() *rate.Limiter { return rate.NewLimiter(5, 5) },
	} {
		for _, checks := range []int{1, 3} {
			virtual(t, fmt.Sprint(name, checks), func(t *testing.T) {
				bucket := limit()
				s := &server{latency: 50 * ms, answer: func(int, int) wait.Observation { return readyIf(bucket.Allow()) }}
				// Checks that are asked at one instant arrive in any order, so their time varies.
				limit := 2*minute + time.Duration(checks-1)*15*second
				opensWithin(t, limit, exact(time.Hour, 3*second), []wait.Check{s.check("a"), s.check("b"), s.check("c")}[:checks]...)
			})
		}
	}
	virtual(t, "a firewall that bans a burst", func(t *testing.T) {
		var bannedUntil time.Time
		s := &server{}
		s.answer = func(request, _ int) wait.Observation {
			if request > 10 && time.Since(s.asked[request-11]) < 5*second && time.Now().After(bannedUntil) {
				bannedUntil = time.Now().Add(30 * second)
			}
			return readyIf(time.Now().After(bannedUntil))
		}
		opensWithin(t, 2*minute, exact(time.Hour, 3*second), s.check("a"))
	})
}

func TestThrottling(t *testing.T) {
	virtual(t, "neither restarts nor grows the window, which still needs its passes", func(t *testing.T) {
		pause := throttled
		pause.RetryAfter = 4 * second
		s := nth(map[int]wait.Observation{5: pause})
		wantWindow(t, opensWithin(t, 15*second, exact(time.Hour, 10*second), s.check("a")), 10*second, 0)
		wantCount(t, "requests", len(s.asked), 32)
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
	virtual(t, "stops attempts from overlapping", func(t *testing.T) {
		s := &server{latency: 5 * second, answer: func(int, int) wait.Observation {
			return wait.Observation{Verdict: wait.Ready, Throttled: true}
		}}
		opensWithin(t, 66*second, paired(time.Hour), s.check("a"))
		wantCount(t, "at once", s.most, 1)
	})
}
