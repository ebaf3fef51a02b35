package azure

import (
	"context"
	"time"

	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/signin"
)

const (
	// All waits share a failed sign-in, for a pause that doubles.
	firstPause, longestPause = 400 * time.Millisecond, 15 * time.Second
	refusedRenewalEvery      = 30 * time.Second
	forbiddenRenewalEvery    = time.Minute
	// A token with less time left than this could expire on its way.
	expiryMargin = 30 * time.Second
)

// tokenState is what the sign-ins for one scope have given so far.
type tokenState struct {
	token             string
	obtained, expires time.Time
	refused           bool
	// replacedRefused is when a refused token was last replaced.
	replacedRefused time.Time

	// failure is that of the last sign-in, if it failed.
	failure *observe.Observation
	pause   time.Duration
	// next is when to sign in again.
	next time.Time
}

// result prefers a token that still works to the failure of its renewal.
func (s *tokenState) result() (string, *observe.Observation) {
	if s.failure == nil || (!s.refused && time.Until(s.expires) > expiryMargin) {
		return s.token, nil
	}
	failure := *s.failure
	failure.RetryAfter = min(failure.RetryAfter, time.Until(s.next))
	return "", &failure
}

// renewBy brings the next sign-in forward, but never cuts short the pause after a failure.
func (s *tokenState) renewBy(due time.Time) {
	if s.failure == nil && due.Before(s.next) {
		s.next = due
	}
}

// Token returns a token for the scope, or what stood in the way.
func (c *Credential) Token(ctx context.Context, scope string) (string, *observe.Observation) {
	if state, current := c.state(scope); current {
		return state.result()
	}
	if err := c.fetching.Acquire(ctx, 1); err != nil {
		return "", new(probe.Unreachable(err).Preliminary(signInStep))
	}
	defer c.fetching.Release(1)
	if state, current := c.state(scope); current {
		return state.result()
	}

	token, failure := c.fetch(ctx, scope)
	if failure != nil && ctx.Err() != nil {
		return "", failure // One wait's timeout says nothing about another's.
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	state, now := c.tokens[scope], time.Now()
	if failure != nil {
		state.failure, state.pause = failure, min(max(firstPause, 2*state.pause), longestPause)
		state.next = now.Add(max(state.pause, failure.RetryAfter))
		c.throttled, c.throttledUntil = failure, now.Add(failure.RetryAfter)
		return state.result()
	}
	if state.refused {
		state.replacedRefused = now
	}
	*state = tokenState{token: token.Token, obtained: now, expires: token.ExpiresOn, replacedRefused: state.replacedRefused,
		next: signin.RenewalTime(token.ExpiresOn)}
	return state.result()
}

// state returns a copy of the scope's state, and whether it can be used without a sign-in.
func (c *Credential) state(scope string) (tokenState, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tokens[scope] == nil {
		c.tokens[scope] = &tokenState{}
	}
	state, now := *c.tokens[scope], time.Now()
	if !now.Before(state.next) && now.Before(c.throttledUntil) { // Retry-After holds for every scope.
		state.failure, state.next = c.throttled, c.throttledUntil
	}
	return state, now.Before(state.next)
}

// Forget has a refused token replaced: at once the first time, and then at most every 30 seconds.
func (c *Credential) Forget(token string) {
	c.withToken(token, func(state *tokenState) {
		state.refused = true
		state.renewBy(state.replacedRefused.Add(refusedRenewalEvery))
	})
}

// refresh has a token replaced once it is a minute old, since a new role may show only in a new token.
func (c *Credential) refresh(token string) {
	c.withToken(token, func(state *tokenState) { state.renewBy(state.obtained.Add(forbiddenRenewalEvery)) })
}

// withToken changes the state that holds the token, unless that has been replaced already.
func (c *Credential) withToken(token string, change func(*tokenState)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, state := range c.tokens {
		if token != "" && state.token == token {
			change(state)
		}
	}
}
