package wait

import (
	"fmt"
	"time"
)

// holdWritePace is the time between two attempts of a check that writes, while only MinWait keeps the gate shut.
const holdWritePace = 30 * time.Second

// holdInterval is the pace while only MinWait keeps the gate shut. It watches until near MaxWait, which has no last attempt.
func (p Policy) holdInterval(writes bool) time.Duration {
	interval := p.MaxInterval
	if writes {
		interval = max(interval, holdWritePace)
	}
	if p.MaxWait > 0 {
		interval = min(interval, max(p.MaxWait/10, p.MinInterval))
	}
	return interval
}

// noteInTimeline keeps a timeout or a grace from ending the wait before MinWait, and notes that it would have.
func (s *schedule) noteInTimeline(check *tracker, seen Observation, now time.Time) (changed bool) {
	at := now.Sub(s.start)
	changed = check.timeline.add(seen, at)
	if at > s.policy.Timeout+s.policy.overrun() && s.policy.MinWait > s.policy.Timeout {
		s.hold.failed(s.policy.Timeout)
	}
	if check.timeline.outlastedGrace() && at < s.policy.MinWait {
		s.hold.failed(at)
		check.timeline.Failed = false
	}
	return changed
}

// hold compares a wait that has a MinWait with the same wait alone. Its times count from the start of the wait.
type hold struct {
	// At most one of these is set: the first that would have ended the wait alone.
	wasReady, hadFailed bool
	endedAt             time.Duration
	// misses counts the relapses after it was ready, and firstMiss describes the first.
	misses    int
	firstMiss string
}

func (h *hold) ready(at time.Duration) {
	if !h.wasReady && !h.hadFailed {
		h.wasReady, h.endedAt = true, at
	}
}

func (h *hold) failed(at time.Duration) {
	if !h.wasReady && !h.hadFailed {
		h.hadFailed, h.endedAt = true, at
	}
}

func (h *hold) missed(check, state string, at time.Duration) {
	if !h.wasReady {
		return
	}
	if h.misses++; h.misses == 1 {
		h.firstMiss = fmt.Sprintf("%s missed at %s (%s)", check, Round(at), state)
	}
}

// WithoutMinWait says how the wait would have gone with no MinWait. It is empty if that made no difference.
func (r Report) WithoutMinWait() string {
	switch h := r.hold; {
	case h.misses > 1:
		return fmt.Sprintf("With no minimum wait, the gate would have opened early: it was ready after %s, but %s, "+
			"and there were %d such misses in all.", Round(h.endedAt), h.firstMiss, h.misses)
	case h.misses == 1:
		return fmt.Sprintf("With no minimum wait, the gate would have opened early: it was ready after %s, but %s.",
			Round(h.endedAt), h.firstMiss)
	case h.wasReady && h.endedAt < r.Policy.MinWait:
		return fmt.Sprintf("It was ready after %s, and stayed so until the minimum wait of %s was over.", Round(h.endedAt),
			r.Policy.MinWait)
	case h.hadFailed && h.endedAt < r.Policy.MinWait:
		return fmt.Sprintf("With no minimum wait, the gate would have failed after %s.", Round(h.endedAt))
	}
	return ""
}

// holding is the progress line of a wait that only MinWait keeps going.
func (r Report) holding() string {
	return fmt.Sprintf("[%s] %s left of the minimum wait", Round(r.Elapsed), Round(r.Policy.MinWait-r.Elapsed))
}
