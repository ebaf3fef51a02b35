// Package azuretest signs tests in to a simulated Azure.
package azuretest

import (
	"maps"
	"testing"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/internal/service/azure/auth"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// Resource is the id of a resource of no real type.
const Resource = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Test/things/one"

// Credential is the simulated application's, with the extra settings, which must name a way to sign in.
func Credential(t testing.TB, client httpcall.Client, entra *sim.Entra, extra auth.Settings) *auth.Credential {
	t.Helper()
	all := auth.Settings{"tenant_id": sim.TenantID, "client_id": sim.ClientID,
		"active_directory_authority_host": entra.URL, "disable_instance_discovery": "true"}
	maps.Copy(all, extra)
	made, err := auth.NewCredential(client, all)
	testenv.NoError(t, err)
	return made
}

// InMemory joins simulated servers into a network for virtual time.
func InMemory(servers ...*sim.Server) httpcall.Client {
	client := testenv.Client()
	client.Transport = sim.Hosts(servers)
	return client
}

// Cloud is a simulated ARM with its Entra.
type Cloud struct {
	Entra *sim.Entra
	*sim.ARM
}

// NewCloud starts servers that end with the test.
func NewCloud(t testing.TB) Cloud {
	entra := testenv.Started(t, sim.NewEntra())
	return Cloud{entra, testenv.Started(t, sim.NewARM(entra, sim.ARMScope))}
}

// Connect returns a new client, which reaches the cloud in memory.
func (c Cloud) Connect(t testing.TB) *azure.Client {
	settings := auth.Settings{"client_secret": sim.ClientSecret, "resource_manager_endpoint": c.URL}
	return Credential(t, InMemory(c.Entra.Server, c.Server), c.Entra, settings).Client
}
