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

	mu sync.Mutex
	// holdsLarge says that it has its turn for large replies.
	holdsLarge bool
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

// noteReply tells the origin's pacer how a request went.
func (a *Attempt) noteReply(origin *pacer, reply Reply, sent time.Time) {
	a.throttleLast.Store(nil)
	if origin == nil || reply.Err != nil {
		return
	}
	url := reply.URL.String()
	throttled := func() { origin.noteThrottled(url, sent) }
	if reply.Status == http.StatusTooManyRequests {
		throttled()
		return
	}
	origin.noteAccepted(url)
	a.throttleLast.Store(&throttled)
}

// Watcher is told of each request that was sent. Calls may overlap.
type Watcher func(request Request, reply Reply, latency time.Duration)

type watcherKey struct{}

// Watch returns a context whose requests are reported to the watcher.
func Watch(ctx context.Context, watcher Watcher) context.Context {
	return context.WithValue(ctx, watcherKey{}, watcher)
}
