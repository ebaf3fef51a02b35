// Package testenv keeps tests away from the machine's credentials and from every network but loopback.
package testenv

import (
	"context"
	"crypto/tls"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/redact"
	"terraform-provider-readiness/internal/sim"
)

var (
	// DNS is the only name server that tests can reach.
	DNS *sim.DNS
	// RootFile holds the simulator's root certificate.
	RootFile string
)

// Main runs a package's tests in an empty environment. Each setup runs after that is made.
func Main(m *testing.M, setups ...func() error) {
	home, err := os.MkdirTemp("", "readiness-test")
	if err == nil {
		err = isolate(home)
	}
	for _, setup := range setups {
		if err == nil {
			err = setup()
		}
	}
	code := 1
	if err == nil {
		code = m.Run()
	} else {
		log.Print(err)
	}
	_ = os.RemoveAll(home)
	os.Exit(code)
}

// outer is the environment from before Main cleared it.
var outer = os.Environ()

func isolate(home string) error {
	variables := map[string]string{"HOME": home, "ARM_USE_CLI": "false", "AWS_EC2_METADATA_DISABLED": "true",
		"CHECKPOINT_DISABLE": "1"}
	for _, kept := range []string{"PATH", "TMPDIR", "SYSTEMROOT", "TF_ACC_TERRAFORM_PATH", "READINESS_UPDATE", "READINESS_ERRORS"} {
		variables[kept] = os.Getenv(kept)
	}
	os.Clearenv()
	for name, value := range variables {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	DNS = sim.NewDNS()
	http.DefaultTransport = Transport() // An SDK that ignores our client is confined too.
	RootFile = filepath.Join(home, "root.pem")
	return os.WriteFile(RootFile, []byte(sim.Root().CertPEM), 0o600)
}

func onlyLoopback(_ context.Context, _, address string, _ syscall.RawConn) error {
	if target, err := netip.ParseAddrPort(address); err != nil || !target.Addr().IsLoopback() {
		return fmt.Errorf("tests may not dial %s", address)
	}
	return nil
}

// Network resolves names through DNS, and refuses to dial anything but loopback.
func Network() httpcall.Network {
	return httpcall.Network{Dialer: net.Dialer{
		ControlContext: onlyLoopback,
		Resolver: &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, DNS.Address)
		}},
	}}
}

// Client is a client on Network that trusts the simulator.
func Client() httpcall.Client {
	return httpcall.Client{Network: Network(), Roots: sim.Roots(), Secrets: &redact.Redactor{}}
}

// Transport is the same for other people's clients.
func Transport() *http.Transport {
	dialer := Network().Dialer
	return &http.Transport{
		DialContext: dialer.DialContext, DisableKeepAlives: true,
		TLSClientConfig: &tls.Config{RootCAs: sim.Roots(), MinVersion: tls.VersionTLS12},
	}
}

// Started closes a server at the end of the test.
func Started[S interface{ Close() }](t testing.TB, server S) S {
	t.Cleanup(server.Close)
	return server
}

// Workspace starts a workspace with TLS.
func Workspace(t testing.TB) *sim.Workspace { return Started(t, sim.NewWorkspace(sim.TLS())) }

// File writes a temporary file that its owner may also run, and returns its path.
func File(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}
