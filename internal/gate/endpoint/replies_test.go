package endpoint_test

import (
	"bytes"
	"compress/gzip"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"terraform-provider-readiness/internal/gate/endpoint"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

const twoSeconds = `timeouts = { create = "2s" }`

var (
	withRoot              = fmt.Sprintf("ca_pem = %q", sim.Root().CertPEM)
	withClientCertificate = fmt.Sprintf("%s, client_cert_pem = %q, client_key_pem_wo = %q",
		withRoot, sim.Leaf().CertPEM, sim.Leaf().KeyPEM)
)

func httpCheck(url, more string) string { return fmt.Sprintf("http = [{ url = %q, %s }]; ", url, more) }

func gzipped(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(writer, text)
	_ = writer.Close()
	return packed.String()
}

func TestHTTPChecks(t *testing.T) {
	const health = `state_path = "status", states = { ready = ["UP", "9007199254740993"], failed = ["DOWN"] }`
	text := sim.Text
	for name, c := range map[string]struct {
		entry string
		// The last reply must be the one that ends the wait.
		replies   []sim.Reply
		complaint []string
	}{
		"any 2xx": {"", []sim.Reply{text(404, ""), text(503, ""), text(302, "", "Location", "/"), sim.Reset,
			text(204, "")}, nil},
		"listed statuses": {"status = [401]", []sim.Reply{text(200, ""), text(401, "")}, nil},
		"a pattern": {`body_regex = "v2\\.\\d"`,
			[]sim.Reply{text(200, "v1.0"), text(500, "v2.0"), text(200, "v2.0")}, nil},
		"a state": {health, []sim.Reply{sim.Blank, sim.LoginPage, text(200, `{}`),
			text(503, `{"status":"UP"}`), text(200, `{"status":" up"}`)}, nil},
		"a mark": {health, []sim.Reply{text(200, "\ufeff"+`{"status":"UP"}`, "Content-Type", "text/html")}, nil},
		"gzip":   {health, []sim.Reply{text(200, gzipped(`{"status":"UP"}`), "Content-Encoding", "gzip")}, nil},
		"a big number": {health, []sim.Reply{text(200, `{"status":9007199254740992}`),
			text(200, `{"status":9007199254740993}`)}, nil},
		"a failed state": {`name = "app", ` + health, []sim.Reply{text(503, `{"status":"DOWN"}`)},
			[]string{"app", `status is "DOWN"`}},
	} {
		t.Run(name, func(t *testing.T) {
			server := testenv.Started(t, sim.NewServer(sim.TLS()))
			server.Script("", gatetest.OnceEach(c.replies...)...)
			gatetest.WaitOnLoopback(t, fmt.Sprintf("ca_file = %q", testenv.RootFile), endpoint.Definition,
				httpCheck(server.URL, c.entry)+`timeouts = { create = "20s" }`).FailsIf(c.complaint)
			testenv.Equal(t, server.Count(""), len(c.replies))
		})
	}
}

func TestRedirectsCarryNoSecretAway(t *testing.T) {
	asking := sim.TLS()
	asking.ClientAuth = tls.RequestClientCert
	home, away := testenv.Started(t, sim.NewServer(asking)), testenv.Started(t, sim.NewServer(asking))
	home.Script("/start", sim.Always(sim.Text(307, "", "Location", "/near")))
	home.Script("/near", sim.Always(sim.Text(307, "", "Location", away.URL)))
	home.Script("/back", sim.Always(sim.Blank))
	home.Script("/loop", sim.Always(sim.Text(302, "", "Location", "/loop")))
	away.Script("", sim.Always(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		testenv.Equal(t, len(r.TLS.PeerCertificates), 0)
		sim.Text(303, "", "Location", home.URL+"/back")(w, r, nil)
	}))
	follow := func(path, more string) gatetest.Ending {
		entry := withClientCertificate + `, method = "POST", headers_wo = { X-Key = "hush-hush" }, ` + more
		return gatetest.WaitOnLoopback(t, "", endpoint.Definition, httpCheck(home.URL+path, entry)+`grace = "0s"`)
	}
	follow("/start", "").Fails("redirect to /near", "follow_redirects = true")
	follow("/loop", "follow_redirects = true").Fails("never end")
	follow("/start", `follow_redirects = true, body_wo = "hush-hush"`).Fails("secret body was not sent")
	follow("/start", `follow_redirects = true, body = "plain"`).Opens()
	testenv.Equal(t, home.Requests("/near")[0].Header.Get("X-Key"), "hush-hush")
	testenv.Equal(t, away.Requests("")[0].Body, "plain")
	testenv.Lacks(t, fmt.Sprint(away.Requests(""), home.Requests("GET /back")[0]), "hush-hush")
}

