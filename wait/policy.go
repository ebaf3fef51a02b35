package wait

import (
	"cmp"
	"math/rand/v2"
	"time"
)

// Policy is the timing of one wait. A Timeout, interval or AttemptTimeout that is zero takes its default.
type Policy struct {
	// Timeout defaults to 20 minutes.
	Timeout time.Duration
	// MinWait is the least time that a wait takes, unless it is canceled. Neither Timeout nor a grace ends it sooner.
	// Checks that have passed go on at MaxInterval, and must still pass at its end.
	MinWait time.Duration
	// MaxWait, if set, stops the wait at that time, with no last attempt. Until then the wait goes as it would without it.
	// It counts as open if it had been ready, and all checks are passing.
	MaxWait time.Duration
	// StableFor is the window: how long all checks must keep passing, until a relapse makes it longer.
	// A relapse is a miss when every check had passed. With no window, one pass of each check is enough,
	// unless a miss asks for one: see Observation.Window.
	StableFor time.Duration
	// Paired sends the attempts of a Cheap check two at a time, for a service that may fail only calls made at once.
	Paired bool
	// The pause between attempts grows from MinInterval to MaxInterval, by default from 500 ms to 5 s.
	MinInterval, MaxInterval time.Duration
	// AttemptTimeout defaults to 30 seconds.
	AttemptTimeout time.Duration
	// Random returns a number in [0, 1) for jitter. Nil means an unseeded source.
	Random func() float64
}

// Each pause is this much longer than the last, so that a short wait ends promptly and a long one asks less often.
const backoffStep = 100 * time.Millisecond

// DefaultPolicy polls at the default intervals.
func DefaultPolicy(timeout, stableFor time.Duration) Policy {
	return Policy{Timeout: timeout, StableFor: stableFor}.withDefaults()
}

func (p Policy) withDefaults() Policy {
	p.Timeout = cmp.Or(p.Timeout, 20*time.Minute)
	p.MaxInterval = cmp.Or(p.MaxInterval, max(5*time.Second, p.MinInterval))
	p.MinInterval = cmp.Or(p.MinInterval, min(500*time.Millisecond, p.MaxInterval))
	p.AttemptTimeout = cmp.Or(p.AttemptTimeout, 30*time.Second)
	return p
}

// limit is how long the wait may take.
func (p Policy) limit() time.Duration { return max(p.Timeout, p.MinWait) }

// backoff is the pause after the given attempt, counted from 1.
func (p Policy) backoff(attempt int) time.Duration {
	random := p.Random
	if random == nil {
		random = rand.Float64
	}
	pause := min(p.MinInterval+time.Duration(attempt-1)*backoffStep, p.MaxInterval)
	return pause - time.Duration(random()*float64(pause)/10)
}

// windowInterval is the pace of a check that is not cheap. It stays the same when the window grows.
func (p Policy) windowInterval() time.Duration {
	return min(max(p.StableFor/10, p.MinInterval), p.MaxInterval)
}

// overrun is how long past the deadline the last attempts may take.
func (p Policy) overrun() time.Duration {
	return min(max(p.Timeout/10, time.Second), 5*time.Second)
}
