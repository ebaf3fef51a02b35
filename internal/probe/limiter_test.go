package probe_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/internal/wait"
)

const (
	mebibyte       = 1 << 20
	attemptTimeout = 30 * time.Second
)

var largest = make([]byte, 8*mebibyte)

// stream is a reply that pauses once, after some of its bytes.
type stream struct {
	content []byte
	chunked bool
	after   int
	pause   time.Duration
	// thenErr, if set, cuts it off after the pause.
	thenErr error

	ctx  context.Context
	sent *atomic.Int64
	at   int
}

func (s *stream) Read(buffer []byte) (int, error) {
	if s.at == s.after {
		select {
		case <-s.ctx.Done():
			return 0, s.ctx.Err()
		case <-time.After(s.pause):
		}
		if s.thenErr != nil {
			return 0, s.thenErr
		}
	} else if s.at < s.after {
		buffer = buffer[:min(len(buffer), s.after-s.at)]
	}
	if s.at == len(s.content) {
		return 0, io.EOF
	}
	count := copy(buffer, s.content[s.at:])
	s.at += count
	s.sent.Add(int64(count))
	return count, nil
}

func (s stream) RoundTrip(r *http.Request) (*http.Response, error) {
	s.ctx = r.Context()
	response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(&s), ContentLength: int64(len(s.content))}
	if s.chunked {
		response.ContentLength = -1
	}
	return response, nil
}

// readers make attempts through one limiter.
type readers struct {
	sync.WaitGroup
	limiter *probe.Limiter
	sent    atomic.Int64
	rules   probe.RuleSet
}

func limited(t *testing.T, test func(t *testing.T, r *readers)) {
	synctest.Test(t, func(t *testing.T) {
		r := &readers{limiter: probe.NewLimiter(), rules: probe.RuleSet{Secrets: &probe.Redactor{}}}
		test(t, r)
		r.Wait()
	})
}

func (r *readers) fetch(ctx context.Context, reply stream, writes bool) wait.Observation {
	reply.sent = &r.sent
	client := probe.Client{Network: probe.Network{Transport: reply}, Limiter: r.limiter, Secrets: r.rules.Secrets}
	if got := client.Do(ctx, probe.Request{Method: http.MethodGet, URL: &url.URL{Scheme: "http", Host: "127.0.0.1"}, Writes: writes}); got.Err != nil {
		return probe.Unreachable(got.Err)
	}
	return wait.Observation{Verdict: wait.Ready}
}

func (r *readers) attempt(ctx context.Context, timeout time.Duration, run wait.Probe) (wait.Observation, time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	began := time.Now()
	return r.rules.Wrap([]wait.Check{{Probe: run}})[0].Probe(ctx), time.Since(began)
}

// reading is a probe that takes a time to judge its reply.
func (r *readers) reading(reply stream, judging time.Duration) wait.Probe {
	return func(ctx context.Context) wait.Observation {
		seen := r.fetch(ctx, reply, false)
		if seen.Verdict == wait.Ready {
			time.Sleep(judging)
		}
		return seen
	}
}

// occupy fills the limiter with large replies, the first of which is judged for a minute.
func (r *readers) occupy(t *testing.T, count int) {
	for range count {
		r.Go(func() {
			r.attempt(t.Context(), time.Minute-time.Second, r.reading(stream{content: largest}, time.Minute))
		})
	}
	synctest.Wait()
}

func TestLargeRepliesTakeTurns(t *testing.T) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(largest)
	testenv.NoError(t, packer.Close())
	for name, reply := range map[string]stream{"sized": {content: largest}, "chunked": {content: largest, chunked: true}, "gzip": {content: packed.Bytes()}} {
		t.Run(name, func(t *testing.T) {
			limited(t, func(t *testing.T, r *readers) {
				const count = 20
				began := time.Now()
				for range count {
					r.Go(func() {
						seen, _ := r.attempt(t.Context(), attemptTimeout, r.reading(reply, time.Second/2))
						testenv.Equal(t, seen.Verdict, wait.Ready)
					})
				}
				synctest.Wait()
				// Four are read, and only the start of the others.
				if bodies := float64(r.sent.Load()) / float64(len(reply.content)); bodies < 4 || bodies > 6 {
					t.Errorf("%.1f bodies were read at once", bodies)
				}
				r.Wait()
				testenv.Equal(t, time.Since(began), count*time.Second/2)
			})
		})
	}
}

func TestSmallRepliesNeverQueueBehindLargeOnes(t *testing.T) {
	limited(t, func(t *testing.T, r *readers) {
		r.occupy(t, 150) // more than may connect at once
		seen, took := r.attempt(t.Context(), attemptTimeout, r.reading(stream{content: largest[:256<<10], chunked: true}, 0))
		testenv.Equal(t, seen.Verdict, wait.Ready)
		testenv.Equal(t, took, 0)
	})
}

