package gate_test

import (
	"testing"

	"terraform-provider-readiness/internal/gate/access"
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
		inVirtualTime(t, name, func(t *testing.T, cloud *cloud) {
			refused := func(reply sim.Reply) ending {
				cloud.data.Script(c.route, sim.Always(reply))
				return cloud.wait(t, access.Definition, c.check+`; grace = "0s"`)
			}
			refused(c.lacksRole).fails("HTTP 403", "no role", c.role)
			refused(sim.Text(404, "404 page not found")).fails("HTTP 404")
			refused(sim.LoginPage).fails("HTML page")
			testenv.Lacks(t, refused(c.byNetwork).fails("a role would not help", c.network).said, "no role")

			before := cloud.data.Count(c.route)
			cloud.data.Script(c.route, onceEach(c.lacksRole, nil, c.lacksRole)...)
			cloud.wait(t, access.Definition, c.check+`; stable_for = "500ms"`).opens()
			testenv.AtLeast(t, cloud.data.Count(c.route)-before, 5)
			testenv.Equal(t, len(cloud.data.Blobs()), 0)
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
		inVirtualTime(t, name, func(t *testing.T, cloud *cloud) {
			id := cloud.arm.Assign("/subscriptions/s/resourceGroups/g", sim.BlobReader, sim.Always(c.reply))
			cloud.wait(t, access.Definition, `role_assignment = [{ id = "`+id+`" }]; `+shortTimeout).fails(c.says...)
		})
	}
}
