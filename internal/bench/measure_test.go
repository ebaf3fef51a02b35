//go:build bench

package bench_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

const services = 2000

// score is one waiter's result in one scenario. Virtual time and fixed seeds give the same on every machine.
type score struct {
	// lag is the mean seconds from the service settling to the release, over the releases that were not early.
	lag, p99Lag float64
	requests    float64
	// early is a percentage of all the waits.
	early float64
}

func measure(t *testing.T, play scenario, w waiter) (result score) {
	var lags []float64
	var totalLag float64
	var requests, early int
	synctest.Test(t, func(t *testing.T) {
		for seed := range uint64(services) {
			r := rand.New(rand.NewPCG(seed, 1))
			s := play(r)
			s.born = time.Now()
			released := w.wait(s, r)
			lag := time.Since(s.born) - s.settlesAt
			requests += s.requests
			switch {
			case released && lag < 0:
				early++
			case released:
				lags, totalLag = append(lags, lag.Seconds()), totalLag+lag.Seconds()
			case s.settlesAt != never:
				t.Fatalf("%s gave up on service %d", w.name, seed)
			}
		}
	})
	if slices.Sort(lags); len(lags) > 0 {
		result.lag, result.p99Lag = totalLag/float64(len(lags)), lags[len(lags)*99/100]
	}
	result.requests, result.early = float64(requests)/services, 100*float64(early)/services
	return result
}

// profile is one configuration's scores, so that its safety is never shown apart from its cost.
type profile struct {
	name                     string
	clean, backends, outages score
	// These are opened, where they should not be.
	oneInFour, oneInTen, singleCalls float64
}

func profileOf(t *testing.T, w waiter) profile {
	return profile{w.name, measure(t, clean, w), measure(t, backends, w), measure(t, outages, w),
		measure(t, oneDeadIn(4), w).early, measure(t, oneDeadIn(10), w).early, measure(t, singleCallsFirst, w).early}
}

func (r *report) compare(title string, waiters ...waiter) (profiles []profile) {
	rows := []string{"\tClean\t\tBackends\t\t\tOutages\t\t1 in 4\t1 in 10\tSingle calls",
		"\tlag\trequests\tearly\tlag\trequests\tearly\tlag\topens\topens\tearly"}
	for _, w := range waiters {
		p := profileOf(r.t, w)
		profiles = append(profiles, p)
		rows = append(rows, fmt.Sprintf("%s\t%.1f s\t%.1f\t%.2f%%\t%.1f s\t%.1f\t%.1f%%\t%.1f s\t%.1f%%\t%.1f%%\t%.1f%%", p.name,
			p.clean.lag, p.clean.requests, p.backends.early, p.backends.lag, p.backends.requests, p.outages.early, p.outages.lag,
			p.oneInFour, p.oneInTen, p.singleCalls))
	}
	r.table(title, rows...)
	return profiles
}
