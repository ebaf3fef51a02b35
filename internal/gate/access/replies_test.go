package access_test

import (
	"testing"

	"terraform-provider-readiness/internal/gate/access"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestAccessChecksLateFlappingFirewalledAndNever(t *testing.T) {
	for name, c := range map[string]struct {
		check, route         string
		lacksRole, byNetwork sim.Reply
		role, network        string
	}{
		"secrets": {`key_vault = [{ url = "mine.vault.azure.net/" }]`, "/secrets/", sim.VaultLacksRole,
			sim.VaultFirewall, "Key Vault Secrets Officer", "in its firewall"},
		"keys": {`key_vault = [{ url = "https://mine.vault.azure.net", objects = ["Keys", "certificates"] }]`, "/keys/",
			sim.VaultLacksRole, sim.VaultIsPrivate,
			"Key Vault Crypto Officer", "not a private endpoint"},
		"blobs": {`storage_container = [{ url = "mine.blob.core.windows.net/data" }]`, "GET /data",
			sim.StorageLacksRole, sim.StorageFirewall, "Storage Blob Data Reader", "in its firewall"},
		"blob write": {`storage_container = [{ url = "mine.blob.core.windows.net/data", write = true }]`, "PUT /data",
			sim.StorageLacksRole, sim.StorageFirewall, "Data Contributor", "in its firewall"},
		"lake write": {`storage_container = [{ url = "abfss://data@mine.dfs.core.windows.net/", write = true }]`,
			"PUT /data", sim.StorageLacksRole, sim.StorageFirewall, "Data Contributor", "in its firewall"},
		"store": {`app_configuration = [{ url = "mine.azconfig.io" }]`, "/kv", sim.StoreLacksRole,
			sim.StoreFirewall, "App Configuration Data Owner", "in its firewall"},
	} {
		gatetest.InVirtualTime(t, name, func(t *testing.T, cloud *gatetest.Cloud) {
			refused := func(reply sim.Reply) gatetest.Ending {
				cloud.Data.Script(c.route, sim.Always(reply))
				return cloud.Wait(t, access.Definition, c.check+`; grace = "0s"`)
			}
			refused(c.lacksRole).Fails("HTTP 403", "no role", c.role)
			refused(sim.Text(404, "404 page not found")).Fails("HTTP 404")
			refused(sim.LoginPage).Fails("HTML page")
			testenv.Lacks(t, refused(c.byNetwork).Fails("a role would not help", c.network).Said, "no role")

			before := cloud.Data.Count(c.route)
			cloud.Data.Script(c.route, gatetest.OnceEach(c.lacksRole, nil, c.lacksRole)...)
			cloud.Wait(t, access.Definition, c.check+`; stable_for = "500ms"`).Opens()
			testenv.AtLeast(t, cloud.Data.Count(c.route)-before, 5)
			testenv.Equal(t, len(cloud.Data.Blobs()), 0)
		})
	}
}

func TestRoleGateNamesWhatKeepsItShut(t *testing.T) {
	for name, c := range map[string]struct {
		reply sim.Reply
		says  []string
	}{
		"not allowed":    {sim.NotAllowed, []string{"not allowed yet", sim.BlobReader.DataActions[0]}},
		"denied":         {sim.DenyAssigned, []string{"denied by managed group"}},
		"a foreign 200":  {sim.Text(200, `{"status":"ok"}`), []string{"keep the sleep"}},
		"a foreign 404":  {sim.Text(404, "404 page not found"), []string{"keep the sleep"}},
		"a blocked page": {sim.Text(403, "<html><title>Blocked</title></html>"), []string{"a proxy or a firewall"}},
	} {
		gatetest.InVirtualTime(t, name, func(t *testing.T, cloud *gatetest.Cloud) {
			id := cloud.ARM.Assign("/subscriptions/s/resourceGroups/g", sim.BlobReader, sim.Always(c.reply))
			cloud.Wait(t, access.Definition, `role_assignment = [{ id = "`+id+`" }]; `+gatetest.ShortTimeout).Fails(c.says...)
		})
	}
}
