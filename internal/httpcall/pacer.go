package httpcall

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// An origin is paced for this long after it last throttled.
	pacedFor = time.Minute
	// leastRate is in requests a second.
	leastRate = 1
	// The rate doubles this often while the origin's quota is not known.
	searchDoubling = 2 * time.Second
	// Once the quota is known, the rate starts at half of it, and climbs back to the full quota over this long.
	recovery = 30 * time.Second
)

var errPaced = errors.New("the request waited for its turn at a host that is throttling")

// pacer slows all the requests to one origin once it throttles. They then leave some of its quota to other clients.
type pacer struct {
	// turn is held by the request that is next, while it waits for its time.
	turn     *semaphore.Weighted
	lastSent time.Time

	mu sync.Mutex
	// recent has the times of the requests that were accepted in the last second, and accepted counts all.
	recent   []time.Time
	accepted int
	// refused maps each URL whose last reply was throttled to the value of accepted at that time.
	refused map[string]int
	// rate is the one that was set at throttledAt.
	throttledAt time.Time
	rate        float64
	searching   bool
}

func newPacer() *pacer { return &pacer{turn: semaphore.NewWeighted(1), refused: map[string]int{}} }

// interval is the least time between two requests, and zero if the origin is not throttling.
func (p *pacer) interval(now time.Time) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	since := now.Sub(p.throttledAt)
	if since >= pacedFor {
		return 0
	}
	doublings := math.Pow(float64(since)/float64(recovery), 2)
	if p.searching {
		doublings = float64(since) / float64(searchDoubling)
	}
	return max(time.Duration(float64(time.Second)/(p.rate*math.Exp2(doublings))), 1)
}

func (p *pacer) wait(queue context.Context) error {
	if p.turn.Acquire(queue, 1) != nil {
		return errPaced
	}
	defer p.turn.Release(1)
	if pause := time.Until(p.lastSent.Add(p.interval(time.Now()))); pause > 0 {
		select {
		case <-queue.Done():
			return errPaced
		case <-time.After(pause):
		}
	}
	p.lastSent = time.Now()
	return nil
}

func (p *pacer) dropOld(now time.Time) {
	fresh, _ := slices.BinarySearchFunc(p.recent, now.Add(-time.Second), time.Time.Compare)
	p.recent = p.recent[fresh:]
}

func (p *pacer) noteAccepted(url string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	p.dropOld(now)
	p.recent, p.accepted = append(p.recent, now), p.accepted+1
	delete(p.refused, url)
}

// noteThrottled halves the rate at which the origin was accepting requests.
func (p *pacer) noteThrottled(url string, sent time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	wasPaced := now.Sub(p.throttledAt) < pacedFor
	acceptedThen, refusedBefore := p.refused[url]
	p.refused[url] = p.accepted
	// A URL that is refused again while others are served has a limit of its own, and must not starve them.
	if (refusedBefore && acceptedThen < p.accepted) || (wasPaced && !sent.After(p.throttledAt)) {
		return
	}
	p.dropOld(now)
	p.throttledAt, p.rate = now, max(float64(len(p.recent))/2, leastRate)
	// The measured rate is unreliable at the first refusal, which may follow a burst, and when there were few requests.
	p.searching = !wasPaced || p.rate == leastRate
}
