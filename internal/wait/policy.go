package wait

import (
	"math/rand/v2"
	"time"
)

// Policy is the timing of one wait.
type Policy struct {
	Timeout time.Duration
	// StableFor is the window: how long all checks must keep passing.
	StableFor time.Duration
	// Grows lets each relapse double the window, up to MaxGrowth times StableFor. A relapse is a miss when every check had passed.
	Grows          bool
	MinInterval    time.Duration
	MaxInterval    time.Duration
	AttemptTimeout time.Duration
	// Random returns a number in [0, 1) for jitter. Nil means an unseeded source.
	Random func() float64
}

// Each pause is this much longer than the last, so that a short wait ends promptly and a long one asks less often.
const backoffStep = 100 * time.Millisecond

// DefaultPolicy polls at the default intervals.
func DefaultPolicy(timeout, stableFor time.Duration) Policy {
	return Policy{
		Timeout:        timeout,
		StableFor:      stableFor,
		MinInterval:    500 * time.Millisecond,
		MaxInterval:    5 * time.Second,
		AttemptTimeout: 30 * time.Second,
	}
}

// backoff is the pause after the given attempt, counted from 1.
func (p Policy) backoff(attempt int) time.Duration {
	random := p.Random
	if random == nil {
		random = rand.Float64
	}
	pause := min(p.MinInterval+time.Duration(attempt-1)*backoffStep, p.MaxInterval)
	return pause - time.Duration(random()*float64(pause)/10)
}

// windowInterval stays the same when the window grows, so that a longer window takes more samples.
func (p Policy) windowInterval() time.Duration {
	return min(max(p.StableFor/10, p.MinInterval), p.MaxInterval)
}

// overrun is how long past the deadline the last attempts may take.
func (p Policy) overrun() time.Duration {
	return min(max(p.Timeout/10, time.Second), 5*time.Second)
}
