package endpoint

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"strings"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/wait"
)

// ParseAddress reads host:port.
func ParseAddress(text string) (string, error) {
	host, port, err := net.SplitHostPort(strings.TrimSpace(text))
	if err != nil || strings.Contains(text, "/") {
		return "", errors.New("it must be a host and a port, such as db.example.com:5432 or [::1]:5432, with no scheme")
	}
	if host, err = httpcall.ParseHostName(host); err != nil {
		return "", err
	}
	port, err = httpcall.ParsePort(port)
	return net.JoinHostPort(host, port), err
}

// Port is a TCP address that must accept a connection.
type Port struct {
	Address string
	TLS     bool
	// ServerName defaults to the address's host.
	ServerName string
}

// Probe connects with the client's dialer and roots. It uses no proxy.
func (port Port) Probe(c httpcall.Client) wait.Probe {
	next, config := rotating(c), c.TLSConfig()
	host, _, _ := net.SplitHostPort(port.Address) // Dial reports a bad address.
	config.ServerName = cmp.Or(port.ServerName, host)
	return func(ctx context.Context) wait.Observation {
		connection, err := next().Dial(ctx, port.Address)
		if err != nil {
			return httpcall.Unreachable(err)
		}
		if port.TLS {
			secured := tls.Client(connection, config)
			connection, err = secured, secured.HandshakeContext(ctx)
		}
		defer connection.Close()
		if err != nil {
			return httpcall.Unreachable(err)
		}
		return wait.Observation{Verdict: wait.Ready}
	}
}
