package httpcall_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/redact"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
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
	response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(&s),
		ContentLength: int64(len(s.content))}
	if s.chunked {
		response.ContentLength = -1
	}
	return response, nil
}

// readers make attempts through one limiter.
type readers struct {
	sync.WaitGroup
	limiter *httpcall.Limiter
	sent    atomic.Int64
}

func limited(t *testing.T, test func(t *testing.T, r *readers)) {
	synctest.Test(t, func(t *testing.T) {
		r := &readers{limiter: httpcall.NewLimiter()}
		test(t, r)
		r.Wait()
	})
}

var anywhere = &url.URL{Scheme: "http", Host: "127.0.0.1"}

// attempt reads the replies, and takes a time to judge them. It returns the state that it ended in, and when.
func (r *readers) attempt(ctx context.Context, judging time.Duration, writes bool, replies ...stream) (string, time.Duration) {
	began := time.Now()
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	ctx, attempt := httpcall.BeginAttempt(ctx)
	end := attempt.End
	defer end()
	for _, reply := range replies {
		reply.sent = &r.sent
		client := httpcall.Client{Network: httpcall.Network{Transport: reply}, Limiter: r.limiter, Secrets: &redact.Redactor{}}
		if got := client.Do(ctx, httpcall.Request{Method: http.MethodGet, URL: anywhere, Writes: writes}); got.Err != nil {
			return httpcall.Unreachable(got.Err).State, time.Since(began)
		}
	}
	time.Sleep(judging)
	return "read", time.Since(began)
}

func TestLargeRepliesTakeTurnsUntilTheyAreJudged(t *testing.T) {
	limited(t, func(t *testing.T, r *readers) {
		began := time.Now()
		for range 12 {
			r.Go(func() {
				state, _ := r.attempt(t.Context(), time.Second, false, stream{content: largest},
					stream{content: largest, chunked: true})
				testenv.Equal(t, state, "read")
			})
		}
		synctest.Wait()
		if sent := r.sent.Load(); sent > (3*16+3)*mebibyte {
			t.Errorf("%d MiB were read before any reply was judged", sent/mebibyte)
		}
		r.Wait()
		testenv.Equal(t, time.Since(began), 4*time.Second)
	})
}

func TestWhoWaitsBehindLargeReplies(t *testing.T) {
	for name, c := range map[string]struct {
		size     int
		writes   bool
		cancelAt time.Duration
		state    string
		took     time.Duration
	}{
		"not a small reply":           {100, false, time.Hour, "read", 0},
		"not the reply to a write":    {mebibyte, true, time.Hour, "read", 0},
		"a large one, which says so":  {mebibyte, false, time.Hour, "queued behind other waits", attemptTimeout / 2},
		"but not after it's canceled": {mebibyte, false, time.Second, "queued behind other waits", time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			limited(t, func(t *testing.T, r *readers) {
				for range 3 {
					r.Go(func() { r.attempt(t.Context(), time.Minute, false, stream{content: largest}) })
				}
				synctest.Wait()
				ctx, cancel := context.WithCancel(t.Context())
				defer time.AfterFunc(c.cancelAt, cancel).Stop()
				state, took := r.attempt(ctx, 0, c.writes, stream{content: largest[:c.size]})
				testenv.Equal(t, state, c.state)
				testenv.Equal(t, took, c.took)
			})
		})
	}
}

func TestEveryEndOfARequestGivesItsTurnBack(t *testing.T) {
	limited(t, func(t *testing.T, r *readers) {
		for want, reply := range map[string]stream{
			"reply too large":         {content: make([]byte, 8*mebibyte+1)},
			"connection closed early": {content: largest, after: mebibyte, thenErr: io.ErrUnexpectedEOF},
			"no reply in time":        {content: largest, after: mebibyte, pause: time.Hour},
		} {
			for range 4 {
				state, _ := r.attempt(t.Context(), 0, false, reply)
				testenv.Equal(t, state, want)
			}
		}
	})
}

func TestGzipIsUnpackedOnlyIfTheHeaderSaysSo(t *testing.T) {
	pack := func(content []byte) string {
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		_, _ = writer.Write(content)
		testenv.NoError(t, writer.Close())
		return packed.String()
	}
	hello, server := pack([]byte("hello")), testenv.Started(t, sim.NewServer(nil))
	for _, c := range []struct{ method, encoding, body, want string }{
		{"GET", "gzip", hello, "hello"}, {"GET", "identity", hello, hello}, {"HEAD", "gzip", hello, ""},
		{"GET", "gzip", pack(make([]byte, 9*mebibyte)), "the reply is larger than 8 MiB"},
	} {
		server.Script("", sim.Always(sim.Text(http.StatusOK, c.body, "Content-Encoding", c.encoding)))
		for _, header := range []http.Header{nil, {"Accept-Encoding": {"gzip"}}} {
			reply := testenv.Client().Do(t.Context(), httpcall.Request{Method: c.method, URL: parseURL(t, server.URL), Header: header})
			if reply.Err != nil {
				reply.Body = []byte(reply.Err.Error())
			}
			testenv.Equal(t, string(reply.Body), c.want)
		}
	}
}
