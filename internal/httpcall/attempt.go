package httpcall

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// Attempt is what the requests of one attempt share.
type Attempt struct {
	// over ends when the attempt's replies have been judged.
	over context.Context
	end  func()
	// paced says that a request went to an origin that is throttling.
	paced atomic.Bool
	// large says that a reply was large.
	large atomic.Bool
	// throttleLast tells the pacer that the latest reply, though not a 429, was a refusal for too many requests.
	throttleLast atomic.Pointer[func()]

	// cleanup marks the stand-in for a request that is part of no attempt.
	cleanup bool

	// mu is held while it waits for its turn for large replies, and holdsLarge says that it has that turn.
	mu         sync.Mutex
	holdsLarge atomic.Bool
	// kept maps an origin to the function that leaves a place there, which no request is using.
	kept sync.Map
}

type attemptKey struct{}

// BeginAttempt lets a large reply count against the limiter until End, since judging it takes the most memory.
// Only the requests of an attempt are paced: a cleanup has no time for that.
func BeginAttempt(ctx context.Context) (context.Context, *Attempt) {
	attempt := &Attempt{}
	attempt.over, attempt.end = context.WithCancel(context.Background())
	return context.WithValue(ctx, attemptKey{}, attempt), attempt
}

// End must be called when the attempt's replies have been judged.
func (a *Attempt) End() { a.end() }

// Paced says that the attempt asked an origin that is throttling.
func (a *Attempt) Paced() bool { return a.paced.Load() }

// Large says that the attempt met a large reply, even one that it gave up on.
func (a *Attempt) Large() bool { return a.large.Load() }

// Throttled slows the origin of the attempt's last reply, for a service that throttles with a status of its own.
func (a *Attempt) Throttled() {
	if tell := a.throttleLast.Load(); tell != nil {
		(*tell)()
	}
}

func attemptOf(ctx context.Context) *Attempt {
	current, _ := ctx.Value(attemptKey{}).(*Attempt)
	return current
}

// takePlace waits for a place at the origin. It returns nil if the queue's time ends first.
func (a *Attempt) takePlace(queue context.Context, at *origin, url string, urgent bool) func() {
	var leave func()
	if a.cleanup {
		patience, cancel := context.WithTimeout(queue, cleanupPatience)
		defer cancel()
		if leave = at.places.take(patience, url, urgent); leave == nil {
			return func() {}
		}
		return leave
	}
	if kept, has := a.kept.LoadAndDelete(at); has {
		leave = kept.(func())
	} else if leave = at.places.take(queue, url, urgent); leave == nil {
		return nil
	} else {
		leave = sync.OnceFunc(leave)
	}
	return func() {
		// Replies that wait for this attempt's turn may fill every other place, so it keeps one for its next request.
		if a.holdsLarge.Load() {
			if _, hasOne := a.kept.LoadOrStore(at, leave); !hasOne {
				context.AfterFunc(a.over, leave)
				return
			}
		}
		leave()
	}
}

// noteReply tells the origin's pacer how a request went.
func (a *Attempt) noteReply(from *origin, reply Reply, sent time.Time) {
	if from == nil || reply.Err != nil {
		return
	}
	url := reply.URL.String()
	throttled := func() { from.pacer.noteThrottled(url, sent) }
	if reply.Status == http.StatusTooManyRequests {
		throttled()
		return
	}
	from.pacer.noteAccepted(url)
	a.throttleLast.Store(&throttled)
}

// Watcher is told of each request that was sent. Calls may overlap.
type Watcher func(request Request, reply Reply, latency time.Duration)

type watcherKey struct{}

// Watch returns a context whose requests are reported to the watcher.
func Watch(ctx context.Context, watcher Watcher) context.Context {
	return context.WithValue(ctx, watcherKey{}, watcher)
}