func TestTLSAndTCP(t *testing.T) {
	t.Parallel()
	mutual := sim.TLS()
	mutual.ClientAuth = tls.RequireAndVerifyClientCert
	strict, secure := testenv.Started(t, sim.NewServer(mutual)), testenv.Started(t, sim.NewServer(sim.TLS()))
	plain := testenv.Started(t, sim.NewServer(nil))
	strict.Script("", sim.Always(sim.Blank))
	tcp := func(server *sim.Server, more string) string {
		return fmt.Sprintf("tcp = [{ address = %q, %s }]; ", server.Address(), more)
	}
	named := func(name string) string { return `tls = true, server_name = "` + name + `", ` + withRoot }

	for name, c := range map[string]struct{ checks, complaint string }{
		"an unknown root":       {httpCheck(strict.URL, ""), "TLS certificate not accepted"},
		"no client certificate": {httpCheck(strict.URL, withRoot), "TLS handshake failed"},
		"TCP, an unknown root":  {tcp(secure, "tls = true"), "unknown authority"},
		"TCP, another name":     {tcp(secure, named("other.test")), "not other.test"},
		"TCP, no TLS":           {tcp(plain, "tls = true"), "TLS handshake failed"},
		"TCP, a closed port":    {fmt.Sprintf("tcp = [{ address = %q }]; ", testenv.ClosedAddress(t)), "connection refused"},
		"both, verified":        {httpCheck(strict.URL, withClientCertificate) + tcp(secure, named("db.example.test")), ""},
		"TCP alone":             {tcp(strict, ""), ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if c.complaint == "" {
				gatetest.WaitOnLoopback(t, "", endpoint.Definition, c.checks+`timeouts = { create = "20s" }`).Opens()
			} else {
				gatetest.WaitOnLoopback(t, "", endpoint.Definition, c.checks+twoSeconds).Fails(c.complaint)
			}
		})
	}
}

func TestDNSChecks(t *testing.T) {
	t.Parallel()
	own := testenv.Started(t, sim.NewDNS())
	long := strings.Repeat("x", 250)
	for name, server := range map[string]*sim.DNS{"system": testenv.DNS, "named": own} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server.Set("db.dns.test", "A 10.0.0.1", "A 10.0.0.2", "AAAA fd00::1")
			server.Set("alias.dns.test", "CNAME db.dns.test.")
			server.Set("_proof.dns.test", `TXT "say \"é\"" " twice"`, `TXT "`+long+`" "`+long+`" "`+long+`"`)
			resolve := func(timeouts string, entries ...string) gatetest.Ending {
				if server == own {
					for i := range entries {
						entries[i] += fmt.Sprintf(", server = %q", own.Address)
					}
				}
				return gatetest.WaitOnLoopback(t, "", endpoint.Definition,
					"dns = [{ "+strings.Join(entries, " }, { ")+" }]; "+timeouts)
			}
			resolve(twoSeconds,
				`name = "absent.dns.test"`,
				`name = "db.dns.test", values = ["10.0.0.1", "10.0.0.3"]`,
				`name = "db.dns.test", within_cidrs = ["10.0.0.0/8"]`,
				`name = "db.dns.test", type = "CNAME"`,
			).Fails("absent.dns.test", "no such host", "dns[1]", "another value",
				"dns[2]", "outside the expected ranges", "fd00::1", "dns[3]", "no record of that type")
			resolve(`timeouts = { create = "20s" }`,
				`name = "ALIAS.dns.test.", type = "a", values = ["10.0.0.2"], within_cidrs = ["10.0.0.0/8"]`,
				`name = "db.dns.test", type = "AAAA", values = ["FD00:0::1"]`,
				`name = "alias.dns.test", type = "CNAME", values = ["DB.dns.test."]`,
				`name = "_proof.dns.test", type = "TXT", values = ["say \"é\" twice", "`+long+long+long+`"]`,
			).Opens()
		})
	}
}

func TestAGateThatOpensAtItsTimeoutWarns(t *testing.T) {
	c := gatetest.NewCloud(t)
	flapping := gatetest.OnceEach(gatetest.Healthy, gatetest.Unhealthy, gatetest.Healthy, gatetest.Unhealthy, gatetest.Healthy, gatetest.Unhealthy)
	c.ARM.Script("", append(flapping, sim.Always(gatetest.Healthy))...)
	synctest.Test(t, func(t *testing.T) {
		ended := c.Wait(t, endpoint.Definition, gatetest.BalancedURL+`timeouts = { create = "8s" }`).Opens()
		testenv.Contains(t, ended.Said, "The gate opened at its timeout", "from 3s to 12s")
		testenv.Contains(t, ended.Result("summary"), "12s", "3 relapses")
	})
}
