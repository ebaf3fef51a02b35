package provider_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

const theEndpoint = "readiness_endpoint_gate.this"

func endpointGate(arguments ...string) string {
	return "resource \"readiness_endpoint_gate\" \"this\" {\n  stable_for = \"0s\"" + quick +
		strings.Join(arguments, "\n") + "\n}\n"
}

func httpEntry(url, more string) string { return block("http", fmt.Sprintf("url = %q; %s", url, more)) }

const giveUp = `timeouts { create = "2s" }`

func TestTheRequestAndItsSecrets(t *testing.T) {
	a, server := accept(t), testenv.Started(t, sim.NewServer(nil))
	server.Script("", sim.Times(1, sim.Echo(401)), sim.Always(sim.Blank))
	config := func(key, more string) string {
		return endpointGate(httpEntry(server.URL+"/a b?q=x y",
			`method = "post"; headers = { Host = "app.example.test", X-Plain = "1" }; `+
				`headers_wo = { X-Key = "`+key+`" }; body_wo = jsonencode({ password = "body-secret" })`),
			`headers_wo = { Authorization = "Basic c2hhcmVk" }`, more)
	}
	a.run(
		step{Config: config("entry-secret", `grace = "0s"`), ExpectError: says("HTTP 401, expected 2xx", "[redacted]")},
		step{Config: config("entry-secret", ""), Check: then(theEndpoint, func(got map[string]string) {
			testenv.Lacks(t, fmt.Sprint(got, a.said()), "entry-secret", "body-secret", "c2hhcmVk")
		})},
		step{Config: config("rotated", ""), PlanOnly: true},
		step{Config: config("rotated", `grace = "1s"`), PlanOnly: true},
	)
	testenv.Equal(t, server.Count(""), 2)
	sent := server.Requests("POST /a")[1]
	testenv.Contains(t, fmt.Sprint(sent.URL, sent.Header, sent.Body), "/a%20b?q=x%20y", "entry-secret",
		"Basic c2hhcmVk", "X-Plain:[1]", "application/json", "body-secret")
}

var clientCertificate = fmt.Sprintf("ca_pem = %q; client_cert_pem = %q; client_key_pem_wo = %q", sim.Root().CertPEM,
	sim.Leaf().CertPEM, sim.Leaf().KeyPEM)

func TestAuthWaitsForAnyObject(t *testing.T) {
	a, ws, entra := accept(t), testenv.Workspace(t), testenv.Started(t, sim.NewEntra())
	vault := testenv.Started(t, sim.NewARM(entra, "https://vault.azure.net/.default"))
	vault.On("GET /secrets/s", sim.ARMError(401, "Expired", "m"), sim.Blank)
	ws.Script("/warehouses", sim.Times(2, sim.NoWorkers))
	credentials := providerBlock(azureSettings(entra, bySecret) +
		fmt.Sprintf("\ndatabricks {\nclient_id = %q\nclient_secret = %q\n}", sim.ClientID, sim.ClientSecret))
	a.run(step{Config: credentials + endpointGate(fmt.Sprintf(`http {
  url = "%s/api/2.1/unity-catalog/catalogs"
  auth = "databricks"
  state_path = "map(&name, catalogs)"
  states { ready = ["main"] }
}
http {
  url = "%[1]s/api/2.0/sql/warehouses"
  auth = "databricks"
}
http {
  url = "%s/secrets/s"
  auth = "azure"
  scope = "https://vault.azure.net/.default"
}`, ws.URL, vault.URL))})
	testenv.Equal(t, entra.Count("/token"), 2)
}

