package endpoint_test

import (
	"context"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"syscall"
	"testing"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/service/endpoint"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

// backends serve one port on 127.0.0.1 to 127.0.0.3. Dials to 127.0.0.4 are refused, to .5 stay silent, and to IPv6 have no route.
type backends struct {
	port   string
	mu     sync.Mutex
	dialed map[string]int
}

func startBackends(t *testing.T) *backends {
	b := &backends{port: "0"}
	for _, host := range []string{"127.0.0.1", "127.0.0.2", "127.0.0.3"} {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", net.JoinHostPort(host, b.port))
		if err != nil {
			t.Skipf("this machine has one loopback address: %v", err)
		}
		_, b.port, _ = net.SplitHostPort(listener.Addr().String())
		server := &http.Server{Handler: http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})}
		go func() { _ = server.Serve(listener) }()
		t.Cleanup(func() { _ = server.Close() })
	}
	return b
}

func (b *backends) control(ctx context.Context, _, address string, _ syscall.RawConn) error {
	host := netip.MustParseAddrPort(address).Addr()
	switch {
	case host.Is6():
		return syscall.ENETUNREACH
	case host.String() == "127.0.0.4":
		return syscall.ECONNREFUSED
	case host.String() == "127.0.0.5":
		<-ctx.Done()
		return ctx.Err()
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.dialed[host.String()]++
	return nil
}

func TestAttemptsSpreadOverTheAddressesThatCanBeReached(t *testing.T) {
	b := startBackends(t)
	for _, c := range []struct {
		records       []string
		within        string
		state, dialed string
	}{
		{[]string{"A 127.0.0.1", "A 127.0.0.2", "A 127.0.0.3"}, "", "", "map[127.0.0.1:1 127.0.0.2:1 127.0.0.3:1]"},
		{[]string{"A 127.0.0.1", "A 127.0.0.2", "AAAA ::1"}, "", "", "map[127.0.0.1:2 127.0.0.2:1]"},
		{[]string{"A 127.0.0.4", "A 127.0.0.5", "A 127.0.0.2"}, "", "", "map[127.0.0.2:3]"},
		{[]string{"A 127.0.0.1", "A 127.0.0.2", "A 127.0.0.3"}, "127.0.0.2", "", "map[127.0.0.2:3]"},
		{[]string{"A 127.0.0.4"}, "", "connection refused", "map[]"},
	} {
		testenv.DNS.Set("many.example.test", c.records...)
		client, address := testenv.Client(), "many.example.test:"+b.port
		client.Dialer.ControlContext = b.control
		if c.within != "" {
			within, err := httpcall.ParseRange(c.within)
			testenv.NoError(t, err)
			client.AddressGuard = httpcall.AddressGuard{Host: "many.example.test", Ranges: httpcall.Ranges{within}}
		}
		target, err := httpcall.ParseURL("http://" + address)
		testenv.NoError(t, err)
		probes := map[string]wait.Probe{
			"http": endpoint.HTTP{Request: httpcall.Request{Method: http.MethodGet, URL: target, Header: http.Header{}}}.Probe(client),
			"tcp":  endpoint.Port{Address: address}.Probe(client),
		}
		for _, kind := range slices.Sorted(maps.Keys(probes)) {
			b.dialed = map[string]int{}
			for range 3 {
				seen := probes[kind](t.Context())
				testenv.Equal(t, seen.Verdict == wait.Ready, c.state == "")
				testenv.Equal(t, seen.State, c.state)
			}
			testenv.Equal(t, kind+fmt.Sprint(b.dialed), kind+c.dialed)
		}
	}
}
