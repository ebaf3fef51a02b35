package wait

import "time"

// sampledGrowth is how many times its length a window can become while extra samples stand in for the rest.
const sampledGrowth = 2

// window is the time for which all checks must keep passing.
type window struct {
	// base is the policy's StableFor, and grown is what relapses have made of it, up to longest.
	base, grown, longest time.Duration
	// sampled says that extra samples can be taken of whatever has relapsed.
	sampled bool

	// start is zero unless all checks are passing together now.
	start time.Time
	// extended is when an extra sample last missed. That asks for another whole length, but only as growth does.
	extended time.Time
	// throttled says that the service has limited requests since start.
	throttled bool
	// heldUntil is the end of MinWait, from when the gate would have opened without it.
	heldUntil time.Time

	relapses   int
	relapsedAt time.Time
}

func newWindow(policy Policy) window {
	return window{base: policy.StableFor, grown: policy.StableFor, longest: max(policy.StableFor, policy.MaxStableFor),
		sampled: policy.Sampling != NoSamples}
}

func (w *window) running() bool { return !w.start.IsZero() }

func (w *window) length() time.Duration {
	if w.sampled && !w.throttled {
		return min(w.grown, sampledGrowth*w.base)
	}
	return w.grown
}

func (w *window) baseEnd() time.Time { return w.start.Add(w.base) }

func (w *window) fullEnd() time.Time { return later(w.start, w.extended).Add(w.length()) }

// end gives up growth, but none of the base length, to meet the deadline.
func (w *window) end(deadline time.Time) time.Time {
	return later(w.heldUntil, later(w.baseEnd(), earlier(w.fullEnd(), deadline)))
}

// relapse takes in a miss that came when every check had passed, and says whether it is a new outage.
func (w *window) relapse(attemptStarted, now time.Time) bool {
	if w.relapses > 0 && !attemptStarted.After(w.relapsedAt) {
		return false // A slow attempt is reporting the outage that was counted already.
	}
	w.relapses, w.relapsedAt, w.grown = w.relapses+1, now, min(2*w.grown, w.longest)
	return true
}
