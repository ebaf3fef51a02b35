//go:build bench

package bench_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// service is something to wait for. It always works from settlesAt on, and a release before that is early.
type service struct {
	// works answers one request, by the time since the wait began.
	works     func(at time.Duration) bool
	settlesAt time.Duration
	// serial fails each request that overlaps another, until it has settled.
	serial bool

	// A request is judged when it arrives, and answered after latency.
	latency            time.Duration
	born               time.Time
	mu                 sync.Mutex
	requests, inFlight int
}

func (s *service) ask() bool {
	s.mu.Lock()
	at, latency := time.Since(s.born), s.latency
	s.requests, s.inFlight = s.requests+1, s.inFlight+1
	passes := s.works(at)
	if s.serial && at < s.settlesAt {
		passes, latency = passes && s.inFlight == 1, max(latency, time.Millisecond)
	}
	s.mu.Unlock()
	time.Sleep(latency)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inFlight--
	return passes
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

// startTimes are those of 3 to 12 backends, which turn ready at uniform times over a spread of 10 s to 300 s.
func startTimes(r *rand.Rand) []time.Duration {
	spread, readyAt := logUniform(r, 10, 300), make([]time.Duration, 3+r.IntN(10))
	for i := range readyAt {
		readyAt[i] = time.Duration(r.Float64() * float64(spread))
	}
	return readyAt
}

func backends(r *rand.Rand) *service { return balanced(r, startTimes(r)...) }

// pinned has such backends, but keeps the caller on one of them for 1 s to 30 s at a time.
func pinned(r *rand.Rand) *service {
	readyAt, period, seed := startTimes(r), logUniform(r, 1, 30), r.Uint64()
	return &service{settlesAt: slices.Max(readyAt), works: func(at time.Duration) bool {
		return at >= readyAt[rand.New(rand.NewPCG(seed, uint64(at/period))).IntN(len(readyAt))]
	}}
}

func alreadyUp(*rand.Rand) *service { return switching(0) }

// limiter is healthy, and answers 503 above one request a second, after a burst of 2 to 20.
func limiter(r *rand.Rand) *service {
	bucket := rate.NewLimiter(1, 2+r.IntN(19))
	return &service{works: func(time.Duration) bool { return bucket.Allow() }}
}

// firewall is healthy, and bans for 30 s a caller who sends more than 20 requests in 10 s.
func firewall(*rand.Rand) *service {
	var seen []time.Duration
	var bannedUntil time.Duration
	return &service{works: func(at time.Duration) bool {
		if seen = append(seen, at); len(seen) > 20 && at-seen[len(seen)-21] < 10*time.Second && at >= bannedUntil {
			bannedUntil = at + 30*time.Second
		}
		return at >= bannedUntil
	}}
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
