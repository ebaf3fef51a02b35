package testenv

import (
	"net"
	"testing"
)

// ClosedAddress refuses connections. It is the client's end of an open one, so no other test can come to listen there.
func ClosedAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	NoError(t, err)
	client, err := net.Dial("tcp", listener.Addr().String())
	NoError(t, err)
	t.Cleanup(func() { _, _ = client.Close(), listener.Close() })
	return client.LocalAddr().String()
}
