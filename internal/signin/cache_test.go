package signin_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/signin"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

func TestWhenATokenIsReplaced(t *testing.T) {
	for name, c := range map[string]struct {
		lifetime time.Duration
		after    func(*signin.Cache, string)
		want     string
	}{
		"before it expires":  {time.Minute, func(*signin.Cache, string) {}, "[0s 30s 1m0s]"},
		"refused":            {time.Hour, (*signin.Cache).Forget, "[0s 1s 31s 1m1s]"},
		"refused, no expiry": {0, (*signin.Cache).Forget, "[0s 1s 31s 1m1s]"},
		"forbidden":          {time.Hour, (*signin.Cache).Refresh, "[0s 1m0s]"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start, issued := time.Now(), []time.Duration{}
				fetch := func(_ context.Context, _ string, replace bool) (signin.Token, *wait.Observation) {
					if replace || len(issued) == 0 {
						issued = append(issued, time.Since(start))
					}
					token := signin.Token{Value: fmt.Sprint(len(issued))}
					if c.lifetime > 0 {
						token.Expires = time.Now().Add(c.lifetime)
					}
					return token, nil
				}
				cache := signin.NewCache("sign-in", signin.Backoff{}, fetch)
				for range 70 {
					token, _ := cache.Token(t.Context(), "")
					c.after(cache, token.Value)
					time.Sleep(time.Second)
				}
				testenv.Equal(t, fmt.Sprint(issued), c.want)
			})
		})
	}
}

func TestWhenAFailedSignInIsRetried(t *testing.T) {
	backoff := signin.Backoff{Free: 1, First: 2 * time.Second, Longest: 4 * time.Second,
		FirstThrottled: 3 * time.Second, LongestThrottled: 6 * time.Second, MaxRetryAfter: 10 * time.Second}
	for want, failure := range map[string]wait.Observation{
		"[0s 1s 3s 7s 11s 15s]": {State: "outage"},
		"[0s 3s 9s 15s]":        {State: "throttled", Evidence: wait.Evidence{Status: 429}},
		"[0s 10s]":              {State: "asked to wait", RetryAfter: time.Hour},
	} {
		synctest.Test(t, func(t *testing.T) {
			start, tried := time.Now(), []time.Duration{}
			fetch := func(context.Context, string, bool) (signin.Token, *wait.Observation) {
				tried = append(tried, time.Since(start))
				return signin.Token{}, &failure
			}
			cache := signin.NewCache("sign-in", backoff, fetch)
			for range 16 {
				_, got := cache.Token(t.Context(), "")
				testenv.Equal(t, got.State, failure.State)
				time.Sleep(time.Second)
			}
			testenv.Equal(t, fmt.Sprint(tried), want)
		})
	}
}
