package access_test

import (
	"sync"
	"testing"

	"terraform-provider-readiness/internal/service/azure/access"
	"terraform-provider-readiness/internal/service/azure/auth"
	"terraform-provider-readiness/internal/service/azure/azuretest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

// The engine overlaps the attempts of these probes. make test-race shows that they share nothing.
func TestCheapProbesCanOverlap(t *testing.T) {
	entra := testenv.Started(t, sim.NewEntra())
	data := testenv.Started(t, sim.NewDataPlane(entra))
	data.Script("", sim.Always(sim.Text(503, "")))
	client := azuretest.Credential(t, azuretest.InMemory(entra.Server, data.Server), entra,
		auth.Settings{"client_secret": sim.ClientSecret}).Client
	container, err := access.ParseContainer(data.URL + "/account/files")
	testenv.NoError(t, err)

	var attempts sync.WaitGroup
	for _, probe := range []wait.Probe{access.ListContainer(client, container, true), access.KeyVault(client, container.URL, "secrets")} {
		for range 10 {
			attempts.Go(func() { testenv.Contains(t, probe(t.Context()).State, "HTTP 503") })
		}
	}
	attempts.Wait()
}
