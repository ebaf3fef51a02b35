//go:build bench

// Package bench_test is the benchmark. It is a test package because only tests can have virtual time.
package bench_test

import (
	"math"
	"math/rand/v2"
	"time"
)

type condition int

const (
	starting condition = iota
	working
	// broken is a terminal state, such as Failed.
	broken
	// refusing is a 401 that will never clear.
	refusing
)

type period struct {
	until time.Duration
	is    condition
}

// service plays its periods, and is in its last condition from settlesAt on.
type service struct {
	periods   []period
	settlesAt time.Duration
	last      condition

	born     time.Time
	requests int
}

func (s *service) ask() condition {
	s.requests++
	for _, p := range s.periods {
		if time.Since(s.born) < p.until {
			return p.is
		}
	}
	return s.last
}

func (s *service) add(length time.Duration, is condition) {
	s.settlesAt += length
	s.periods = append(s.periods, period{s.settlesAt, is})
}

func logUniform(r *rand.Rand, low, high float64) time.Duration {
	return time.Duration(low * math.Pow(high/low, r.Float64()) * float64(time.Second))
}

type scenario func(*rand.Rand) *service

func settling(low, high float64, last condition) scenario {
	return func(r *rand.Rand) *service {
		s := &service{last: last}
		s.add(logUniform(r, low, high), starting)
		return s
	}
}

// flapping has one to three false dawns, each followed by an outage of 2 to 30 s.
func flapping(longestDawn float64) scenario {
	return func(r *rand.Rand) *service {
		s := settling(5, 900, working)(r)
		for range 1 + r.IntN(3) {
			s.add(logUniform(r, 1, longestDawn), working)
			s.add(logUniform(r, 2, 30), starting)
		}
		return s
	}
}

func wrongToken(*rand.Rand) *service { return &service{last: refusing} }
