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

func (s *schedule) windowPassed() bool {
	return s.window.running() && !s.some(func(t *tracker) bool {
		return !t.passedAtEnd && (s.policy.StableFor > 0 || t.lastPass.Before(s.window.heldUntil))
	})
}

// open says whether the gate opens now. If it is too soon for that, the window is stretched to the end of MinWait.
func (s *schedule) open(now time.Time) bool {
	if !s.windowPassed() {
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
	for _, check := range s.checks {
		check.closing, check.passedAtEnd = false, false
	}
}

// take marks the checks that are due as running and returns them, with the time at which the next is due, if any is.
func (s *schedule) take(now time.Time) (due []*tracker, next time.Time) {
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
	rerun := check.stale && !readMissing
	madeLastAttempt := !check.started.Before(s.deadline)
	if check.inFlight || (check.Writes && (readMissing || readStale)) || (madeLastAttempt && !rerun) {
		return at, false
	}

	switch {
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
	case s.window.heldUntil.IsZero() || check.ended.Before(s.window.fullEnd()):
		return s.policy.windowInterval()
	case check.Writes:
		return max(s.policy.MaxInterval, holdWritePace)
	}
	return s.policy.MaxInterval
}

// record takes in a finished attempt, and says whether the check's state changed.
func (s *schedule) record(check *tracker, seen Observation, now time.Time) (changed bool) {
	s.attempts++
	allHadPassed := !s.some(func(t *tracker) bool { return !t.passing })
	recovered := !check.passing && seen.Verdict == Ready
	check.inFlight, check.ended = false, now
	check.passing, check.stale = seen.Verdict == Ready, false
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
	if !check.passing {
		s.restAfterMiss(check, seen, now)
		if allHadPassed && (check.timeline.Failed || s.window.relapse(check.started, now)) {
			s.hold.missed(check.Name, seen.State, at)
		}
		s.window.start = time.Time{}
		s.forgetWindowEnd()
		return changed
	}

	check.lastPass = check.started
	if recovered {
		together := later(check.started, now.Add(-s.policy.MinInterval))
		for _, other := range s.checks {
			other.stale = other.passing && other.ended.Before(together)
		}
	}
	if s.window.running() {
		check.passedAtEnd = check.passedAtEnd || check.closing
	} else if !s.some(func(t *tracker) bool { return !t.confirmed() }) {
		s.window.start = now
	}
	return changed
}

// restAfterMiss moves the next attempt up to the end of the grace, and back for the server's Retry-After.
func (s *schedule) restAfterMiss(check *tracker, seen Observation, now time.Time) {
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
	report.Window, report.Relapses = s.window.length, s.window.relapses
	report.hold, report.WasReady, report.MissesAfterReady = s.hold, s.hold.wasReady, s.hold.misses
	if report.WasReady {
		report.ReadyAfter = s.hold.endedAt
	}
	report.CutShort = outcome == Opened && report.grew() &&
		s.some(func(t *tracker) bool { return t.lastPass.Before(s.window.fullEnd()) })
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
