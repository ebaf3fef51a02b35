package endpoint

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/netip"
	"net/url"
	"syscall"

	"terraform-provider-readiness/internal/httpcall"
)

// doNamed is Do, with the Host header's name as the default TLS name of an IP address.
// If that handshake fails, nothing was sent, and the server may still have a certificate for the address itself.
func doNamed(ctx context.Context, c httpcall.Client, request httpcall.Request) httpcall.Reply {
	name := nameBehindAddress(request)
	if name == "" || c.Handshake.ServerName != "" {
		return c.Do(ctx, request)
	}
	named := c
	named.Handshake.ServerName = name
	reply := named.Do(ctx, request)
	if handshakeFailed(reply) {
		if byAddress := c.Do(ctx, request); byAddress.Peer != "" {
			return byAddress
		}
	}
	return reply
}

func nameBehindAddress(request httpcall.Request) string {
	if _, err := netip.ParseAddr(request.URL.Hostname()); err != nil || request.URL.Scheme != "https" {
		return ""
	}
	name, err := httpcall.ParseHostName((&url.URL{Host: request.Header.Get("Host")}).Hostname())
	if err != nil || name == request.URL.Hostname() {
		return ""
	}
	return name
}

func handshakeFailed(reply httpcall.Reply) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](reply.Err)
	return reply.Peer == "" && (untrusted || httpcall.IsAlert(reply.Err) || errors.Is(reply.Err, io.EOF) ||
		errors.Is(reply.Err, syscall.ECONNRESET))
}
