package httpcall_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/redact"
	"terraform-provider-readiness/internal/testenv"
)

const queued = "queued behind other waits"

// crowd is one origin, which answers after the time in the request's query.
type crowd struct {
	*readers
	mu             sync.Mutex
	inFlight, most int
}

func (c *crowd) count(change int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inFlight += change
	c.most = max(c.most, c.inFlight)
}

func (c *crowd) RoundTrip(r *http.Request) (*http.Response, error) {
	c.count(1)
	defer c.count(-1)
	latency, _ := time.ParseDuration(r.URL.RawQuery)
	select {
	case <-r.Context().Done():
		return nil, r.Context().Err()
	case <-time.After(latency):
		return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
	}
}

func (c *crowd) send(ctx context.Context, path string, latency time.Duration, writes bool) string {
	client := httpcall.Client{Network: httpcall.Network{Transport: c}, Limiter: c.limiter, Secrets: &redact.Redactor{}}
	target := &url.URL{Scheme: "http", Host: "127.0.0.1", Path: path, RawQuery: latency.String()}
	if err := client.Do(ctx, httpcall.Request{Method: http.MethodGet, URL: target, Writes: writes}).Err; err != nil {
		return httpcall.Unreachable(err).State
	}
	return "read"
}

func (c *crowd) ask(ctx context.Context, path string, latency time.Duration) string {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	ctx, attempt := httpcall.BeginAttempt(ctx)
	defer attempt.End()
	return c.send(ctx, path, latency, false)
}

func crowded(t *testing.T, test func(t *testing.T, c *crowd)) {
	limited(t, func(t *testing.T, r *readers) { test(t, &crowd{readers: r}) })
}

func TestTenRequestsAreInFlightAndTheQueueIsNeverAMiss(t *testing.T) {
	for _, latency := range []time.Duration{time.Second, 12 * time.Second, 25 * time.Second} {
		crowded(t, func(t *testing.T, c *crowd) {
			var states sync.Map
			for i := range 600 {
				c.Go(func() { states.Store(c.ask(t.Context(), fmt.Sprint("/", i), latency), true) })
				time.Sleep(70 * time.Millisecond)
			}
			c.Wait()
			testenv.Equal(t, c.most, 10)
			for state := range states.Range {
				if state != "read" && state != queued {
					t.Errorf("replies of %s: %s", latency, state)
				}
			}
		})
	}
}

func TestHangingPathsLeaveRoomOnceTheyAreKnown(t *testing.T) {
	for _, paths := range []int{1, 20} {
		crowded(t, func(t *testing.T, c *crowd) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			for i := range 20 {
				c.Go(func() {
					for ctx.Err() == nil {
						c.ask(ctx, fmt.Sprint("/hung", i%paths), time.Hour)
					}
				})
			}
			time.Sleep(3 * time.Minute)
			began := time.Now()
			for range 30 {
				testenv.Equal(t, c.ask(ctx, "/health", time.Second), "read")
			}
			testenv.Equal(t, time.Since(began), 30*time.Second)
		})
	}
}

func TestAHangIsStillAMissAfterAQueue(t *testing.T) {
	crowded(t, func(t *testing.T, c *crowd) {
		for range 100 {
			c.Go(func() { c.ask(t.Context(), "/health", time.Second) })
		}
		synctest.Wait()
		testenv.Equal(t, c.ask(t.Context(), "/health", time.Hour), "no reply in time")
	})
}

func TestACleanupDoesNotStarve(t *testing.T) {
	for latency, most := range map[time.Duration]int{500 * time.Millisecond: 10, time.Hour: 11} {
		crowded(t, func(t *testing.T, c *crowd) {
			for range 500 {
				c.Go(func() { c.ask(t.Context(), "/busy", latency) })
			}
			synctest.Wait()
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
			defer cancel()
			testenv.Equal(t, c.send(ctx, "/delete", time.Second, true), "read")
			c.Wait()
			testenv.Equal(t, c.most, most)
		})
	}
}

func TestAQueuedWriteDoesNotOutliveItsAttempt(t *testing.T) {
	crowded(t, func(t *testing.T, c *crowd) {
		for range 10 {
			c.Go(func() { c.ask(t.Context(), "/busy", 12*time.Second) })
		}
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		ctx, attempt := httpcall.BeginAttempt(ctx)
		defer attempt.End()
		ctx, stop := httpcall.Outlive(ctx)
		defer stop()
		testenv.Equal(t, c.send(ctx, "/create", 0, true), queued)
	})
}
