package gate_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// object reads the arguments of a gate or of the provider, with "; " for a line break.
func object(t testing.TB, arguments string) cty.Value {
	t.Helper()
	return testenv.Object(t, strings.ReplaceAll(arguments, "; ", "\n"))
}

// cloud is every simulated service, reached in memory under its public name, for tests in virtual time.
type cloud struct {
	ws      *sim.Workspace
	account *sim.Account
	entra   *sim.Entra
	arm     *sim.ARM
	data    *sim.DataPlane
	ec2     *sim.EC2
}

func newCloud(t testing.TB) *cloud {
	c := &cloud{ws: testenv.Workspace(t), entra: testenv.Started(t, sim.NewEntra()), ec2: testenv.Started(t, sim.NewEC2())}
	c.account, c.data = sim.ServeAccount(c.ws), testenv.Started(t, sim.NewDataPlane(c.entra))
	c.arm = testenv.Started(t, sim.NewARM(c.entra, sim.ARMScope))
	return c
}

// close is for a test that makes very many clouds.
func (c *cloud) close() {
	for _, server := range []*sim.Server{c.ws.Server, c.entra.Server, c.arm.Server, c.data.Server, c.ec2.Server} {
		server.Close()
	}
}

// script replaces the replies of every service but Entra.
func (c *cloud) script(steps ...sim.Step) {
	for _, server := range []*sim.Server{c.ws.Server, c.arm.Server, c.data.Server, c.ec2.Server} {
		server.Script("", steps...)
	}
}

func (c *cloud) requests() int {
	return c.ws.Count("") + c.entra.Count("") + c.arm.Count("") + c.data.Count("") + c.ec2.Count("")
}

func (c *cloud) RoundTrip(r *http.Request) (*http.Response, error) {
	switch name := r.URL.Hostname(); {
	case strings.HasPrefix(name, "mine."):
		return c.data.RoundTrip(r)
	case name == "management.azure.com":
		return c.arm.RoundTrip(r)
	case strings.HasSuffix(name, ".databricks.com"), strings.HasSuffix(name, ".azuredatabricks.net"):
		return c.ws.RoundTrip(r)
	}
	return sim.Hosts{c.entra.Server, c.ec2.Server}.RoundTrip(r)
}

const host = `host = "one.cloud.databricks.com"; `

func (c *cloud) environment(t testing.TB) *gate.Environment {
	settings, problems := gate.ReadSettings(object(t, fmt.Sprintf(`
		databricks = { client_id = %q, client_secret = %q }
		azure = { tenant_id = %q, client_id = %[1]q, client_secret = %[2]q, active_directory_authority_host = %[4]q, disable_instance_discovery = true }
		aws = { region = "eu-central-1", endpoint = %q, access_key = %q, secret_key = "aws-secret" }`,
		sim.ClientID, sim.ClientSecret, sim.TenantID, c.entra.URL, c.ec2.URL, sim.AccessKey)))
	testenv.NoError(t, problems.Err())
	return gate.NewEnvironment(settings, httpcall.Network{Transport: c}, "test")
}

func read(t testing.TB, definition *gate.Definition, arguments string) *gate.Config {
	t.Helper()
	parsed := definition.Read(object(t, arguments), gate.AsResource)
	testenv.NoError(t, parsed.Problems.Err())
	return parsed
}

// run waits with a new provider, and returns the outcome with all that it said.
func (c *cloud) run(t testing.TB, definition *gate.Definition, op gate.Operation, arguments string) (gate.Response, string) {
	t.Helper()
	outcome := read(t, definition, arguments).Run(t.Context(), op, gate.Request{Env: c.environment(t)}, nil)
	return outcome, fmt.Sprint(outcome.Warnings, outcome.Failure)
}
