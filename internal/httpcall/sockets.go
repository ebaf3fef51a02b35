package httpcall

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"syscall"
)

// Handshake is how an endpoint's TLS differs from that of the clouds' own APIs.
type Handshake struct {
	ServerName           string
	Insecure, OfferHTTP2 bool
}

var errNotTaken = fmt.Errorf("the HTTP/2 server did not take the request: %w", io.ErrUnexpectedEOF)

// sockets is a transport for one request on one connection, which closes when ctx ends.
// A kept connection would sample one backend for ever, and miss a change in DNS.
func (c Client) sockets(ctx context.Context, request *http.Request) *http.Transport {
	var dialed atomic.Bool
	dial := func(_ context.Context, _, address string) (net.Conn, error) {
		if dialed.Swap(true) { // net/http would send again whatever an HTTP/2 server turns away.
			return nil, errNotTaken
		}
		connection, err := c.Dial(ctx, address)
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { _ = connection.Close() })
		if c.Handshake.OfferHTTP2 {
			return readToEnd{connection}, nil
		}
		return connection, nil
	}

	config := c.TLSConfig()
	config.ServerName, config.InsecureSkipVerify = c.Handshake.ServerName, c.Handshake.Insecure
	transport := &http.Transport{
		Proxy:                  c.Proxy,
		OnProxyConnectResponse: checkTunnel,
		DialContext:            dial,
		TLSClientConfig:        config,
		ForceAttemptHTTP2:      c.Handshake.OfferHTTP2 && !needsHTTP1(request.Header),
		DisableKeepAlives:      true,
		MaxResponseHeaderBytes: maxHeaderBytes,
		// By default it would take in 4 MiB of a reply that is still queued.
		HTTP2: &http.HTTP2Config{MaxReceiveBufferPerStream: 2 * smallBodyBytes},
	}
	if proxy := c.proxyFor(request); proxy != nil && proxy.Scheme == "https" {
		// net/http would use the endpoint's settings for the proxy too, and so could hand its password to anyone.
		transport.DialTLSContext = func(_ context.Context, network, address string) (net.Conn, error) {
			connection, err := dial(ctx, network, address)
			if err != nil {
				return nil, err
			}
			forProxy := c.TLSConfig()
			forProxy.ServerName = proxy.Hostname()
			secured := tls.Client(connection, forProxy)
			return secured, secured.HandshakeContext(ctx)
		}
	}
	return transport
}

// readToEnd leaves a server's hang-up for the next read to report, after any TLS alert that says why.
// The HTTP/2 client would give up at the failed write.
type readToEnd struct{ net.Conn }

func (c readToEnd) Write(data []byte) (int, error) {
	written, err := c.Conn.Write(data)
	if errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ECONNRESET) {
		return len(data), nil
	}
	return written, err
}

// needsHTTP1 says that the request has a header that HTTP/2 forbids.
func needsHTTP1(header http.Header) bool {
	return header["Connection"] != nil || header["Upgrade"] != nil || header["Transfer-Encoding"] != nil || header["Te"] != nil
}

// withAlert recovers the server's TLS alert, such as for a missing client certificate, which the HTTP/2 client can drop.
func withAlert(err error, connection net.Conn) error {
	secured, isTLS := connection.(*tls.Conn)
	if err == nil || !isTLS || secured.ConnectionState().NegotiatedProtocol != "h2" {
		return err
	}
	_ = secured.NetConn().Close() // The read must not block. It returns the error that ended the connection.
	if _, last := secured.Read(make([]byte, 1)); IsAlert(last) {
		return last
	}
	return err
}

// IsAlert says that the server ended the connection with a TLS alert.
func IsAlert(err error) bool {
	failure, isOp := errors.AsType[*net.OpError](err)
	return isOp && failure.Op == "remote error"
}
