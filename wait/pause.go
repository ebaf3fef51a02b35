package wait

import (
	"fmt"
	"time"
)

// maxPause bounds Retry-After, which a server may get wrong, or mean for an outage that ends sooner.
const maxPause = 5 * time.Minute

// pause is a server's Retry-After, and how long the check rested for it.
type pause struct{ asked, taken time.Duration }

// newPause leaves time to ask again. The backoff is its floor, so that halving does not spin near the deadline.
func newPause(asked, backoff, left time.Duration) pause {
	return pause{asked: asked, taken: max(backoff, min(asked, left/2, maxPause))}
}

func (p pause) cut() bool { return p.taken < p.asked }

// outweighs says whether the error should tell of this pause in place of the other.
func (p pause) outweighs(other pause) bool {
	return p.asked > other.asked || (p.asked == other.asked && p.cut() && !other.cut())
}

// note is empty for a pause that is short beside the wait, such as a service's usual polling interval.
func (p pause) note(checks string, policy Policy) string {
	if p.asked <= policy.MinInterval || p.asked < min(policy.Timeout/10, time.Minute) {
		return ""
	}
	note := fmt.Sprintf("In a reply to %s, the server asked for a pause of %s (Retry-After).", checks, Round(p.asked))
	if p.cut() {
		note += fmt.Sprintf(" It was cut to %s, to leave time for more attempts.", Round(p.taken))
	}
	return note
}

// rest backs off. It moves the next attempt up to the end of the grace, and back for the server's Retry-After.
func (s *schedule) rest(check *tracker, seen Observation, now time.Time) {
	timeline, left := &check.timeline, s.deadline.Sub(now)
	if timeline.Failed || left <= 0 {
		return
	}
	check.tries++
	next := now.Add(s.policy.backoff(check.tries))
	if seen.Verdict == Doubtful {
		graceEnd := s.start.Add(timeline.doubt.first().end())
		if !graceEnd.After(now) {
			graceEnd = s.minWaitEnd()
		}
		next = earlier(next, graceEnd)
	}
	rest := newPause(seen.RetryAfter, min(next.Sub(now), left), left)
	check.restsUntil = now.Add(rest.taken)
	check.next = check.restsUntil
	if rest.outweighs(timeline.pause) {
		timeline.pause = rest
	}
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
