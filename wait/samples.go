package wait

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

// Sampling says how a wait takes extra samples. They find a backend that is not ready sooner than a longer window would.
// Each Cheap check gives 30, and 20 more after each of the first two relapses. One that misses counts as a relapse.
type Sampling int

const (
	// NoSamples leaves it to the window.
	NoSamples Sampling = iota
	// Serial takes them one at a time. If only they keep missing, the service limits bursts, and the wait does without them.
	Serial
	// Concurrent takes them ten at a time. If only they keep missing, the wait opens at its deadline. See Report.SerialOnly.
	Concurrent
)

const (
	roundSize = 10
	// So many regular passes in a row show that it is not a bad backend that makes the samples miss.
	// A service that has relapsed gets many tries at such a run, so it needs a longer one.
	steadyPasses, steadyPassesAfterRelapse = 40, 100
)

// samples is what the schedule knows of the extra samples.
type samples struct {
	// passed holds until the window's end moves. missed holds until they pass.
	passed, missed bool
	// off says that they take too long, or that the service does not take them.
	off bool
	// flapped says that a regular attempt has relapsed.
	flapped bool
}

// sampleSet is the extra samples of one window's end.
type sampleSet struct {
	checks     []*tracker
	rounds     int
	concurrent bool
	// until is when they have taken too long.
	until time.Time
}

// sampleResult has no check if all passed or if they took too long.
type sampleResult struct {
	check   *tracker
	seen    Observation
	tooSlow bool
}

func (s *schedule) sampledChecks() []*tracker {
	return slices.DeleteFunc(slices.Clone(s.checks), func(t *tracker) bool { return !t.Cheap || t.Writes })
}

// hasSamples says whether extra samples would see what the check sees.
func (s *schedule) hasSamples(check *tracker) bool {
	return !check.Writes && slices.ContainsFunc(s.sampledChecks(), func(t *tracker) bool { return t.Target == check.Target })
}

// needsSamples says that only the extra samples keep the gate shut.
func (s *schedule) needsSamples(now time.Time) bool {
	if s.policy.Sampling == NoSamples || s.policy.StableFor == 0 || s.samples.passed || s.samples.off || s.window.throttled ||
		len(s.sampledChecks()) == 0 || !s.windowPassed(now) {
		return false
	}
	atDeadline := !now.Before(s.deadline)
	if !s.samples.missed || (s.policy.Sampling == Concurrent && !atDeadline) {
		return true
	}
	needed := steadyPasses
	if s.samples.flapped {
		needed = steadyPassesAfterRelapse
	} else if atDeadline {
		return false
	}
	return slices.ContainsFunc(s.sampledChecks(), func(t *tracker) bool { return t.passes < needed })
}

// sampleSet is serial at the deadline, which tells a service that fails under load from one that fails at random.
func (s *schedule) sampleSet(now time.Time) sampleSet {
	return sampleSet{checks: s.sampledChecks(), rounds: 3 + 2*min(s.window.relapses, 2), until: now.Add(s.window.length() / 2),
		concurrent: s.policy.Sampling == Concurrent && now.Before(s.deadline)}
}

// take runs while no attempt does, so that a gate never has more than one round in flight.
func (set sampleSet) take(ctx context.Context, attemptTimeout time.Duration) sampleResult {
	size := 1
	if set.concurrent {
		size = roundSize
	}
	for round := range set.rounds * roundSize / size {
		for _, check := range set.checks {
			if (round > 0 || !set.concurrent) && time.Now().After(set.until) {
				return sampleResult{tooSlow: true}
			}
			seen := atOnce(ctx, size, attemptTimeout, check.Probe)
			switch {
			case ctx.Err() != nil:
				return sampleResult{tooSlow: true}
			case seen.Verdict != Ready && size > 1:
				seen.State = fmt.Sprintf("one of %d calls at once: %s", size, seen.State)
			case seen.Verdict != Ready:
				seen.State = "an extra sample: " + seen.State
			case !seen.Throttled:
				continue
			}
			return sampleResult{check: check, seen: seen}
		}
	}
	return sampleResult{}
}

// atOnce returns the worst observation: a miss, or else a throttled one.
func atOnce(ctx context.Context, count int, timeout time.Duration, probe Probe) Observation {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	seen := make([]Observation, count)
	var running sync.WaitGroup
	for i := range seen {
		running.Go(func() { seen[i] = probe(ctx) })
	}
	running.Wait()
	wasPaced := func(o Observation) bool { return o.Throttled }
	for _, worst := range []func(Observation) bool{Observation.isMiss, Observation.isThrottled, wasPaced} {
		if i := slices.IndexFunc(seen, worst); i >= 0 {
			return seen[i]
		}
	}
	return seen[0]
}

// recordSamples takes in a set that has ended, and says whether its check's state changed.
func (s *schedule) recordSamples(set sampleSet, result sampleResult, now time.Time) (changed bool) {
	check, seen, end := result.check, result.seen, s.windowEnd()
	switch {
	case result.tooSlow:
		s.samples.off, s.window.sampled = true, false
	case check == nil:
		s.samples.passed = true
		s.samples.missed = s.samples.missed && s.policy.Sampling == Concurrent && !set.concurrent
	case seen.isMiss():
		// A miss under load is no reason to end the wait, whatever it would mean in a regular attempt.
		seen.Verdict, seen.Permanent, seen.Progress = Pending, false, false
		changed = check.timeline.add(seen, now.Sub(s.start))
		s.attempts++
		s.samples.missed, check.sampleMissed, s.window.extended = true, true, now
		s.window.relapse(now, now)
		s.hold.missed(check.Name, seen.State, now.Sub(s.start))
		if !set.concurrent && !now.Before(s.deadline) {
			s.window.start = time.Time{}
		}
		s.forgetWindowEnd()
	default:
		// Opening now would leave the next resource no quota, so another pass must show that there is some.
		s.window.throttled = true
		if seen.isThrottled() && now.Before(s.deadline) {
			check.passedAtEnd = false
			changed = s.record(check, seen, now)
		}
	}
	if s.windowEnd().After(later(end, now)) { // With no samples, it needs its whole length.
		s.forgetWindowEnd()
	}
	return changed
}
