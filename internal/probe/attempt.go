package probe

import (
	"context"
	"slices"
	"strings"
	"sync"

	"terraform-provider-readiness/internal/wait"
)

// attempt keeps the lease of its latest reply, so that a large one counts against the limiter until it has been judged.
type attempt struct {
	// passing says that the check passed its last attempt.
	passing bool

	mu    sync.Mutex
	lease *lease
	ended bool
}

type attemptKey struct{}

func beginAttempt(ctx context.Context, passing bool) (_ context.Context, end func()) {
	current := &attempt{passing: passing}
	return context.WithValue(ctx, attemptKey{}, current), func() {
		current.mu.Lock()
		defer current.mu.Unlock()
		current.lease.release()
		current.ended = true
	}
}

func isPassing(ctx context.Context) bool {
	current, inAttempt := ctx.Value(attemptKey{}).(*attempt)
	return inAttempt && current.passing
}

// keepLease releases the attempt's last lease. It also releases this one if there is no attempt to keep it.
func keepLease(ctx context.Context, next *lease) {
	current, inAttempt := ctx.Value(attemptKey{}).(*attempt)
	if !inAttempt {
		next.release()
		return
	}
	current.mu.Lock()
	defer current.mu.Unlock()
	current.lease.release()
	if current.lease = next; current.ended { // An abandoned sign-in can outlive its attempt.
		next.release()
	}
}

// DoneWithReply lets other large replies be decoded. A probe with several requests calls it before it waits for anything.
func DoneWithReply(ctx context.Context) { keepLease(ctx, nil) }

// WithoutBody returns an observation that is fit to keep. Its texts may be a large body, or be cut from one and keep it alive.
func WithoutBody(seen wait.Observation) wait.Observation {
	// Redaction reads no further than this.
	clip := func(text string) string { return strings.Clone(text[:min(len(text), 2*maxScanBytes)]) }
	seen.State, seen.Detail, seen.Hint, seen.Evidence.Text = clip(seen.State), clip(seen.Detail), clip(seen.Hint), clip(seen.Evidence.Text)
	seen.Items = slices.Clone(seen.Items)
	for i, item := range seen.Items {
		seen.Items[i] = clip(item)
	}
	return seen
}
