package httpcall_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestRetryAfter(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for line, want := range map[string]time.Duration{
		"Retry-After: 7": 7 * time.Second, "Retry-After: 1.5": 1500 * time.Millisecond,
		"Retry-After: Thu, 01 Jan 2026 00:01:00 GMT": time.Minute, "Retry-After: Wed, 31 Dec 2025 00:00:00 GMT": 0,
		"retry-after-ms: 250": 250 * time.Millisecond, "x-ms-retry-after-ms: 20": 20 * time.Millisecond,
		"Retry-After: 0": 0, "Retry-After: -3": 0, "Retry-After: soon": 0, "Retry-After: NaN": 0, "Retry-After: Inf": 0,
		"Retry-After: 99999999999999999999": 365 * 24 * time.Hour,
	} {
		name, value, _ := strings.Cut(line, ":")
		header := http.Header{}
		header.Set(name, value)
		if got := httpcall.RetryAfter(header, now); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestRetryAfterAsATime(t *testing.T) {
	const serverTime = "Thu, 01 Jan 2026 00:00:00 GMT" // 1767225600
	now := time.Date(2025, 12, 31, 23, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		name, value, date string
		want              time.Duration
	}{
		{"Retry-After", "Thu, 01 Jan 2026 00:00:30 GMT", serverTime, 30 * time.Second},
		{"Retry-After", "Thu, 01 Jan 2026 00:00:00 GMT", "nonsense", time.Hour},
		{"Retry-After", "1767225630", serverTime, 30 * time.Second},
		{"Retry-After", "1767225600", "", time.Hour},
		{"Retry-After", "1767225630000", serverTime, 30 * time.Second},
		{"Retry-After-Ms", "1767225630000", serverTime, 30 * time.Second},
		{"Retry-After", "1700000000", serverTime, 0},
		{"Retry-After", "86400", serverTime, 24 * time.Hour},
	} {
		if got := httpcall.RetryAfter(http.Header{c.name: {c.value}, "Date": {c.date}}, now); got != c.want {
			t.Errorf("%v: got %s", c, got)
		}
	}
}

func TestAReplyThatIsTooLargeIsPermanent(t *testing.T) {
	server := testenv.Started(t, sim.NewServer(nil))
	server.Script("", sim.Always(sim.Text(http.StatusOK, strings.Repeat("x", 8<<20+1))))
	seen := httpcall.Unreachable(testenv.Client().Do(t.Context(),
		httpcall.Request{Method: http.MethodGet, URL: parseURL(t, server.URL)}).Err)
	testenv.Equal(t, seen.State, "reply too large")
	testenv.Equal(t, seen.Permanent, true)
}

func parseURL(t *testing.T, text string) *url.URL {
	t.Helper()
	parsed, err := httpcall.ParseURL(text)
	testenv.NoError(t, err)
	return parsed
}

func TestUnreachable(t *testing.T) {
	secure, plain := testenv.Started(t, sim.NewServer(sim.TLS())), testenv.Started(t, sim.NewServer(nil))
	client := testenv.Client()
	client.Roots = nil
	for address, want := range map[string]string{
		secure.URL:                           "TLS certificate not accepted",
		"https://" + plain.Address():         "TLS handshake failed",
		"http://" + testenv.ClosedAddress(t): "connection refused",
		"https://absent.example.test":        "DNS: no such host",
	} {
		reply := client.Do(t.Context(), httpcall.Request{Method: http.MethodGet, URL: parseURL(t, address)})
		testenv.Equal(t, httpcall.Unreachable(reply.Err).State, want)
		testenv.Equal(t, reply.Peer, "")
	}
}

func TestTheAddressGuardHoldsWhenTheNameHasMoved(t *testing.T) {
	server, client := testenv.Started(t, sim.NewServer(nil)), testenv.Client()
	inside, err := httpcall.ParseRange("127.1.0.0/16")
	testenv.NoError(t, err)
	client.AddressGuard = httpcall.AddressGuard{Host: "127.0.0.1", Ranges: httpcall.Ranges{inside}}
	reply := client.Do(t.Context(), httpcall.Request{Method: http.MethodGet, URL: parseURL(t, server.URL)})
	testenv.Contains(t, reply.Err.Error(), "outside the expected ranges")
	testenv.Equal(t, server.Count(""), 0)
}

func TestHungRequestsDoNotStarveOtherOrigins(t *testing.T) {
	server := testenv.Started(t, sim.NewServer(nil))
	server.Script("/hung", sim.Always(sim.Hang))
	synctest.Test(t, func(t *testing.T) {
		client, began := testenv.Client(), time.Now()
		client.Transport, client.Limiter = server, httpcall.NewLimiter()
		for i := range 150 {
			go client.Do(t.Context(), httpcall.Request{Method: http.MethodGet, URL: parseURL(t, fmt.Sprintf("http://%d.example.test/hung", i))})
		}
		synctest.Wait()
		testenv.Equal(t, server.Count(""), 64)
		testenv.Equal(t, client.Do(t.Context(),
			httpcall.Request{Method: http.MethodGet, URL: parseURL(t, server.URL)}).Status, http.StatusNotFound)
		testenv.Equal(t, time.Since(began), time.Second)
	})
}
