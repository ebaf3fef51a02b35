package httpcall

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

// proxyError is a proxy's refusal to open a tunnel. It keeps the proxy's host only, because its URL may hold a password.
type proxyError struct {
	proxy, target string
	status        int
	retryAfter    time.Duration
}

func (e *proxyError) Error() string {
	return fmt.Sprintf("the proxy %s refused to connect to %s: HTTP %d", e.proxy, e.target, e.status)
}

// checkTunnel keeps the status of a refused CONNECT, which net/http would drop.
func checkTunnel(_ context.Context, proxy *url.URL, request *http.Request, response *http.Response) error {
	if response.StatusCode == http.StatusOK {
		return nil
	}
	return &proxyError{proxy: proxy.Host, target: request.Host, status: response.StatusCode,
		retryAfter: RetryAfter(response.Header, time.Now())}
}

func (e *proxyError) observe() wait.Observation {
	seen := wait.Observation{
		State:      fmt.Sprintf("the proxy refused with HTTP %d", e.status),
		Detail:     fmt.Sprintf("CONNECT %s through %s", e.target, e.proxy),
		RetryAfter: e.retryAfter,
		// The service was never asked, so the status is withheld from rules, and none can make this ready.
		Evidence: wait.Evidence{Text: "the proxy refused", Preliminary: true},
	}
	switch {
	case e.status == http.StatusProxyAuthRequired:
		seen.Doubt(observe.DefaultGrace,
			"The proxy wants credentials, or did not accept them. Check the user and password in HTTPS_PROXY.")
		seen.Permanent = true
	case e.status == http.StatusForbidden:
		seen.Doubt(observe.DefaultGrace,
			"The proxy does not allow this host or port. Have it allowed there, or add the host to NO_PROXY.")
		seen.Permanent = true
	case e.status >= http.StatusInternalServerError:
		seen.Hint = "The proxy gave no connection to the host. The host may not be up yet, or not reachable from the proxy. " +
			"If it is private, add it to NO_PROXY."
	case e.status == http.StatusTooManyRequests, e.status == http.StatusRequestTimeout:
		seen.Hint = "The proxy is busy, or limits the rate of connections."
		seen.Throttled = e.status == http.StatusTooManyRequests
	default:
		seen.Doubt(observe.DefaultGrace, "Check that HTTPS_PROXY names a proxy that allows CONNECT, or add the host to NO_PROXY.")
	}
	return seen
}
