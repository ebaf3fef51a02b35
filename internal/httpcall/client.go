// Package httpcall makes one HTTP request, and reads its reply.
package httpcall

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"terraform-provider-readiness/internal/redact"
	"terraform-provider-readiness/internal/usertext"
)

const maxHeaderBytes = 256 << 10

// Network is the only way out of the process, so that tests can confine it.
type Network struct {
	Dialer net.Dialer
	Proxy  func(*http.Request) (*url.URL, error)
	// Transport replaces sockets altogether, for tests in virtual time.
	Transport http.RoundTripper
}

// SystemNetwork uses the machine's resolver and the proxy from the environment.
func SystemNetwork() Network { return Network{Proxy: http.ProxyFromEnvironment} }

// Client sends each request once, on a new connection, and follows no redirect.
type Client struct {
	Network
	// Roots is nil for the system's.
	Roots        *x509.CertPool
	Certificates []tls.Certificate
	AddressGuard AddressGuard
	// AddressTurn, counted up by each attempt, rotates through a name's addresses. Zero picks one at random.
	AddressTurn uint64
	// Limiter, if set, is shared by the clients of one provider.
	Limiter   *Limiter
	UserAgent string
	Secrets   *redact.Redactor
	Handshake Handshake
}

// Request is one HTTP request.
type Request struct {
	Method string
	URL    *url.URL
	Header http.Header
	Body   []byte
	// Writes marks a request that changes something. Only its reply tells what it did, so the limiter never drops that.
	Writes bool
}

// Do sends the request and reads the whole reply, within ctx and the size limit.
func (c Client) Do(ctx context.Context, request Request) Reply {
	attempt, origin, asked := attemptOf(ctx), c.Limiter.originOf(request.URL), time.Now()
	if attempt == nil {
		ctx, attempt = BeginAttempt(ctx)
		attempt.cleanup = true
		defer attempt.End()
	}
	attempt.throttleLast.Store(nil)
	release, err := c.Limiter.admit(ctx, origin, request)
	if err != nil {
		return Reply{URL: request.URL, Err: err}
	}
	defer release()

	var connection atomic.Pointer[net.Conn]
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) { connection.Store(&info.Conn) }})
	reply := Reply{URL: request.URL, Proxied: c.Proxied(request.URL)}
	sent := time.Now()
	reply.Err = c.exchange(ctx, request, &reply)
	if used := connection.Load(); used != nil {
		reply.Peer, reply.Err = (*used).RemoteAddr().String(), withAlert(reply.Err, *used)
	}
	if reply.Err != nil && ctx.Err() != nil && !errors.Is(reply.Err, errQueued) {
		reply.Err = ctx.Err()
	}
	// A write's own error tells whether it may still take effect.
	if origin != nil && !request.Writes && !attempt.cleanup {
		reply.Err = origin.places.note(request.URL.String(), sent.Sub(asked), time.Since(sent), reply.Err)
	}
	attempt.noteReply(origin, reply, sent)
	if watcher, watched := ctx.Value(watcherKey{}).(Watcher); watched {
		watcher(request, reply, time.Since(sent))
	}
	return reply
}

// Proxied says whether requests to the URL go through a proxy.
func (n Network) Proxied(target *url.URL) bool { return n.proxyFor(&http.Request{URL: target}) != nil }

// proxyFor is nil for a direct request, and for a bad setting, which net/http reports when it sends.
func (n Network) proxyFor(request *http.Request) *url.URL {
	if n.Proxy == nil {
		return nil
	}
	proxy, err := n.Proxy(request)
	if err != nil {
		return nil
	}
	return proxy
}

func (c Client) exchange(ctx context.Context, request Request, reply *Reply) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	outgoing, err := http.NewRequestWithContext(ctx, request.Method, request.URL.String(), bytes.NewReader(request.Body))
	if err != nil {
		return err
	}
	outgoing.Header.Set("User-Agent", c.UserAgent)
	for name, values := range request.Header {
		outgoing.Header[name] = values
	}
	// net/http asks for gzip by itself, and unpacks it only then. It does not ask on a HEAD, which has no body.
	if request.Method != http.MethodHead && strings.Contains(strings.ToLower(request.Header.Get("Accept-Encoding")), "gzip") {
		outgoing.Header.Del("Accept-Encoding")
	}
	if host := request.Header.Get("Host"); host != "" {
		outgoing.Host = host
	}
	c.registerSecrets(outgoing)
	defer c.registerSecrets(outgoing) // However long the reply took, its echo must still be masked.

	transport := c.Transport
	if transport == nil {
		sockets := c.sockets(ctx, outgoing)
		defer sockets.CloseIdleConnections() // This also ends a dial or handshake that outlives ctx.
		transport = sockets
	}
	response, err := transport.RoundTrip(outgoing)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusSwitchingProtocols {
		// Its body is the bare connection, which ctx would not interrupt.
		response.Body = http.NoBody
	}
	if response.Uncompressed { // net/http removes the header, which a user may expect.
		response.Header.Set("Content-Encoding", "gzip")
	}
	body, err := c.readBody(ctx, request, response)
	if err == nil {
		reply.Status, reply.Header, reply.Body, reply.parsed = response.StatusCode, response.Header, body, &parsedBody{}
	}
	return err
}

// registerSecrets tells the redactor what the server or the proxy could echo.
func (c Client) registerSecrets(request *http.Request) {
	// An AWS signature is good for one request only, and the rest of that header is no secret.
	if credential := request.Header.Get("Authorization"); !strings.HasPrefix(credential, "AWS4-") {
		c.Secrets.AddIssuedCredential(credential)
	}
	if proxy := c.proxyFor(request); proxy != nil && proxy.User != nil {
		password, _ := proxy.User.Password()
		c.Secrets.AddCredential("Basic " + base64.StdEncoding.EncodeToString([]byte(proxy.User.Username()+":"+password)))
	}
}

// TLSConfig has the client's roots and certificates.
func (c Client) TLSConfig() *tls.Config {
	return &tls.Config{RootCAs: c.Roots, Certificates: c.Certificates, MinVersion: tls.VersionTLS12}
}

// WithRoots returns the client, trusting the PEM certificates too.
func (c Client) WithRoots(pem string) (Client, error) {
	roots := c.Roots
	if roots != nil {
		roots = roots.Clone()
	} else if system, err := x509.SystemCertPool(); err == nil {
		roots = system
	} else {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(usertext.UTF8([]byte(pem))) {
		return c, errors.New("it holds no PEM certificate")
	}
	c.Roots = roots
	return c, nil
}
