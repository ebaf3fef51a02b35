package httpcall

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	maxConnections = 64
	// A slow request stops counting as a connection, so that hung ones cannot starve other origins.
	slowRequestAfter = 500 * time.Millisecond
	// A decoded reply takes about ten times its size.
	maxLargeReplies = 3
	// After this a cleanup is sent without a place: one request too many is better than a resource left behind.
	cleanupPatience = 2 * time.Second
)

var errQueued = errors.New("the request was queued behind other waits")

// Limiter bounds the memory of one provider's requests: of thousands of TLS handshakes that are due at once, and of large replies.
// It also bounds the requests in flight to each origin, and paces those that throttle. A nil one never waits.
type Limiter struct {
	connections, largeReplies *semaphore.Weighted
	origins                   sync.Map
}

// origin is what the requests to one scheme, host and port share.
type origin struct {
	pacer  *pacer
	places *places
}

// NewLimiter returns one with nothing in use.
func NewLimiter() *Limiter {
	return &Limiter{connections: semaphore.NewWeighted(maxConnections), largeReplies: semaphore.NewWeighted(maxLargeReplies)}
}

// originOf is nil without a limiter.
func (l *Limiter) originOf(target *url.URL) *origin {
	if l == nil {
		return nil
	}
	name := Origin(target)
	found, known := l.origins.Load(name)
	if !known {
		found, _ = l.origins.LoadOrStore(name, &origin{newPacer(), newPlaces()})
	}
	return found.(*origin)
}

// admit waits for the request's turn to be sent: for a place at its origin, for that origin's pace, and for a connection.
func (l *Limiter) admit(ctx context.Context, to *origin, request Request) (release func(), err error) {
	if l == nil {
		return func() {}, nil
	}
	attempt, asker := attemptOf(ctx), askerOf(ctx)
	if asker.Err() != nil {
		return nil, asker.Err()
	}
	queue, cancel := halfOf(asker)
	defer cancel()
	urgent := attempt.cleanup || request.Writes
	throttling := func() bool { return !urgent && to.pacer.interval(time.Now()) > 0 }

	leave := attempt.takePlace(queue, to, request.URL.String(), urgent)
	if attempt.cleanup {
		queue = asker // It has no later attempt to leave the work to.
	}
	if leave == nil {
		if throttling() {
			return nil, errPaced
		}
		return nil, errCrowded
	}
	if throttling() {
		attempt.paced.Store(true)
		err = to.pacer.wait(queue)
	}
	if err == nil {
		if disconnect := takeTurn(queue, l.connections); disconnect != nil {
			disconnect = sync.OnceFunc(disconnect)
			slow := time.AfterFunc(slowRequestAfter, disconnect)
			return func() { slow.Stop(); disconnect(); leave() }, nil
		}
	}
	leave()
	return nil, cmp.Or(err, errQueued)
}

// admitLarge waits for the attempt's turn to read large replies, which lasts until the attempt ends.
func (l *Limiter) admitLarge(ctx context.Context) error {
	current := attemptOf(ctx)
	current.mu.Lock()
	defer current.mu.Unlock()
	if l == nil || current.holdsLarge.Load() {
		return nil
	}
	if ctx.Err() != nil { // The queue is not to blame.
		return ctx.Err()
	}
	queue, cancel := halfOf(ctx)
	defer cancel()
	leave := takeTurn(queue, l.largeReplies)
	if leave == nil {
		return errQueued
	}
	current.holdsLarge.Store(true)
	context.AfterFunc(current.over, leave)
	return nil
}

// halfOf is the time that a request may spend in a queue, which leaves the other half for the reply.
func halfOf(ctx context.Context) (context.Context, context.CancelFunc) {
	if deadline, set := ctx.Deadline(); set {
		return context.WithTimeout(ctx, time.Until(deadline)/2)
	}
	return context.WithCancel(ctx)
}

// takeTurn returns nil if the queue's time ends first.
func takeTurn(queue context.Context, turns *semaphore.Weighted) (leave func()) {
	if turns.Acquire(queue, 1) != nil {
		return nil
	}
	return func() { turns.Release(1) }
}
