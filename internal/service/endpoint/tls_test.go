package endpoint_test

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/service/endpoint"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// certifiedFor is a server's settings with a certificate for that host alone, which the client then trusts.
func certifiedFor(t *testing.T, client *httpcall.Client, host string) *tls.Config {
	t.Helper()
	public, private, err := ed25519.GenerateKey(rand.Reader)
	testenv.NoError(t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), DNSNames: []string{host}}
	if address := net.ParseIP(host); address != nil {
		template.DNSNames, template.IPAddresses = nil, []net.IP{address}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	testenv.NoError(t, err)
	parsed, err := x509.ParseCertificate(der)
	testenv.NoError(t, err)
	client.Roots = client.Roots.Clone()
	client.Roots.AddCert(parsed)
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}}
}

func tryEndpoint(ctx context.Context, client httpcall.Client, address string, e endpoint.HTTP) wait.Observation {
	e.Method = http.MethodGet
	e.URL, _ = url.Parse(address)
	return e.Probe(client)(ctx)
}

func TestTheTLSName(t *testing.T) {
	const app, refused = "app.example.test", "TLS certificate not accepted"
	for _, c := range []struct{ certificate, urlHost, host, serverName, wantSent, wantState string }{
		{app, "127.0.0.1", "", app, app, ""},
		{app, "127.0.0.1", "App.Example.test:8443", "", app, ""},
		{app, "127.0.0.1", "other.test", app, app, ""},
		{"127.0.0.1", "127.0.0.1", app, "", "", ""},
		{"localhost", "localhost", app, "", "localhost", ""},
		{app, "localhost", app, "", "", refused},
		{app, "127.0.0.1", "other.test", "", "", refused},
		{"127.0.0.1", "127.0.0.1", "", app, "", refused},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			client := testenv.Client()
			server := testenv.Started(t, sim.NewServer(certifiedFor(t, &client, c.certificate)))
			server.Script("", sim.Always(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
				testenv.Equal(t, r.TLS.ServerName, c.wantSent)
			}))
			seen := tryEndpoint(t.Context(), client, server.Named(c.urlHost),
				endpoint.HTTP{ServerName: c.serverName, Request: httpcall.Request{Header: http.Header{"Host": {c.host}}}})
			testenv.Equal(t, seen.State, c.wantState)
			if c.wantState == "" {
				testenv.Equal(t, server.Count(""), 1)
			} else {
				testenv.Contains(t, message.Spell(seen.Hint, message.HCL), "server_name")
			}
		})
	}
}

func TestTLSSettingsStayWithTheirOrigin(t *testing.T) {
	client := testenv.Client()
	config := certifiedFor(t, &client, "app.example.test")
	home, away := testenv.Started(t, sim.NewServer(config)), testenv.Started(t, sim.NewServer(config))
	home.Script("/near", sim.Always(sim.Text(302, "", "Location", "/end")))
	home.Script("/end", sim.Always(sim.Blank))
	home.Script("/far", sim.Always(sim.Text(302, "", "Location", away.URL)))
	proxied := client
	proxied.Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(away.URL) }
	for _, e := range []endpoint.HTTP{{ServerName: "app.example.test"}, {Insecure: true},
		{Request: httpcall.Request{Header: http.Header{"Host": {"app.example.test"}}}}} {
		e.FollowRedirects = true
		testenv.Equal(t, tryEndpoint(t.Context(), client, home.URL+"/near", e).Verdict, wait.Ready)
		testenv.Equal(t, tryEndpoint(t.Context(), client, home.URL+"/far", e).State, "TLS certificate not accepted")
		testenv.Contains(t, tryEndpoint(t.Context(), proxied, home.URL+"/end", e).Detail, "proxyconnect", "x509")
	}
	testenv.Equal(t, away.Count(""), 0)
}

func TestAServerWithOnlyHTTP2(t *testing.T) {
	var opened, closed atomic.Int64
	start := func(auth tls.ClientAuthType) *httptest.Server {
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			testenv.Equal(t, r.ProtoMajor, 2)
			if r.URL.Path == "/hang" {
				_ = http.NewResponseController(w).Flush()
				<-r.Context().Done()
			}
		}))
		server.TLS, server.EnableHTTP2 = sim.TLS(), true
		server.TLS.NextProtos, server.TLS.ClientAuth = []string{"h2"}, auth
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
			if counter := map[http.ConnState]*atomic.Int64{http.StateNew: &opened,
				http.StateClosed: &closed}[state]; counter != nil {
				counter.Add(1)
			}
		}
		server.StartTLS()
		return testenv.Started(t, server)
	}
	server, strict := start(tls.NoClientCert), start(tls.RequireAnyClientCert)
	before := goleak.IgnoreCurrent()
	for range 20 {
		testenv.Equal(t, tryEndpoint(t.Context(), testenv.Client(), server.URL, endpoint.HTTP{}).Verdict, wait.Ready)
		seen := tryEndpoint(t.Context(), testenv.Client(), strict.URL, endpoint.HTTP{})
		testenv.Contains(t, seen.State+": "+seen.Detail, "TLS handshake failed")
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	testenv.Equal(t, tryEndpoint(ctx, testenv.Client(), server.URL+"/hang", endpoint.HTTP{}).TimedOut, true)
	testenv.Eventually(t, "every connection closed", func() bool { return closed.Load() == opened.Load() })
	testenv.Equal(t, opened.Load(), 41)
	goleak.VerifyNone(t, before)
}

func TestExpectedHeaders(t *testing.T) {
	server := testenv.Started(t, sim.NewServer(nil))
	server.Script("", sim.Always(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header()["x-version"], w.Header()["Set-Cookie"] = []string{"v1", "v2"}, []string{"id=hush"}
		w.Header().Set("Location", "/in#code=hush")
	}))
	for _, c := range [][3]string{
		{"X-Version", "v2", ""},
		{"Set-Cookie", "id=hush", ""},
		{"X-Version", "V2", `X-Version: expected "V2", got "v1" and "v2"`},
		{"X-Absent", "", `X-Absent: expected "", got no such header`},
		{"Set-Cookie", "id=other", "Set-Cookie: expected [redacted], got [redacted]"},
		{"Location", "/", `Location: expected "/", got "/in#[redacted]"`},
	} {
		seen := tryEndpoint(t.Context(), testenv.Client(), server.URL, endpoint.HTTP{ExpectHeaders: http.Header{c[0]: {c[1]}}})
		testenv.Equal(t, seen.Detail, c[2])
		testenv.Equal(t, seen.Verdict == wait.Ready, c[2] == "")
	}
}
