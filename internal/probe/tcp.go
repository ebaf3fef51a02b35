package probe

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"strings"

	"terraform-provider-readiness/internal/wait"
)

// ParseAddress reads host:port.
func ParseAddress(text string) (string, error) {
	host, port, err := net.SplitHostPort(strings.TrimSpace(text))
	if err != nil || strings.Contains(text, "/") {
		return "", errors.New("it must be a host and a port, such as db.example.com:5432 or [::1]:5432, with no scheme")
	}
	if host, err = ParseHostName(host); err != nil {
		return "", err
	}
	port, err = parsePort(port)
	return net.JoinHostPort(host, port), err
}

// Port is a TCP address that must accept a connection.
type Port struct {
	Address string
	TLS     bool
	// ServerName defaults to the address's host.
	ServerName string
}

// TCP is the probe for a port. It uses no proxy.
func (c Client) TCP(port Port) wait.Probe {
	dial := c.Dialer.DialContext
	if port.TLS {
		config := c.tlsConfig()
		config.ServerName = port.ServerName
		dial = (&tls.Dialer{NetDialer: &c.Dialer, Config: config}).DialContext
	}
	return func(ctx context.Context) wait.Observation {
		connection, err := dial(ctx, "tcp", port.Address)
		if err != nil {
			return Unreachable(err)
		}
		defer connection.Close()
		return wait.Observation{Verdict: wait.Ready}
	}
}
