// Package probe makes single HTTP, TCP and DNS attempts, and holds what all readers of replies share:
// the user's rules, JSON paths and redaction.
package probe

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	maxBodyBytes   = 8 << 20
	maxHeaderBytes = 256 << 10
)

var errTooLarge = errors.New("the reply is larger than 8 MiB")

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
	// Limiter, if set, is shared by the clients of one provider. See NewLimiter.
	Limiter   *semaphore.Weighted
	UserAgent string
	Secrets   *Redactor

	handshake handshake
}

// NewLimiter bounds the memory of thousands of TLS handshakes that are all due at once.
func NewLimiter() *semaphore.Weighted { return semaphore.NewWeighted(128) }

// A slow request gives up its slot in the limiter, so that hung ones cannot starve the rest.
const slowRequestAfter = 500 * time.Millisecond

// Request is one HTTP request.
type Request struct {
	Method string
	URL    *url.URL
	Header http.Header
	Body   []byte
}

// Do sends the request and reads the whole reply, within ctx and the size limit.
func (c Client) Do(ctx context.Context, request Request) Reply {
	if c.Limiter != nil {
		if err := c.Limiter.Acquire(ctx, 1); err != nil {
			return Reply{URL: request.URL, Err: err}
		}
		leave := sync.OnceFunc(func() { c.Limiter.Release(1) })
		defer leave()
		defer time.AfterFunc(slowRequestAfter, leave).Stop()
	}

	var connection atomic.Pointer[net.Conn]
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) { connection.Store(&info.Conn) }})
	reply := Reply{URL: request.URL, Proxied: c.Proxied(request.URL)}
	reply.Err = c.exchange(ctx, request, &reply)
	if used := connection.Load(); used != nil {
		reply.Peer, reply.Err = (*used).RemoteAddr().String(), withAlert(reply.Err, *used)
	}
	if reply.Err != nil && ctx.Err() != nil {
		reply.Err = ctx.Err()
	}
	return reply
}

// Proxied says whether requests to the URL go through a proxy.
func (n Network) Proxied(target *url.URL) bool {
	if n.Proxy == nil {
		return false
	}
	proxy, err := n.Proxy(&http.Request{URL: target})
	return err == nil && proxy != nil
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
	body, err := readBody(response.Body)
	if err == nil {
		reply.Status, reply.Header, reply.Body = response.StatusCode, response.Header, body
	}
	return err
}

// registerSecrets tells the redactor what the server or the proxy could echo.
func (c Client) registerSecrets(request *http.Request) {
	// An AWS signature is good for one request only, and the rest of that header is no secret.
	if credential := request.Header.Get("Authorization"); !strings.HasPrefix(credential, "AWS4-") {
		c.Secrets.keepWhileUsed(credentialSecrets(credential))
	}
	if c.Proxy == nil {
		return
	}
	if proxy, err := c.Proxy(request); err == nil && proxy != nil && proxy.User != nil {
		password, _ := proxy.User.Password()
		c.Secrets.AddCredential("Basic " + base64.StdEncoding.EncodeToString([]byte(proxy.User.Username()+":"+password)))
	}
}

func (c Client) tlsConfig() *tls.Config {
	return &tls.Config{RootCAs: c.Roots, Certificates: c.Certificates, MinVersion: tls.VersionTLS12}
}

// readBody also unpacks gzip that the transport did not ask for, or that came without its header.
func readBody(body io.Reader) ([]byte, error) {
	buffered := bufio.NewReader(body)
	body = buffered
	magic, err := buffered.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(magic) == "\x1f\x8b" {
		if body, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	content, err := io.ReadAll(io.LimitReader(body, maxBodyBytes+1))
	if len(content) > maxBodyBytes {
		return nil, errTooLarge
	}
	return bytes.TrimPrefix(content, []byte("\xef\xbb\xbf")), err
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
	if !roots.AppendCertsFromPEM([]byte(strings.TrimPrefix(pem, "\ufeff"))) {
		return c, errors.New("it holds no PEM certificate")
	}
	c.Roots = roots
	return c, nil
}
