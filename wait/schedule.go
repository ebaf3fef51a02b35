package wait

import (
	"container/heap"
	"slices"
	"time"
)

// A wait is in one of three phases.
//
//   - gathering: some check is not passing. It is asked with a backoff, while those that pass rest. When the last one passes,
//     any whose pass is older is stale, and is asked again. Writes wait until all reads pass.
//   - running: all checks have passed together. Each owes a number of passes, evenly spread: see demandOf.
//     Slow replies and throttling stretch the run. The wait is ready when no check owes a pass, or by isLongEnough.
//   - holding: it was ready before MinWait. Each check is asked slowly, and owes one pass at MinWait's end.
//
// A miss leads back to gathering. If all checks had passed it is a relapse, which makes the next run longer.
type phase int

const (
	gathering phase = iota
	running
	holding
)

type status int

const (
	missing status = iota
	stale
	passing
)

// A run that has never been broken is long enough with so many passes of each check, once it has lasted so long.
const (
	enoughPasses = 10
	enoughTime   = time.Minute
)

// tracker is what the schedule knows of one check.
type tracker struct {
	Check
	timeline Timeline
	host     *host
	// rank is its place among the host's checks, from 1, and slot is its place in the queue, or -1.
	rank, slot int

	status   status
	inFlight int
	// serial keeps its attempts from overlapping, since the server throttled or failed under that.
	serial bool
	// next is the earliest that its pace allows another attempt, and due is when the queue will start one.
	// restsUntil is the end of the pause after a miss or a throttled attempt.
	next, due, restsUntil time.Time
	started, passedAt     time.Time
	slowestPass           time.Duration
	// tries is for the backoff. misses counts those in a row, and epoch all of them.
	tries, misses, epoch, relapses int

	// These are of the current run.
	demand
	sent, passed int
}

func (t *tracker) owed() int { return t.passes - t.passed }

// attempt is one call of a probe.
type attempt struct {
	check   *tracker
	started time.Time
	// number counts its host's attempts, and epoch is the check's at its start.
	number, epoch int
	// joined says that another attempt of the check was in flight, and hurried that its host was asked within a second.
	joined, hurried bool
	// interim says that the check will owe more passes after it.
	interim bool
	seen    Observation
}

// schedule decides who runs when, and when the wait is over. It reads no clock.
type schedule struct {
	policy          Policy
	checks          []*tracker
	queue           queue
	start, deadline time.Time
	hold            hold

	phase              phase
	attempts, inFlight int
	// These count checks: all by status, the reading ones by status, and those that owe a pass.
	all, reads [passing + 1]int
	owing      int

	// runStart, paired and throttled are of the current run.
	runStart          time.Time
	paired, throttled bool
	// window is the length of the run, or of the next one.
	window        time.Duration
	relapses      int
	relapsedAt    time.Time
	longestBroken time.Duration
}

func newSchedule(policy Policy, checks []Check, now time.Time) *schedule {
	s := &schedule{policy: policy, window: policy.StableFor, start: now, deadline: now.Add(policy.limit())}
	hosts := map[string]*host{}
	for _, check := range checks {
		if hosts[check.Host] == nil {
			hosts[check.Host] = &host{}
		}
		t := &tracker{Check: check, timeline: Timeline{Check: check.Name, Target: check.Target}, host: hosts[check.Host], slot: -1, next: now}
		t.host.checks++
		if t.rank, t.Cheap = t.host.checks, t.Cheap && !t.Writes; t.Cheap {
			t.host.cheap++
		}
		s.count(t, 1)
		s.checks = append(s.checks, t)
	}
	s.requeue(s.checks...)
	return s
}

func (s *schedule) count(check *tracker, by int) {
	if s.all[check.status] += by; !check.Writes {
		s.reads[check.status] += by
	}
}

func (s *schedule) setStatus(check *tracker, to status) {
	s.count(check, -1)
	check.status = to
	s.count(check, 1)
}

func (s *schedule) readsPass() bool { return s.reads[missing]+s.reads[stale] == 0 }

func (s *schedule) every(test func(*tracker) bool) bool {
	return !slices.ContainsFunc(s.checks, func(t *tracker) bool { return !test(t) })
}

// cutoff is when the last attempts are stopped.
func (s *schedule) cutoff() time.Time { return s.deadline.Add(s.policy.overrun()) }

func (s *schedule) minWaitEnd() time.Time { return s.start.Add(s.policy.MinWait) }

// take starts the attempts that are due, and says when the next one is, if any is.
func (s *schedule) take(now time.Time) (due []attempt, next time.Time) {
	for len(s.queue) > 0 && now.Before(s.cutoff()) {
		check := s.queue[0]
		if check.due.After(now) {
			return due, check.due
		}
		isLast := s.phase != gathering && (check.owed() <= check.inFlight+1 || !now.Before(s.deadline))
		check.host.attempts++
		due = append(due, attempt{check: check, number: check.host.attempts, started: now, epoch: check.epoch, joined: check.inFlight > 0,
			hurried: now.Sub(check.host.lastAttempt) < time.Second,
			interim: s.policy.StableFor > 0 && (!isLast || (s.phase == holding && now.Before(s.minWaitEnd())))})
		s.inFlight, check.inFlight, check.sent = s.inFlight+1, check.inFlight+1, check.sent+1
		check.started, check.host.lastAttempt, check.next = now, now, now.Add(check.interval)
		if s.pairs(check) { // The two of a pair go at once, and share their pauses.
			check.next = now.Add(time.Duration(2*(1-check.sent%2)) * check.interval)
		}
		s.requeue(check)
	}
	return due, next
}

