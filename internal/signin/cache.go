package signin

import (
	"context"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/wait"
)

const (
	// A new token seldom cures a second refusal, and token endpoints throttle.
	refusedRenewalEvery   = 30 * time.Second
	forbiddenRenewalEvery = time.Minute
	// A token with less time left than this could expire on its way.
	expiryMargin = 30 * time.Second
)

// Token is what a sign-in gives.
type Token struct {
	// Value is what Forget and Refresh know the token by.
	Value string
	// Header is for a sign-in that gives whole headers. Callers share it, and must not change it.
	Header http.Header
	// Expires is zero if it is not known. Such a token is fetched for each use, which suits an SDK with its own cache.
	Expires time.Time
}

// Fetch signs in. With replace, the last token is old or was refused, so a cache further down must not give it again.
type Fetch func(ctx context.Context, scope string, replace bool) (Token, *wait.Observation)

// Backoff says how long all callers share a failed sign-in. Each pause doubles, from the first to the longest.
type Backoff struct {
	// Free is how many failures in a row are retried at once, so that a passing fault costs no time.
	Free           int
	First, Longest time.Duration
	// These are the least Retry-After of a throttled sign-in.
	FirstThrottled, LongestThrottled time.Duration
	// MaxRetryAfter, if set, bounds the pause that a server can ask for.
	MaxRetryAfter time.Duration
}

// Cache shares tokens and failed sign-ins among all waits, and runs one sign-in at a time.
type Cache struct {
	step     string
	backoff  Backoff
	fetch    Fetch
	fetching *semaphore.Weighted

	mu      sync.Mutex
	entries map[string]*entry // by scope
	// throttled is the last failure, and throttledUntil the end of its Retry-After, which holds for every scope.
	throttled      *wait.Observation
	throttledUntil time.Time
}

// NewCache makes no request. The step names the sign-in in the report of a wait that timed out behind another's.
func NewCache(step string, backoff Backoff, fetch Fetch) *Cache {
	return &Cache{step: step, backoff: backoff, fetch: fetch, fetching: semaphore.NewWeighted(1),
		entries: map[string]*entry{}}
}

// entry is what the sign-ins for one scope have given so far.
type entry struct {
	token    Token
	obtained time.Time
	refused  bool
	// renewAt is when to replace the token, or zero for never. replacedRefused is when a refused token was last replaced.
	renewAt, replacedRefused time.Time

	// failure is that of the last sign-in, if it failed. It is shared until retryAt.
	failure             *wait.Observation
	retryAt             time.Time
	failures, throttles int
}

func (e *entry) isDue() bool { return !e.renewAt.IsZero() && !time.Now().Before(e.renewAt) }

// isCurrent says that the entry can be used without a sign-in.
func (e *entry) isCurrent() bool {
	if e.failure != nil {
		return time.Now().Before(e.retryAt)
	}
	return !e.token.Expires.IsZero() && !e.isDue()
}

// result prefers a token that still works to the failure of its renewal.
func (e *entry) result() (Token, *wait.Observation) {
	if e.failure == nil || (!e.refused && time.Until(e.token.Expires) > expiryMargin) {
		return e.token, nil
	}
	failure := *e.failure
	failure.RetryAfter = max(0, min(failure.RetryAfter, time.Until(e.retryAt)))
	return Token{}, &failure
}

func (e *entry) renewBy(due time.Time) {
	if e.renewAt.IsZero() || due.Before(e.renewAt) {
		e.renewAt = due
	}
}

// Token returns a token for the scope, or what stood in the way.
func (c *Cache) Token(ctx context.Context, scope string) (Token, *wait.Observation) {
	if known := c.snapshot(scope); known.isCurrent() {
		return known.result()
	}
	if err := c.fetching.Acquire(ctx, 1); err != nil {
		return Token{}, new(httpcall.Unreachable(err).Preliminary(c.step))
	}
	defer c.fetching.Release(1)
	known := c.snapshot(scope)
	if known.isCurrent() {
		return known.result()
	}

	replace := known.isDue()
	token, failure := c.fetch(ctx, scope, replace)
	if failure != nil && ctx.Err() != nil {
		return Token{}, failure // One wait's timeout says nothing about another's.
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[scope]
	if failure != nil {
		c.recordFailure(e, *failure)
	} else {
		e.recordToken(token, replace)
	}
	return e.result()
}

func (c *Cache) snapshot(scope string) entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries[scope] == nil {
		c.entries[scope] = &entry{}
	}
	e := *c.entries[scope]
	if !e.isCurrent() && time.Now().Before(c.throttledUntil) {
		e.failure, e.retryAt = c.throttled, c.throttledUntil
	}
	return e
}

func (e *entry) recordToken(token Token, replaced bool) {
	if !replaced && token.Value == e.token.Value { // It came from a cache further down, so a renewal is still owed.
		e.failure, e.failures, e.throttles = nil, 0, 0
		return
	}
	if e.refused {
		e.replacedRefused = time.Now()
	}
	*e = entry{token: token, obtained: time.Now(), replacedRefused: e.replacedRefused}
	if !token.Expires.IsZero() {
		e.renewAt = RenewalTime(token.Expires)
	}
}

func (c *Cache) recordFailure(e *entry, failure wait.Observation) {
	doubled := func(first, longest time.Duration, times int) time.Duration {
		return min(first<<min(times, 10), longest)
	}
	b := c.backoff
	var pause time.Duration
	if e.failures++; e.failures > b.Free {
		pause = doubled(b.First, b.Longest, e.failures-b.Free-1)
	}
	if failure.RetryAfter > 0 || failure.Evidence.Status == http.StatusTooManyRequests {
		failure.RetryAfter = max(failure.RetryAfter, doubled(b.FirstThrottled, b.LongestThrottled, e.throttles))
		e.throttles++
	}
	if b.MaxRetryAfter > 0 {
		failure.RetryAfter = min(failure.RetryAfter, b.MaxRetryAfter)
	}
	e.failure, e.retryAt = &failure, time.Now().Add(max(pause, failure.RetryAfter))
	c.throttled, c.throttledUntil = &failure, time.Now().Add(failure.RetryAfter)
}

// Forget has a refused token replaced: at once the first time, and then at most every 30 seconds.
func (c *Cache) Forget(value string) {
	c.withToken(value, func(e *entry) {
		e.refused = true
		e.renewBy(e.replacedRefused.Add(refusedRenewalEvery))
	})
}

// Refresh has a token replaced once it is a minute old, since a new role may show only in a new token.
func (c *Cache) Refresh(value string) {
	c.withToken(value, func(e *entry) { e.renewBy(e.obtained.Add(forbiddenRenewalEvery)) })
}

// withToken changes the entry that holds the token, unless that has been replaced already.
func (c *Cache) withToken(value string, change func(*entry)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.entries {
		if value != "" && e.token.Value == value {
			change(e)
		}
	}
}
