package probe

import (
	"context"
	"sync"
	"time"
)

// attempt is what the requests of one attempt share.
type attempt struct {
	// over ends when the attempt's replies have been judged.
	over context.Context

	mu sync.Mutex
	// holdsLarge says that it has its turn for large replies.
	holdsLarge bool
}

type attemptKey struct{}

// BeginAttempt lets a large reply count against the limiter until end is called, since judging it takes the most memory.
func BeginAttempt(ctx context.Context) (_ context.Context, end func()) {
	over, end := context.WithCancel(context.Background())
	return context.WithValue(ctx, attemptKey{}, &attempt{over: over}), end
}

func attemptOf(ctx context.Context) *attempt {
	current, _ := ctx.Value(attemptKey{}).(*attempt)
	return current
}

// Watcher is told of each request that was sent. Calls may overlap.
type Watcher func(request Request, reply Reply, latency time.Duration)

type watcherKey struct{}

// Watch returns a context whose requests are reported to the watcher.
func Watch(ctx context.Context, watcher Watcher) context.Context {
	return context.WithValue(ctx, watcherKey{}, watcher)
}
