//go:build bench

package bench_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

const services = 1000

// replyTimes are those at which every scenario is played, and usualReply is that of the headline figures.
var replyTimes = []time.Duration{0, 50 * time.Millisecond, usualReply, 2 * time.Second}

const usualReply = 200 * time.Millisecond

// score is one waiter's result in one scenario, in virtual time and with fixed seeds.
type score struct {
	// lag is the mean seconds from the service settling to the release, over the releases that were not early.
	// worstLag is infinite if the waiter gave up on a service that had settled.
	lag, p99Lag, worstLag float64
	requests              float64
	// early is a percentage of all the waits.
	early float64
}

func measure(t *testing.T, play scenario, count int, latency time.Duration, w waiter) (result score) {
	var lags []float64
	var totalLag float64
	var requests, early int
	synctest.Test(t, func(*testing.T) {
		for seed := range uint64(count) {
			r := rand.New(rand.NewPCG(seed, 1))
			s := play(r)
			s.born, s.latency = time.Now(), latency
			released := w.wait(s, r)
			lag := time.Since(s.born) - s.settlesAt
			time.Sleep(latency) // A peer that gives up leaves its last request behind.
			requests += s.requests
			switch {
			case released && lag < 0:
				early++
			case released:
				lags, totalLag, result.worstLag = append(lags, lag.Seconds()), totalLag+lag.Seconds(), max(result.worstLag, lag.Seconds())
			case s.settlesAt != never:
				result.worstLag = math.Inf(1)
			}
		}
	})
	if slices.Sort(lags); len(lags) > 0 {
		result.lag, result.p99Lag = totalLag/float64(len(lags)), lags[len(lags)*99/100]
	}
	result.requests, result.early = float64(requests)/float64(count), 100*float64(early)/float64(count)
	return result
}

// profile is one configuration's scores, so that its safety is never shown apart from its cost.
type profile struct {
	name                                                    string
	up, clean, backends, pinned, outages, limiter, firewall score
	// These are opened, where they should not be.
	oneInTen, singleCalls float64
}

func profileOf(t *testing.T, latency time.Duration, w waiter) profile {
	play := func(s scenario, count int) score { return measure(t, s, count, latency, w) }
	return profile{w.name, play(alreadyUp, 1), play(clean, services), play(backends, services), play(pinned, services),
		play(outages, services), play(limiter, 50), play(firewall, 10),
		play(oneDeadIn(10), services).early, play(singleCallsFirst, 200).early}
}

func opensAfter(s score) string {
	if math.IsInf(s.worstLag, 1) {
		return "never"
	}
	return fmt.Sprintf("%.0f s", s.worstLag)
}

func (r *report) compare(title string, latency time.Duration, waiters ...waiter) (profiles []profile) {
	rows := []string{"	Up	Clean		Backends		Pinned	Outages		1 in 10	Single calls	Limiter	Firewall",
		"	lag	lag	requests	early	lag	early	early	lag	opens	early	worst	worst"}
	for _, w := range waiters {
		p := profileOf(r.t, latency, w)
		profiles = append(profiles, p)
		rows = append(rows, fmt.Sprintf("%s	%.1f s	%.1f s	%.0f	%.1f%%	%.1f s	%.0f%%	%.0f%%	%.0f s	%.1f%%	%.0f%%	%s	%s", p.name,
			p.up.lag, p.clean.lag, p.clean.requests, p.backends.early, p.backends.lag, p.pinned.early, p.outages.early, p.outages.lag,
			p.oneInTen, p.singleCalls, opensAfter(p.limiter), opensAfter(p.firewall)))
	}
	r.table(fmt.Sprintf("%s, with replies of %s", title, latency), rows...)
	return profiles
}
