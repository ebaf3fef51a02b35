//go:build bench

package bench_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// service is something to wait for. It always works from settlesAt on, and a release before that is early.
type service struct {
	// works answers one request, by the time since the wait began.
	works     func(at time.Duration) bool
	settlesAt time.Duration
	// serial fails each request that overlaps another, until it has settled. Its replies take a millisecond.
	serial bool

	born     time.Time
	mu       sync.Mutex
	requests int
	inFlight atomic.Int64
}

func (s *service) ask() bool {
	alone := true
	if s.serial && time.Since(s.born) < s.settlesAt {
		alone = s.inFlight.Add(1) == 1
		time.Sleep(time.Millisecond)
		s.inFlight.Add(-1)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests++
	return s.works(time.Since(s.born)) && alone
}

type scenario func(*rand.Rand) *service

func logUniform(r *rand.Rand, lowSeconds, highSeconds float64) time.Duration {
	return time.Duration(lowSeconds * math.Pow(highSeconds/lowSeconds, r.Float64()) * float64(time.Second))
}

// switching starts out failing, and changes between failing and working at each of the times.
func switching(times ...time.Duration) *service {
	return &service{settlesAt: slices.Max(times), works: func(at time.Duration) bool {
		changes, _ := slices.BinarySearch(times, at+1)
		return changes%2 == 1
	}}
}

// clean fails for 5 s to 900 s, and then works.
func clean(r *rand.Rand) *service { return switching(logUniform(r, 5, 900)) }

// outages starts as clean does. Then, one to three times, it works for 1 s to 60 s and fails for 2 s to 30 s.
func outages(r *rand.Rand) *service {
	times := []time.Duration{logUniform(r, 5, 900)}
	for range 1 + r.IntN(3) {
		fails := times[len(times)-1] + logUniform(r, 1, 60)
		times = append(times, fails, fails+logUniform(r, 2, 30))
	}
	return switching(times...)
}

// balanced sends each request to any of the backends, which are ready from the given times.
func balanced(r *rand.Rand, readyAt ...time.Duration) *service {
	balancer := rand.New(rand.NewPCG(r.Uint64(), 0)) // Its own source, so that a waiter's jitter does not move it.
	return &service{settlesAt: slices.Max(readyAt),
		works: func(at time.Duration) bool { return at >= readyAt[balancer.IntN(len(readyAt))] }}
}

// backends has 3 to 12, which turn ready at uniform times over a spread of 10 s to 300 s.
func backends(r *rand.Rand) *service {
	spread, readyAt := logUniform(r, 10, 300), make([]time.Duration, 3+r.IntN(10))
	for i := range readyAt {
		readyAt[i] = time.Duration(r.Float64() * float64(spread))
	}
	return balanced(r, readyAt...)
}

const never = time.Duration(math.MaxInt64)

// oneDeadIn has backends that work from the start, but for one that never does.
func oneDeadIn(count int) scenario {
	return func(r *rand.Rand) *service { return balanced(r, append(make([]time.Duration, count-1), never)...) }
}

// singleCallsFirst starts as clean does, and takes calls at once only 10 s to 300 s later.
func singleCallsFirst(r *rand.Rand) *service {
	s := clean(r)
	s.serial, s.settlesAt = true, s.settlesAt+logUniform(r, 10, 300)
	return s
}
