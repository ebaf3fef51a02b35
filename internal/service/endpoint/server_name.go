package endpoint

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/netip"
	"net/url"
	"syscall"

	"terraform-provider-readiness/internal/probe"
)

// doNamed is Do, with the Host header's name as the default TLS name of an IP address.
// If that handshake fails, nothing was sent, and the server may still have a certificate for the address itself.
func doNamed(ctx context.Context, c probe.Client, request probe.Request) probe.Reply {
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

func nameBehindAddress(request probe.Request) string {
	if _, err := netip.ParseAddr(request.URL.Hostname()); err != nil || request.URL.Scheme != "https" {
		return ""
	}
	name, err := probe.ParseHostName((&url.URL{Host: request.Header.Get("Host")}).Hostname())
	if err != nil || name == request.URL.Hostname() {
		return ""
	}
	return name
}

func handshakeFailed(reply probe.Reply) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](reply.Err)
	return reply.Peer == "" && (untrusted || probe.IsAlert(reply.Err) || errors.Is(reply.Err, io.EOF) ||
		errors.Is(reply.Err, syscall.ECONNRESET))
}
