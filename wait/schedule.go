package wait

import (
	"slices"
	"time"
)

// tracker is what the schedule knows of one check.
type tracker struct {
	Check
	timeline Timeline

	inFlight       bool
	started, ended time.Time // of the latest attempt
	passing        bool
	// stale marks a pass from before another check began to pass. It must be repeated to show that they pass together.
	stale bool
	// closing marks an attempt that began at the end of the current window, and passedAtEnd says that one such passed.
	closing, passedAtEnd bool
	// passes counts those since the window's start.
	passes int
	// throttled and sampleMissed are of the latest attempt or sample. Neither changes passing.
	throttled, sampleMissed bool
	// quickest is the least time that an attempt has taken, but for throttled ones, which may have been queued.
	quickest time.Duration
	// lastPass is when the latest attempt that passed began.
	lastPass time.Time
	// next is when the backoff lets it run again.
	next time.Time
}

func (t *tracker) confirmed() bool { return t.passing && !t.stale }

// schedule decides who runs when, and when the gate opens. It reads no clock.
type schedule struct {
	policy          Policy
	checks          []*tracker
	start, deadline time.Time
	window          window
	hold            hold
	samples         samples
	attempts        int
}

func newSchedule(policy Policy, checks []Check, now time.Time) *schedule {
	s := &schedule{policy: policy, start: now, deadline: now.Add(policy.limit()), window: newWindow(policy)}
	for _, check := range checks {
		s.checks = append(s.checks, &tracker{Check: check, timeline: Timeline{Check: check.Name, Target: check.Target}, next: now})
	}
	return s
}

func (s *schedule) some(test func(*tracker) bool) bool { return slices.ContainsFunc(s.checks, test) }

func (s *schedule) busy() bool { return s.some(func(t *tracker) bool { return t.inFlight }) }

func (s *schedule) windowEnd() time.Time { return s.window.end(s.deadline) }

// cutoff is when the last attempts are stopped.
func (s *schedule) cutoff() time.Time { return s.deadline.Add(s.policy.overrun()) }

// closes says whether an attempt that begins now is at the window's end.
func (s *schedule) closes(check *tracker, now time.Time) bool {
	if !s.window.running() || now.Before(s.window.baseEnd()) {
		return false
	}
	// A slow check could not finish an attempt begun at the deadline. Its last is the one that leaves too little time for another.
	took := check.ended.Sub(check.started)
	return !now.Before(s.windowEnd()) || now.Add(3*took).After(s.cutoff())
}

func (s *schedule) minWaitEnd() time.Time { return s.start.Add(s.policy.MinWait) }

func (s *schedule) windowPassed(now time.Time) bool {
	return s.window.running() && !s.some(func(t *tracker) bool {
		return !s.hasItsPasses(t, now) || (!t.passedAtEnd && (s.policy.StableFor > 0 || t.lastPass.Before(s.window.heldUntil)))
	})
}

// hasItsPasses says whether the check has passed as often as it would have in a window with no throttling.
func (s *schedule) hasItsPasses(check *tracker, now time.Time) bool {
	length, interval := s.window.length(), s.policy.windowInterval()
	if !now.Before(s.deadline) {
		length = s.window.base
	}
	if check.Writes {
		interval = max(interval, writePace)
	}
	return !s.window.throttled || check.passes >= int(length/(interval+check.quickest))
}

// open says whether the gate opens now. If it is too soon for that, the window is stretched to the end of MinWait.
func (s *schedule) open(now time.Time) bool {
	if !s.windowPassed(now) || s.needsSamples(now) {
		return false
	}
	s.hold.ready(now.Sub(s.start))
	if !now.Before(s.minWaitEnd()) || !s.window.heldUntil.IsZero() {
		return true
	}
	s.window.heldUntil = s.minWaitEnd()
	s.forgetWindowEnd()
	return false
}

func (s *schedule) forgetWindowEnd() {
	s.samples.passed = false
	for _, check := range s.checks {
		check.closing, check.passedAtEnd = false, false
	}
}

// take marks the checks that are due as running and returns them, with the time at which the next is due, if any is.
func (s *schedule) take(now time.Time) (due []*tracker, next time.Time) {
	if s.needsSamples(now) {
		return nil, next // They start when the attempts in flight have ended.
	}
	for _, check := range s.checks {
		at, runs := s.dueAt(check)
		switch {
		case !runs || !now.Before(s.cutoff()):
		case !at.After(now):
			check.closing = s.closes(check, now)
			check.inFlight, check.started = true, now
			due = append(due, check)
		case next.IsZero() || at.Before(next):
			next = at
		}
	}
	return due, next
}

func (s *schedule) dueAt(check *tracker) (at time.Time, runs bool) {
	readMissing := s.some(func(t *tracker) bool { return !t.Writes && !t.passing })
	readStale := s.some(func(t *tracker) bool { return !t.Writes && t.stale })
	rerun := check.stale && !readMissing && !check.throttled
	madeLastAttempt := !check.started.Before(s.deadline)
	if check.inFlight || (check.Writes && (readMissing || readStale)) || (madeLastAttempt && !rerun) {
		return at, false
	}

	switch {
	case check.throttled:
		at = check.next
	case rerun:
		at = check.ended
	case s.window.running():
		at = s.dueInWindow(check)
	case check.passing && (readMissing || check.Writes):
		at = s.deadline // Asking a passing check again is of no use until the others pass too.
	default:
		at = check.next
	}
	at = earlier(at, s.deadline)
	if check.Writes && !check.ended.IsZero() {
		at = later(at, check.ended.Add(writePace))
	}
	return at, at.Before(s.cutoff())
}

