package probe

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"terraform-provider-readiness/internal/wait"
)

// Reply is a whole HTTP reply, or in Err the reason that there is none.
type Reply struct {
	URL    *url.URL
	Status int
	Header http.Header
	Body   []byte
	Err    error
	// Peer is the address that was connected to. While it is empty, the request was surely not sent.
	Peer    string
	Proxied bool

	parsed *parsedBody
}

// Success says whether a 2xx reply was read.
func (r Reply) Success() bool { return r.Err == nil && r.Status/100 == 2 }

// Redirect says whether the reply is a 3xx.
func (r Reply) Redirect() bool { return r.Status/100 == 3 }

// Empty says whether the body is blank.
func (r Reply) Empty() bool { return len(bytes.TrimSpace(r.Body)) == 0 }

// IsMarkup says whether the body is HTML or the like, whatever its content type claims.
func (r Reply) IsMarkup() bool { return bytes.HasPrefix(bytes.TrimSpace(r.Body), []byte("<")) }

// Observe starts a pending observation of an HTTP reply, with the service's own code and message if it gave any.
func (r Reply) Observe(code, message string) wait.Observation {
	seen := wait.Observation{
		State:      strings.TrimSpace(fmt.Sprintf("HTTP %d %s", r.Status, code)),
		Detail:     message,
		RetryAfter: RetryAfter(r.Header, time.Now()),
		Evidence:   wait.Evidence{Status: r.Status, Code: code, Text: message},
	}
	if message == "" {
		seen.Evidence.Text = r.Text()
	}
	if r.Redirect() {
		seen.Detail = "redirect to " + r.Header.Get("Location")
		seen.Evidence.Text = seen.Detail
	}
	return seen
}

// WithVerdict adds the reply's Retry-After, and what rules match on, to an observation of its content.
func (r Reply) WithVerdict(seen wait.Observation) wait.Observation {
	facts := r.Observe("", "")
	seen.RetryAfter, seen.Evidence = facts.RetryAfter, facts.Evidence
	return seen
}

// UnexpectedBody observes a successful reply whose body is not the JSON that was asked for.
func (r Reply) UnexpectedBody() wait.Observation {
	seen := r.Observe("", "")
	seen.Doubt(wait.DefaultGrace, "Something other than the API answered, such as a proxy or a login page. Check the address and HTTPS_PROXY.")
	switch err := r.JSONError(); {
	case r.Empty():
		seen.State += " with an empty body"
	case r.IsMarkup():
		seen.State += " with an HTML page"
		seen.Detail = r.Excerpt()
	case err != nil:
		seen.State += " that is not JSON"
		seen.Detail = err.Error()
	default:
		seen.State += " with JSON of another shape"
	}
	return seen
}

var pageTitle = regexp.MustCompile(`(?is)<title[^>]*>(.*?)</title>`)

// Excerpt is the body as a message: of a web page, only its title.
func (r Reply) Excerpt() string {
	if !r.IsMarkup() {
		return strings.TrimSpace(r.Text())
	}
	if title := pageTitle.FindSubmatch(r.Body); title != nil {
		return strings.TrimSpace(string(title[1]))
	}
	return ""
}

// No server means a pause this long, so a larger number in Retry-After is a time since 1970.
const (
	leastEpochSeconds = 5e8
	leastEpochMillis  = 1000 * leastEpochSeconds
)

// RetryAfter reads the wait that a server asks for. Zero, the past and nonsense count as absent.
// A date is measured against the reply's Date, if it has one, because the two clocks may differ.
func RetryAfter(header http.Header, now time.Time) time.Duration {
	const year = 365 * 24 * time.Hour // keeps a huge value from overflowing
	if sent, err := http.ParseTime(strings.TrimSpace(header.Get("Date"))); err == nil {
		now = sent
	}
	for _, form := range []struct {
		name string
		unit time.Duration
	}{{"Retry-After-Ms", time.Millisecond}, {"X-Ms-Retry-After-Ms", time.Millisecond}, {"Retry-After", time.Second}} {
		text := strings.TrimSpace(header.Get(form.name))
		if count, err := strconv.ParseFloat(text, 64); err == nil && count > 0 && !math.IsInf(count, 0) {
			millis := count * float64(form.unit.Milliseconds())
			if count >= leastEpochMillis {
				millis = count
			}
			if millis >= leastEpochMillis {
				millis = max(millis-float64(now.UnixMilli()), 0)
			}
			return time.Duration(min(millis*float64(time.Millisecond), float64(year)))
		}
	}
	if date, err := http.ParseTime(strings.TrimSpace(header.Get("Retry-After"))); err == nil {
		return min(max(date.Sub(now), 0), year)
	}
	return 0
}

const closedEarly = "connection closed early"

func isTimeout(err error) bool {
	netErr, isNet := errors.AsType[net.Error](err)
	return errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) || (isNet && netErr.Timeout())
}

// Unreachable observes a failure to get any reply.
func Unreachable(err error) wait.Observation {
	if queued, wasQueued := errors.AsType[queuedError](err); wasQueued {
		return queued.observe()
	}
	if refusal, refused := errors.AsType[*proxyError](err); refused {
		return refusal.observe()
	}
	seen := wait.Observation{Detail: err.Error(), Evidence: wait.Evidence{Text: err.Error()}}
	dnsErr, isDNS := errors.AsType[*net.DNSError](err)
	opErr, isOp := errors.AsType[*net.OpError](err)
	certErr, isCert := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)

	switch {
	case isOp && opErr.Op == "proxyconnect":
		seen.State, seen.Hint = "proxy unreachable", "Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY."
	case isDNS:
		seen.State, seen.Detail = "DNS: "+dnsErr.Err, dnsErr.Name
		if !dnsErr.IsNotFound {
			seen.State, seen.Detail = "DNS: look-up failed", dnsErr.Name+": "+dnsErr.Err
		}
		seen.Hint = fmt.Sprintf("The name %s does not resolve from here. Check its spelling; "+
			"if it is private, check that its DNS zone is linked to this network.", dnsErr.Name)
	case isTimeout(err):
		seen.State, seen.Detail, seen.TimedOut = "no reply in time", "", true
		seen.Hint = "No whole reply came in time. Check firewalls and routes, or raise polling.attempt_timeout."
	case isCert:
		seen.State, seen.Detail = "TLS certificate not accepted", certErr.Err.Error()
		seen.Doubt(wait.DefaultGrace, "If a private CA or an inspecting proxy signs the certificate, set ca_file in the provider block.")
	case notTLS, isAlert(err):
		seen.State = "TLS handshake failed"
		seen.Doubt(wait.DefaultGrace, "Check that the port speaks TLS, and whether it wants a client certificate.")
	case errors.Is(err, errTooLarge):
		seen.State, seen.Permanent = "reply too large", true
		seen.Doubt(wait.DefaultGrace, "Point the gate at an address with a smaller reply.")
	case errors.Is(err, syscall.ECONNREFUSED), strings.Contains(err.Error(), "actively refused"): // Windows has its own errno.
		seen.State, seen.Hint = "connection refused", "Nothing listens at that address. Check the host and the port."
	case errors.Is(err, syscall.ECONNRESET), errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		seen.State = closedEarly
	default:
		seen.State = "network error"
	}
	return seen
}
