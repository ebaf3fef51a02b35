package wait

import "time"

// window is the time for which all checks must keep passing.
type window struct {
	// base is the policy's StableFor, and length is what relapses have made of it, up to longest.
	base, length, longest time.Duration
	// start is zero unless all checks are passing together now.
	start time.Time
	// heldUntil is the end of MinWait, from when the gate would have opened without it.
	heldUntil  time.Time
	relapses   int
	relapsedAt time.Time
}

func newWindow(policy Policy) window {
	return window{base: policy.StableFor, length: policy.StableFor, longest: max(policy.StableFor, policy.MaxStableFor)}
}

func (w *window) running() bool { return !w.start.IsZero() }

func (w *window) baseEnd() time.Time { return w.start.Add(w.base) }

func (w *window) fullEnd() time.Time { return w.start.Add(w.length) }

// end gives up growth, but none of the base length, to meet the deadline.
func (w *window) end(deadline time.Time) time.Time {
	return later(w.heldUntil, later(w.baseEnd(), earlier(w.fullEnd(), deadline)))
}

// relapse takes in a miss that came when every check had passed, and says whether it is a new outage.
func (w *window) relapse(attemptStarted, now time.Time) bool {
	if w.relapses > 0 && !attemptStarted.After(w.relapsedAt) {
		return false // A slow attempt is reporting the outage that was counted already.
	}
	w.relapses, w.relapsedAt, w.length = w.relapses+1, now, min(2*w.length, w.longest)
	return true
}
