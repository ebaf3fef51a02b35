// Package gatetest runs gates against the simulated services, for the tests of each gate.
package gatetest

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

// Object reads the arguments of a gate or of the provider, with "; " for a line break.
func Object(t testing.TB, arguments string) cty.Value {
	t.Helper()
	return testenv.Object(t, strings.ReplaceAll(arguments, "; ", "\n"))
}

// Cloud is every simulated service, reached in memory under its public name, for tests in virtual time.
type Cloud struct {
	Workspace *sim.Workspace
	Account   *sim.Account
	Entra     *sim.Entra
	ARM       *sim.ARM
	Data      *sim.DataPlane
	EC2       *sim.EC2
}

// NewCloud starts the services for the length of the test.
func NewCloud(t testing.TB) *Cloud {
	c := &Cloud{Workspace: testenv.Workspace(t), Entra: testenv.Started(t, sim.NewEntra()), EC2: testenv.Started(t, sim.NewEC2())}
	c.Account, c.Data = sim.ServeAccount(c.Workspace), testenv.Started(t, sim.NewDataPlane(c.Entra))
	c.ARM = testenv.Started(t, sim.NewARM(c.Entra, sim.ARMScope))
	return c
}

// close is for a test that makes very many clouds.
func (c *Cloud) close() {
	for _, server := range []*sim.Server{c.Workspace.Server, c.Entra.Server, c.ARM.Server, c.Data.Server, c.EC2.Server} {
		server.Close()
	}
}

// Script replaces the replies of every service but Entra.
func (c *Cloud) Script(steps ...sim.Step) {
	for _, server := range []*sim.Server{c.Workspace.Server, c.ARM.Server, c.Data.Server, c.EC2.Server} {
		server.Script("", steps...)
	}
}

// Requests counts those that all services have had.
func (c *Cloud) Requests() int {
	return c.Workspace.Count("") + c.Entra.Count("") + c.ARM.Count("") + c.Data.Count("") + c.EC2.Count("")
}

// RoundTrip sends a request to the service that its host names.
func (c *Cloud) RoundTrip(r *http.Request) (*http.Response, error) {
	switch name := r.URL.Hostname(); {
	case strings.HasPrefix(name, "mine."):
		return c.Data.RoundTrip(r)
	case name == "management.azure.com":
		return c.ARM.RoundTrip(r)
	case strings.HasSuffix(name, ".databricks.com"), strings.HasSuffix(name, ".azuredatabricks.net"):
		return c.Workspace.RoundTrip(r)
	}
	return sim.Hosts{c.Entra.Server, c.EC2.Server}.RoundTrip(r)
}

// Environment is a new provider that signs in to these services.
func (c *Cloud) Environment(t testing.TB) *gate.Environment {
	settings, problems := gate.ReadSettings(Object(t, fmt.Sprintf(`
		databricks = { client_id = %q, client_secret = %q }
		azure = { tenant_id = %q, client_id = %[1]q, client_secret = %[2]q, active_directory_authority_host = %[4]q, disable_instance_discovery = true }
		aws = { region = "eu-central-1", endpoint = %q, access_key = %q, secret_key = "aws-secret" }`,
		sim.ClientID, sim.ClientSecret, sim.TenantID, c.Entra.URL, c.EC2.URL, sim.AccessKey)))
	testenv.NoError(t, problems.Err())
	return gate.NewEnvironment(settings, httpcall.Network{Transport: c}, "test")
}

// Read parses a resource's arguments, which must be valid.
func Read(t testing.TB, definition *gate.Definition, arguments string) *gate.Config {
	t.Helper()
	parsed := definition.Read(Object(t, arguments), gate.AsResource)
	testenv.NoError(t, parsed.Problems.Err())
	return parsed
}

// Run waits with a new provider, and returns the outcome with all that it said.
func (c *Cloud) Run(t testing.TB, definition *gate.Definition, op gate.Operation, arguments string) (gate.Response, string) {
	t.Helper()
	outcome := Read(t, definition, arguments).Run(t.Context(), op, gate.Request{Env: c.Environment(t)}, nil)
	return outcome, fmt.Sprint(outcome.Warnings, outcome.Failure)
}
