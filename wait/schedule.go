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
	window     time.Duration
	relapses   int
	relapsedAt time.Time
	// longestBroken and passedPairs are of the runs that broke: the second says that one got past its first pair.
	longestBroken time.Duration
	passedPairs   bool
}

func newSchedule(policy Policy, checks []Check, now time.Time) *schedule {
	s := &schedule{policy: policy, window: policy.StableFor, start: now, deadline: now.Add(policy.limit())}
	hosts := map[string]*host{}
	for _, check := range checks {
		if hosts[check.Host] == nil {
			hosts[check.Host] = &host{}
		}
		t := &tracker{Check: check, timeline: Timeline{Check: check.Name, Label: check.Label, Target: check.Target}, host: hosts[check.Host], slot: -1, next: now}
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
