package wait

import "time"

// record takes in a finished attempt, and says whether the check's state changed.
func (s *schedule) record(done attempt, now time.Time) (changed bool) {
	check, seen := done.check, done.seen
	s.attempts, s.inFlight, check.inFlight = s.attempts+1, s.inFlight-1, check.inFlight-1
	defer s.requeue(check)
	overtaken := done.epoch != check.epoch // Another attempt of the check has missed since it began.
	cutOff := !now.Before(s.cutoff()) && now.Sub(done.started) < 2*check.slowestPass
	if seen.Verdict != Failed && (overtaken || (cutOff && seen.isMiss())) {
		return false
	}
	if seen.Verdict == Doubtful && s.phase == running && check.Cheap && done.hurried {
		seen.Grace = max(seen.Grace, 2*gentlePace) // Our own pace may be the cause, so it gets another try.
	}
	changed = s.noteInTimeline(check, seen, now)
	if seen.Costly && check.Cheap {
		check.Cheap, check.host.cheap = false, check.host.cheap-1
	}
	if seen.Throttled {
		check.serial, s.throttled = true, true
	}

	readsPassed, phase := s.readsPass(), s.phase
	switch {
	case seen.Verdict == Ready:
		s.recordPass(done, now)
	case seen.isThrottled():
		s.rest(check, seen, now)
	default:
		s.recordMiss(done, now)
	}
	if readsPassed != s.readsPass() || phase != s.phase {
		s.requeue(s.checks...)
	}
	return changed
}

func (s *schedule) recordPass(done attempt, now time.Time) {
	check := done.check
	recovered := check.status == missing
	check.passedAt, check.misses, check.slowestPass = now, 0, max(check.slowestPass, now.Sub(done.started))
	s.setStatus(check, passing)
	if s.phase != gathering {
		if !done.started.Before(s.runStart) && (s.phase == running || !done.started.Before(s.minWaitEnd())) {
			if check.passed++; check.owed() == 0 {
				s.owing--
			}
		}
		return
	}

	check.tries++
	check.next = now.Add(s.policy.backoff(check.tries))
	if recovered && s.reads[missing] == 0 && (!check.Writes || s.all[missing] == 0) {
		together := later(done.started, now.Add(-s.policy.MinInterval))
		for _, other := range s.checks {
			if other.status == passing && other.passedAt.Before(together) && !other.host.gentle {
				s.setStatus(other, stale)
				other.next = later(now, other.restsUntil)
			}
		}
		s.requeue(s.checks...)
	}
	if s.all[passing] == len(s.checks) {
		s.beginRun(now)
	}
}

func (s *schedule) beginRun(now time.Time) {
	// A server that fails only calls made at once gets a last run of single calls, which opens with a warning.
	lastRun := s.relapses > 0 && !s.passedPairs && s.deadline.Sub(now) <= 2*s.policy.StableFor+s.policy.MaxInterval
	s.phase, s.runStart, s.owing, s.paired = running, now, 0, s.policy.Paired && !lastRun
	for _, check := range s.checks {
		check.demand, check.sent, check.passed = s.policy.demandOf(check, s.relapses > 0), 0, 0
		if s.policy.Paired {
			check.serial = lastRun || s.throttled
		}
		first := check.interval
		if s.pairs(check) {
			first *= time.Duration(2 - check.passes%2)
			check.sent = check.passes % 2
		}
		if check.Cheap || check.host.gentle { // The checks of a host take turns.
			first = first * time.Duration(check.rank) / time.Duration(check.host.checks)
		}
		if check.next = now.Add(first); check.passes > 0 {
			s.owing++
		}
	}
	s.throttled = false
}

func (s *schedule) recordMiss(done attempt, now time.Time) {
	check, wasGentle := done.check, done.check.host.gentle
	if s.policy.StableFor == 0 {
		s.policy.StableFor = min(done.seen.Window, s.policy.Timeout/2)
		s.window = s.policy.StableFor
	}
	// A server that takes one call at a time refuses the first that overlaps, or lets it time out. At first, that is no relapse.
	tookOneCall := done.joined && (check.passed <= 1 || done.seen.TimedOut)
	excused := tookOneCall && !s.policy.Paired && s.relapses == 0
	if s.all[missing] == 0 && !excused && (s.relapses == 0 || done.started.After(s.relapsedAt)) {
		s.hold.missed(check.timeline.name(), done.seen.State, now.Sub(s.start))
		if !check.timeline.Failed {
			s.relapses, s.relapsedAt, check.relapses, check.tries = s.relapses+1, now, check.relapses+1, 0
		}
		if s.phase == running && !check.Optional {
			s.longestBroken, s.passedPairs = max(s.longestBroken, done.started.Sub(s.runStart)), s.passedPairs || check.passed > 2
		}
		check.host.relapsed(check.passed)
	}
	if s.phase == running {
		check.serial = tookOneCall
	}
	check.misses, check.epoch, check.passed = check.misses+1, check.epoch+1, 0
	check.host.missed(done.hurried || check.host.attempts > done.number, check.misses)
	if s.relapses > 0 && (s.relapsedAt.Equal(now) || wasGentle != check.host.gentle) {
		s.window = 0
		for _, other := range s.checks {
			next := s.policy.demandOf(other, true)
			s.window = max(s.window, (time.Duration(next.passes) * next.interval).Round(time.Millisecond))
		}
	}
	s.setStatus(check, missing)
	s.phase = gathering
	s.rest(check, done.seen, now)
	if s.relapses > 0 { // A limiter has refilled by then, so a miss now is not for our pace.
		check.next = later(check.next, now.Add(s.policy.gentlePace()))
	}
}
