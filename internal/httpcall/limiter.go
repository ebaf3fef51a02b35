package httpcall

import (
	"context"
	"errors"
	"net/url"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	maxConnections = 64
	// A slow request gives up its place, so that hung ones cannot starve the rest.
	slowRequestAfter = 500 * time.Millisecond
	// A decoded reply takes about ten times its size.
	maxLargeReplies = 3
)

var errQueued = errors.New("the request was queued behind other waits")

// Limiter bounds the memory of one provider's requests: of thousands of TLS handshakes that are due at once, and of large replies.
// It also paces the origins that throttle. A nil one never waits.
type Limiter struct {
	connections, largeReplies *semaphore.Weighted
	pacers                    sync.Map // by origin
}

// NewLimiter returns one with nothing in use.
func NewLimiter() *Limiter {
	return &Limiter{connections: semaphore.NewWeighted(maxConnections), largeReplies: semaphore.NewWeighted(maxLargeReplies)}
}

// pacerFor is nil without a limiter.
func (l *Limiter) pacerFor(target *url.URL) *pacer {
	if l == nil {
		return nil
	}
	origin := Origin(target)
	found, known := l.pacers.Load(origin)
	if !known {
		found, _ = l.pacers.LoadOrStore(origin, newPacer())
	}
	return found.(*pacer)
}

// admit waits for the request's turn to be sent. A nil pacer does not hold it.
func (l *Limiter) admit(ctx context.Context, origin *pacer) (release func(), err error) {
	throttling := func() bool { return origin != nil && ctx.Err() == nil && origin.interval(time.Now()) > 0 }
	if !throttling() {
		if release, err = l.connect(ctx); err != nil || !throttling() {
			return release, err
		}
		release() // It began to throttle while this request was queued.
	}
	attemptOf(ctx).paced.Store(true)
	if err := origin.wait(ctx); err != nil {
		return nil, err
	}
	return l.connect(ctx)
}

func (l *Limiter) connect(ctx context.Context) (release func(), err error) {
	if l == nil {
		return func() {}, nil
	}
	if err := acquire(ctx, l.connections); err != nil {
		return nil, err
	}
	leave := sync.OnceFunc(func() { l.connections.Release(1) })
	slow := time.AfterFunc(slowRequestAfter, leave)
	return func() { slow.Stop(); leave() }, nil
}

// admitLarge waits for the attempt's turn to read large replies, which lasts until the attempt ends.
func (l *Limiter) admitLarge(ctx context.Context) error {
	current := attemptOf(ctx)
	current.mu.Lock()
	defer current.mu.Unlock()
	if l == nil || current.holdsLarge {
		return nil
	}
	if err := acquire(ctx, l.largeReplies); err != nil {
		return err
	}
	current.holdsLarge = true
	context.AfterFunc(current.over, func() { l.largeReplies.Release(1) })
	return nil
}

// acquire blames the queue only if the attempt had time left when it joined.
func acquire(ctx context.Context, turns *semaphore.Weighted) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if turns.Acquire(ctx, 1) != nil {
		return errQueued
	}
	return nil
}
