package wait_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"pgregory.net/rapid"

	"terraform-provider-readiness/wait"
)

type phase struct {
	length, latency time.Duration
	seen            wait.Observation
}

type sample struct {
	started, ended time.Duration
	passed         bool
}

// scripted plays its phases, is ready ever after, and keeps its own record for the test to judge by.
type scripted struct {
	phases  []phase
	samples []sample
}

func (s *scripted) probe(born time.Time) wait.Probe {
	return func(ctx context.Context) wait.Observation {
		started := time.Since(born)
		now, left := phase{seen: ready}, started
		for _, p := range s.phases {
			if left -= p.length; left < 0 {
				now = p
				break
			}
		}
		select {
		case <-time.After(now.latency):
		case <-ctx.Done():
			now.seen = silence
		}
		if ctx.Err() != context.Canceled {
			s.samples = append(s.samples, sample{started, time.Since(born), now.seen.Verdict == wait.Ready})
		}
		return now.seen
	}
}

// phaseLists draws scripts, from a fixed seed unless the command line gives one.
func phaseLists(t *testing.T) *rapid.Generator[[]phase] {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		if err := flag.Set("rapid.seed", "20261225"); err != nil {
			t.Fatal(err)
		}
	}
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) phase {
		return phase{
			length:  time.Duration(rapid.IntRange(1, 20000).Draw(t, "length")) * ms,
			latency: rapid.SampledFrom([]time.Duration{0, 37 * ms, 2003 * ms, 45 * second}).Draw(t, "latency"),
			seen: rapid.SampledFrom([]wait.Observation{ready, ready, pending, {}, {RetryAfter: 7 * second},
				{Verdict: wait.Doubtful, Grace: time.Hour, State: "HTML"}}).Draw(t, "reply"),
		}
	}), 0, 12)
}

func TestNoScriptOpensTheGateEarly(t *testing.T) {
	phases := phaseLists(t)
	rapid.Check(t, func(t *rapid.T) {
		window := rapid.SampledFrom([]time.Duration{0, second, 10 * second, time.Minute}).Draw(t, "window")
		scripts := rapid.SliceOfN(phases, 1, 4).Draw(t, "scripts")
		lastWrites := rapid.Bool().Draw(t, "writes")
		policy := wait.DefaultPolicy(rapid.SampledFrom([]time.Duration{time.Hour, 30 * second, 70 * second}).Draw(t,
			"timeout"), window)
		policy.Random = rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "jitter"), 0)).Float64

		rapid.SyncTest(t, func(t *rapid.T) {
			var services []*scripted
			var checks []wait.Check
			for i, script := range scripts {
				s := &scripted{phases: script}
				services = append(services, s)
				checks = append(checks,
					wait.Check{Name: fmt.Sprint(i), Probe: s.probe(time.Now()), Writes: lastWrites && i == len(scripts)-1})
			}
			report := wait.Run(context.Background(), policy, checks, nil)
			if report.Outcome != wait.Opened {
				if policy.Timeout == time.Hour {
					t.Fatalf("every service recovers, yet the gate stayed shut:\n%s", report.Detail())
				}
				return
			}
			if report.Window < window || report.Window > 6*window {
				t.Fatalf("the window became %s", report.Window)
			}
			if report.CutShort && policy.Timeout == time.Hour {
				t.Fatalf("cut the window short at %s, long before the deadline", report.Elapsed)
			}
			held := report.Window
			if report.CutShort {
				held = window
			}

			// The window cannot have begun before each check's last unbroken run of passes did.
			var together time.Duration
			for i, s := range services {
				if last := len(s.samples) - 1; !s.samples[last].passed && s.samples[last].ended == report.Elapsed {
					s.samples = s.samples[:last] // It came in as the gate opened.
				}
				first := len(s.samples)
				for first > 0 && s.samples[first-1].passed {
					first--
				}
				if first == len(s.samples) {
					t.Fatalf("opened while check %d was not passing", i)
				}
				together = max(together, s.samples[first].ended)
			}
			for i, s := range services {
				last := s.samples[len(s.samples)-1]
				if window > 0 && last.started < together+held {
					t.Fatalf("check %d last ran at %s, before the window from %s was over", i, last.started, together)
				}
				if last.ended < together-policy.MinInterval {
					t.Fatalf("check %d last passed at %s, long before the others at %s", i, last.ended, together)
				}
			}
		})
	})
}

func TestTheWindowFollowsTheRelapsesThatTheServiceSaw(t *testing.T) {
	phases := phaseLists(t)
	rapid.Check(t, func(t *rapid.T) {
		s := &scripted{phases: phases.Draw(t, "script")}
		policy := exact(time.Hour, rapid.SampledFrom([]time.Duration{3 * second, 10 * second}).Draw(t, "window"))
		rapid.SyncTest(t, func(t *rapid.T) {
			report := wait.Run(context.Background(), policy, []wait.Check{{Probe: s.probe(time.Now())}}, nil)
			relapses := 0
			for i, next := range s.samples[1:] {
				if s.samples[i].passed && !next.passed {
					relapses++
				}
			}
			if want := policy.StableFor * []time.Duration{1, 2, 4, 6}[min(relapses, 3)]; report.Relapses != relapses ||
				report.Window != want {
				t.Fatalf("%s after %d relapses, want %s after %d", report.Window, report.Relapses, want, relapses)
			}
		})
	})
}