func TestStalledRepliesStepAside(t *testing.T) {
	limited(t, func(t *testing.T, r *readers) {
		for range 12 {
			r.Go(func() {
				seen, _ := r.attempt(t.Context(), attemptTimeout, r.reading(stream{content: largest, after: mebibyte, pause: time.Hour}, 0))
				testenv.Equal(t, seen.State, "no reply in time")
			})
		}
		synctest.Wait()
		seen, took := r.attempt(t.Context(), attemptTimeout, r.reading(stream{content: largest}, 0))
		testenv.Equal(t, seen.Verdict, wait.Ready)
		testenv.Equal(t, took, 1500*time.Millisecond)
	})
}

func TestSlowRepliesThatOutgrowTheirShareAllEnd(t *testing.T) {
	limited(t, func(t *testing.T, r *readers) {
		const count = 30
		for range count {
			r.Go(func() {
				seen, _ := r.attempt(t.Context(), time.Minute, r.reading(stream{content: largest, after: 6 * mebibyte, pause: 3 * time.Second}, 0))
				testenv.Equal(t, seen.Verdict, wait.Ready)
			})
		}
		time.Sleep(2900 * time.Millisecond)
		synctest.Wait()
		if sent := r.sent.Load(); sent > 96*mebibyte+count*257<<10 {
			t.Errorf("%d MiB were held at once", sent/mebibyte)
		}
	})
}

func TestTimeInTheQueueIsNotTheServices(t *testing.T) {
	limited(t, func(t *testing.T, r *readers) {
		r.occupy(t, 4)
		r.rules.Rules = []probe.Rule{{Message: regexp.MustCompile(""), Verdict: wait.Failed}, {Verdict: wait.Ready}}
		seen, took := r.attempt(t.Context(), attemptTimeout, r.reading(stream{content: largest}, 0))
		testenv.Equal(t, seen.State, "queued behind other waits")
		testenv.Equal(t, seen.Verdict, wait.Pending)
		testenv.Equal(t, seen.TimedOut, true)
		testenv.Equal(t, took, 12*time.Second)

		// Its turn comes after 48 s, and the server has hung up by then.
		seen, _ = r.attempt(t.Context(), time.Hour, r.reading(stream{content: largest, after: mebibyte, thenErr: io.ErrUnexpectedEOF}, 0))
		testenv.Equal(t, seen.State, "queued behind other waits")
	})
}

func TestAQueueLongerThanAnAttemptRestartsNoWindow(t *testing.T) {
	limited(t, func(t *testing.T, r *readers) {
		var turnedAway atomic.Int64
		for range 60 {
			r.Go(func() {
				checks := r.rules.Wrap([]wait.Check{{Probe: r.reading(stream{content: largest}, time.Second)}})
				report := wait.Run(t.Context(), wait.DefaultPolicy(10*time.Minute, 10*time.Second), checks, nil)
				testenv.Equal(t, report.Outcome, wait.Opened)
				spans := report.Timelines[0].Spans
				if !spans[0].Ready {
					turnedAway.Add(1)
					spans = spans[1:]
				}
				testenv.Equal(t, len(spans), 1)
			})
		}
		r.Wait()
		testenv.Equal(t, turnedAway.Load() > 0, true)
	})
}

func TestCancelingEndsAQueuedReadAtOnce(t *testing.T) {
	for _, ahead := range []int{1, 4} { // It waits to decode, or to read.
		limited(t, func(t *testing.T, r *readers) {
			r.occupy(t, ahead)
			ctx, cancel := context.WithCancel(t.Context())
			time.AfterFunc(time.Second, cancel)
			seen, took := r.attempt(ctx, attemptTimeout, r.reading(stream{content: largest}, 0))
			testenv.Equal(t, seen.Verdict, wait.Pending)
			testenv.Equal(t, took, time.Second)
		})
	}
}

func TestTheReplyToAWriteIsNeverDropped(t *testing.T) {
	limited(t, func(t *testing.T, r *readers) {
		r.occupy(t, 4)
		seen, took := r.attempt(t.Context(), attemptTimeout, func(ctx context.Context) wait.Observation { return r.fetch(ctx, stream{content: largest}, true) })
		testenv.Equal(t, seen.Verdict, wait.Ready)
		testenv.Equal(t, took, attemptTimeout/2)
	})
}

func TestEveryEndOfARequestGivesItsRoomBack(t *testing.T) {
	limited(t, func(t *testing.T, r *readers) {
		var ended context.Context
		for range 5 {
			seen, took := r.attempt(t.Context(), attemptTimeout, func(ctx context.Context) wait.Observation {
				testenv.Equal(t, r.fetch(ctx, stream{content: append(largest[:len(largest):len(largest)], 0)}, false).State, "reply too large")
				testenv.Equal(t, r.fetch(ctx, stream{content: largest, after: mebibyte, thenErr: io.ErrUnexpectedEOF}, false).State, "connection closed early")
				testenv.Equal(t, r.fetch(ctx, stream{content: largest}, false).Verdict, wait.Ready)
				ended = context.WithoutCancel(ctx)
				return r.fetch(ctx, stream{content: largest}, false)
			})
			testenv.Equal(t, seen.Verdict, wait.Ready)
			testenv.Equal(t, took, 0)
			testenv.Equal(t, r.fetch(ended, stream{content: largest}, false).Verdict, wait.Ready)
			testenv.Equal(t, r.fetch(t.Context(), stream{content: largest}, false).Verdict, wait.Ready)
		}
	})
}