func (s *schedule) pairs(check *tracker) bool {
	return s.phase == running && s.paired && check.Cheap && !check.serial
}

func (s *schedule) requeue(checks ...*tracker) {
	for _, check := range checks {
		if check.slot >= 0 {
			heap.Remove(&s.queue, check.slot)
		}
		var runs bool
		if check.due, runs = s.dueAt(check); runs {
			heap.Push(&s.queue, check)
		}
	}
}

func (s *schedule) dueAt(check *tracker) (at time.Time, runs bool) {
	overlaps := s.phase == running && check.Cheap && !check.serial && check.inFlight < min(check.owed(), maxOverlap)
	madeLastAttempt := !check.started.Before(s.deadline) && check.status != stale
	if (check.inFlight > 0 && !overlaps) || madeLastAttempt || (check.Writes && !s.readsPass()) {
		return at, false
	}
	at = check.next
	switch {
	case s.phase == gathering && check.status == passing && (check.Writes || !s.readsPass()):
		at = s.deadline // Asking it again is of no use until the others pass too.
	case s.phase == running && check.owed() <= 0:
		at = later(at, check.started.Add(s.policy.MaxInterval))
	case s.phase == holding && check.owed() > 0:
		at = earlier(at, later(s.minWaitEnd(), check.restsUntil))
	}
	if at = earlier(at, s.deadline); check.Writes && !check.started.IsZero() {
		at = later(at, check.started.Add(writePace))
	}
	return at, at.Before(s.cutoff())
}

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
	lastRun := s.relapses > 0 && s.deadline.Sub(now) <= 2*s.policy.StableFor+s.policy.MaxInterval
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
	// A server that takes one call at a time refuses the first that overlaps, or lets it time out. That is no relapse.
	tookOneCall := !s.policy.Paired && s.relapses == 0 && done.joined && (check.passed <= 1 || done.seen.TimedOut)
	if s.all[missing] == 0 && !tookOneCall && (s.relapses == 0 || done.started.After(s.relapsedAt)) {
		s.hold.missed(check.Name, done.seen.State, now.Sub(s.start))
		if !check.timeline.Failed {
			s.relapses, s.relapsedAt, check.relapses, check.tries = s.relapses+1, now, check.relapses+1, 0
		}
		if s.phase == running && !check.Optional {
			s.longestBroken = max(s.longestBroken, done.started.Sub(s.runStart))
		}
		check.host.relapsed(check.passed)
	}
	if s.phase == running {
		check.serial = done.joined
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
	if check.Cheap && s.relapses > 0 {
		check.next = later(check.next, now.Add(s.policy.gentlePace()))
	}
}

// isOpen says whether the wait opens now. If it is ready too soon for that, it holds.
func (s *schedule) isOpen(now time.Time) bool {
	// The last attempts are brought forward to the deadline, and so can come before the window's end.
	if s.phase == gathering || now.Sub(s.runStart) < s.policy.StableFor || (s.owing > 0 && !s.isLongEnough(now)) {
		return false
	}
	s.hold.ready(now.Sub(s.start))
	if s.owing = 0; !now.Before(s.minWaitEnd()) {
		return true
	}
	s.phase, s.owing = holding, len(s.checks)
	for _, check := range s.checks {
		check.demand, check.passed = demand{1, s.policy.holdInterval(check.Writes)}, 0
		check.next = check.started.Add(check.interval)
	}
	s.requeue(s.checks...)
	return false
}

func (s *schedule) passedAtWindowEnd(check *tracker) bool {
	return !check.passedAt.Before(s.runStart.Add(s.policy.StableFor))
}

// isLongEnough bounds what slow replies and throttling can cost a service that has never relapsed.
func (s *schedule) isLongEnough(now time.Time) bool {
	return s.phase == running && s.relapses == 0 && now.Sub(s.runStart) >= max(enoughTime, s.policy.StableFor) &&
		s.every(func(t *tracker) bool { return t.passed >= min(enoughPasses, t.passes) && s.passedAtWindowEnd(t) })
}

// opensAtTimeout accepts an unfinished run that has outlasted the first window, and every run that broke.
func (s *schedule) opensAtTimeout(now time.Time) bool {
	return s.phase == holding || (s.phase == running && now.Sub(s.runStart) > s.longestBroken &&
		s.every(func(t *tracker) bool { return s.passedAtWindowEnd(t) && (!s.throttled || t.passed >= min(3, t.passes)) }))
}