func (s *schedule) dueInWindow(check *tracker) time.Time {
	at := check.ended.Add(s.windowInterval(check))
	if check.passedAtEnd {
		return at
	}
	// Only an attempt at the window's end can open the gate. Skip a write that would delay it by being less than writePace before.
	if check.Writes && later(at, check.ended.Add(writePace)).Add(writePace).After(s.windowEnd()) {
		return s.windowEnd()
	}
	return earlier(at, s.windowEnd())
}

func (s *schedule) windowInterval(check *tracker) time.Duration {
	switch {
	case s.window.throttled && check.passedAtEnd && s.hasItsPasses(check, check.ended):
		return s.policy.MaxInterval // The others need the quota more.
	case s.window.heldUntil.IsZero() || check.ended.Before(s.window.fullEnd()):
		return s.policy.windowInterval()
	case check.Writes:
		return s.policy.beforeMaxWait(max(s.policy.MaxInterval, holdWritePace))
	}
	return s.policy.beforeMaxWait(s.policy.MaxInterval)
}

// record takes in a finished attempt, and says whether the check's state changed.
func (s *schedule) record(check *tracker, seen Observation, now time.Time) (changed bool) {
	s.attempts++
	if took := now.Sub(check.started); !seen.Throttled && (check.quickest == 0 || took < check.quickest) {
		check.quickest = took
	}
	check.inFlight, check.ended, check.throttled = false, now, seen.isThrottled()
	at := now.Sub(s.start)
	changed = check.timeline.add(seen, at)
	if at > s.policy.Timeout+s.policy.overrun() && s.policy.MinWait > s.policy.Timeout {
		s.hold.failed(s.policy.Timeout)
	}
	if check.timeline.outlastedGrace() && at < s.policy.MinWait {
		s.hold.failed(at)
		check.timeline.Failed = false
	}

	check.next = now.Add(s.policy.backoff(check.timeline.Attempts))
	switch {
	case seen.Verdict == Ready:
		s.recordPass(check, now)
	case seen.isThrottled():
		s.rest(check, seen, now)
	default:
		s.rest(check, seen, now)
		s.recordMiss(check, seen, now)
	}
	check.sampleMissed, s.window.throttled = false, s.window.running() && (s.window.throttled || seen.Throttled)
	return changed
}

func (s *schedule) recordPass(check *tracker, now time.Time) {
	recovered := !check.passing
	check.passing, check.stale, check.lastPass = true, false, check.started
	check.passes++
	if recovered {
		together := later(check.started, now.Add(-s.policy.MinInterval))
		for _, other := range s.checks {
			other.stale = other.passing && (other.throttled || other.ended.Before(together))
		}
	}
	if s.window.running() {
		check.passedAtEnd = check.passedAtEnd || check.closing
	} else if !s.some(func(t *tracker) bool { return !t.confirmed() }) {
		s.window.start = now
		for _, other := range s.checks {
			other.passes = 0
		}
	}
}

func (s *schedule) recordMiss(check *tracker, seen Observation, now time.Time) {
	if allHadPassed := !s.some(func(t *tracker) bool { return !t.passing }); allHadPassed {
		s.samples.flapped, s.window.sampled = true, s.window.sampled && s.hasSamples(check)
		if !check.sampleMissed && (check.timeline.Failed || s.window.relapse(check.started, now)) {
			s.hold.missed(check.Name, seen.State, now.Sub(s.start))
		}
	}
	check.passing, check.stale = false, false
	s.window.start = time.Time{}
	s.forgetWindowEnd()
}

// rest moves the next attempt up to the end of the grace, and back for the server's Retry-After.
func (s *schedule) rest(check *tracker, seen Observation, now time.Time) {
	timeline, left := &check.timeline, s.deadline.Sub(now)
	if timeline.Failed || left <= 0 {
		return
	}
	if seen.Verdict == Doubtful {
		graceEnd := s.start.Add(timeline.doubt.first().end())
		if !graceEnd.After(now) {
			graceEnd = s.minWaitEnd()
		}
		check.next = earlier(check.next, graceEnd)
	}
	rest := newPause(seen.RetryAfter, min(check.next.Sub(now), left), left)
	check.next = now.Add(rest.taken)
	if rest.outweighs(timeline.pause) {
		timeline.pause = rest
	}
}

func (s *schedule) report(outcome Outcome, now time.Time) Report {
	report := Report{Outcome: outcome, Policy: s.policy, Elapsed: now.Sub(s.start), Attempts: s.attempts}
	report.Window, report.Relapses = s.window.length(), s.window.relapses
	report.hold, report.WasReady, report.MissesAfterReady = s.hold, s.hold.wasReady, s.hold.misses
	if report.WasReady {
		report.ReadyAfter = s.hold.endedAt
	}
	report.CutShort = outcome == Opened && report.grew() && s.policy.MaxWait == 0 &&
		s.some(func(t *tracker) bool { return t.lastPass.Before(s.window.fullEnd()) })
	report.SerialOnly = outcome == Opened && s.policy.Sampling == Concurrent && s.samples.missed && !s.window.throttled &&
		!now.Before(s.deadline)
	report.throttled = s.window.throttled
	if s.window.running() {
		report.AllPassing, report.PassingFor = true, now.Sub(s.window.start)
	}
	for _, check := range s.checks {
		report.Timelines = append(report.Timelines, check.timeline)
	}
	return report
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