// The built binary reads the proxy from its environment. The names exist only inside the proxy, so nothing resolves them.
func TestAProxyFromTheEnvironment(t *testing.T) {
	t.Parallel()
	proxy, origin := testenv.Started(t, sim.NewServer(nil)), testenv.Started(t, sim.NewServer(sim.TLS()))
	origin.Script("", sim.Always(sim.Blank))
	proxy.Script("", sim.Always(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		if r.Method != http.MethodConnect {
			return
		}
		upstream, err := net.Dial("tcp", origin.Address())
		client, _, hijackErr := http.NewResponseController(w).Hijack()
		if err != nil || hijackErr != nil {
			t.Error(err, hijackErr)
			return
		}
		defer client.Close()
		defer upstream.Close()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(upstream, client) }()
		_, _ = io.Copy(client, upstream)
	}))
	project := testenv.NewProject(t, providerBlock("")+
		endpointGate(`http { url = "https://app.example.test/health" }
http { url = "http://plain.example.test/" }`))
	project.Env = []string{"HTTPS_PROXY=" + proxy.URL, "HTTP_PROXY=" + proxy.URL}
	project.Run("apply")
	testenv.AtLeast(t, origin.Count("/health"), 1)
	testenv.AtLeast(t, proxy.Count("GET /"), 1)
}

func TestEndpointGateValidation(t *testing.T) {
	entry := func(more string) string { return httpEntry("https://h.example.test", more) }
	wantRefusals(t, "readiness_endpoint_gate", []refusal{
		{``, "Invalid http", "no check"},
		{`http { url = null }`, "Invalid http[0]", "needs url"},
		{httpEntry("h.example.test/health", ""), "Invalid http[0].url", "https://"},
		{httpEntry("https://user:pass@h.example.test", ""), "Invalid http[0].url", "password"},
		{entry(`body_regex = "["`), "Invalid http[0].body_regex", "RE2"},
		{entry(`state_path = "a."; states { ready = ["x"] }`), "Invalid http[0].state_path", "JMESPath"},
		{entry(`state_path = "a"`), "Invalid http[0].state_path", "never open"},
		{entry(`states { ready = ["x"] }`), "Invalid http[0].states", "needs state_path"},
		{entry(`status = []`), "Invalid http[0].status", "empty"},
		{entry(`method = "HEAD"; body_regex = "x"`), "Invalid http[0].method", "no body"},
		{entry(`ca_pem = "ca.pem"`), "Invalid http[0].ca_pem", "file()"},
		{entry(`client_cert_pem = "x"`), "Invalid http[0]", "go together"},
		{entry(`client_cert_pem = "x"; client_key_pem_wo = "y"`), "Invalid http[0].client_cert_pem", "pair"},
		{entry(`auth = "azure"`), "Invalid http[0].auth", "needs a scope"},
		{entry(`auth = "databricks"; headers_wo = { authorization = "x" }`), "Invalid http[0].auth",
			"replace the Authorization"},
		{httpEntry("http://h.example.test", `auth = "databricks"`), "Invalid http[0].url", "plain HTTP"},
		{httpEntry("http://h.example.test", `headers_wo = { key = "x" }`), "sent over plain HTTP", "https://"},
		{entry(`headers = { Authorization = "x" }`), "saved in state", "headers_wo"},
		{`headers_wo = { a = "b" }; http { url = "https://a.test" }; http { url = "https://a.test:8443" }`,
			"Invalid headers_wo", "Move it into the block"},
		{block("tcp", `name = "a"; address = "h:1"`) + block("tcp", `name = "a"; address = "h:2"`), "Invalid tcp[1].name", "its own"},
		{`tcp { address = "db.example.test" }`, "Invalid tcp[0].address", "host and a port"},
		{block("tcp", `address = "h:1"; server_name = "h"`), "Invalid tcp[0].server_name", "tls = true"},
		{`dns { name = "https://h" }`, "Invalid dns[0].name", "host name"},
		{block("dns", `name = "h"; type = "A"; values = ["other.test"]`), "Invalid dns[0].values[0]", "CNAME"},
		{block("dns", `name = "h"; type = "TXT"; within_cidrs = ["10.0.0.0/8"]`), "Invalid dns[0].within_cidrs",
			"no address"},
		{body: `headers_wo = { a = "b" }; http { url = "https://A.test/1" }; http { url = "https://a.test:443/2" }; ` +
			`http { url = UNKNOWN }`},
		{body: unknownBlock("http", `url = "https://a.test"`) + block("dns", `name = UNKNOWN; type = UNKNOWN; values = ["x"]; server = "::1"`)},
	})
}
