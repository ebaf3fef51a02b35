package access_test

import (
	"testing"

	"terraform-provider-readiness/internal/gate/access"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestAnAccessCheckBlamesARoleOnlyOnEvidence(t *testing.T) {
	gatetest.InVirtualTime(t, "storage", func(t *testing.T, cloud *gatetest.Cloud) {
		for hint, reply := range map[string]sim.Reply{
			"is disabled, so":              sim.StorageError(403, "AccountIsDisabled", "m"),
			"refuses this network":         sim.ARMError(403, "ClientIpAddressNotAuthorized", "m"),
			"needs a role such as Storage": sim.Text(403, ""),
		} {
			cloud.Data.Script("", sim.Always(reply))
			testenv.Lacks(t, cloud.Wait(t, access.Definition, gatetest.BlobWrite+`; grace = "0s"`).Fails(hint).Said, "has no role")
		}
	})
}

func TestAContainerThatComesAfterTheGate(t *testing.T) {
	for _, url := range []string{"mine.blob.core.windows.net/later", "abfss://later@mine.dfs.core.windows.net"} {
		gatetest.InVirtualTime(t, url, func(t *testing.T, cloud *gatetest.Cloud) {
			wait := func(more string) gatetest.Ending {
				return cloud.Wait(t, access.Definition, `grace = "0s"; storage_container = [{ url = "`+url+`"`+more+` }]`)
			}
			wait("").Fails("must_exist = false", "indirect")
			wait(", must_exist = true").Fails("must_exist = false")
			wait(", must_exist = false").Opens()
			wait(", must_exist = false, write = true").Opens()
			cloud.Data.Script("", sim.Always(sim.StorageError(404, "FilesystemNotFound", "m")))
			wait(", must_exist = false").Opens()

			for _, reply := range []sim.Reply{sim.StorageLacksRole, sim.StorageFirewall, sim.Text(404, ""),
				sim.Text(404, "<html>ContainerNotFound</html>"), sim.StorageError(404, "ResourceNotFound", "m"),
				sim.StorageError(400, "ContainerNotFound", "m")} {
				cloud.Data.Script("", sim.Always(reply))
				wait(", must_exist = false").Fails("HTTP 4")
			}
		})
	}
}
