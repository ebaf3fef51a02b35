package httpcall

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// maxInFlight is Terraform's own default parallelism.
	maxInFlight = 10
	// URLs that hang, or answer after slowReply, leave some places to the others.
	maxSlowInFlight = 8
	slowReply       = 5 * time.Second
)

var errCrowded = errors.New("the request waited for its turn at a host that has ten to answer")

// places bounds the requests in flight to one origin.
type places struct {
	all, forSlow *semaphore.Weighted
	// next is held by the one ordinary request that waits for a place, so that an urgent one is at worst second in line.
	next *semaphore.Weighted

	mu sync.Mutex
	// slow has the URLs whose last request was slow.
	slow map[string]bool
	// longest is the most time that a whole reply has taken.
	longest time.Duration
}

func newPlaces() *places {
	return &places{all: semaphore.NewWeighted(maxInFlight), forSlow: semaphore.NewWeighted(maxSlowInFlight),
		next: semaphore.NewWeighted(1), slow: map[string]bool{}}
}

// take waits for a place. It returns nil if the queue's time ends first.
func (p *places) take(queue context.Context, url string, urgent bool) (leave func()) {
	if urgent {
		return takeTurn(queue, p.all)
	}
	p.mu.Lock()
	slow := p.slow[url]
	p.mu.Unlock()
	leaveSlow := func() {}
	if slow {
		if leaveSlow = takeTurn(queue, p.forSlow); leaveSlow == nil {
			return nil
		}
	}
	if leaveNext := takeTurn(queue, p.next); leaveNext != nil {
		defer leaveNext()
		if leaveAll := takeTurn(queue, p.all); leaveAll != nil {
			return func() { leaveAll(); leaveSlow() }
		}
	}
	leaveSlow()
	return nil
}

// note learns how long a request took. It returns the request's error, but blames the queue for a timeout
// if the queue left less time than this origin has been seen to need.
func (p *places) note(url string, queued, took time.Duration, err error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	timedOut := isTimeout(err) && !errors.Is(err, context.Canceled)
	if timedOut || took >= slowReply {
		p.slow[url] = true
	} else {
		delete(p.slow, url)
	}
	if err == nil {
		p.longest = max(p.longest, took)
	}
	if timedOut && queued > took/20 && took < p.longest*5/4 {
		return errCrowded
	}
	return err
}
