package provider_test

import (
	"strings"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func accessGate(arm azureCloud, arguments ...string) string {
	return arm.signingIn(bySecret) + "resource \"readiness_access_gate\" \"this\" {\n" + quick + strings.ReplaceAll(strings.Join(arguments, "\n"), "; ", "\n") + "\n}\n"
}

func TestAccessChecksLateFlappingFirewalledAndNever(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		block, route         string
		lacksRole, byNetwork sim.Reply
		role, network        string
	}{
		"secrets": {`key_vault { url = "HOST/" }`, "/secrets/", sim.VaultLacksRole, sim.VaultFirewall, "Key Vault Secrets Officer", "in its firewall"},
		"keys": {`key_vault {; url = "https://HOST"; objects = ["Keys", "certificates"]; }`, "/keys/", sim.VaultLacksRole, sim.VaultIsPrivate,
			"Key Vault Crypto Officer", "not a private endpoint"},
		"blobs":      {`storage_container { url = "HOST/data" }`, "GET /data", sim.StorageLacksRole, sim.StorageFirewall, "Storage Blob Data Reader", "in its firewall"},
		"blob write": {`storage_container {; url = "HOST/data"; write = true; }`, "PUT /data", sim.StorageLacksRole, sim.StorageFirewall, "Data Contributor", "in its firewall"},
		"lake write": {`storage_container {; url = "abfss://data@HOST/"; write = true; }`, "PUT /data", sim.StorageLacksRole, sim.StorageFirewall, "Data Contributor", "in its firewall"},
		"store":      {`app_configuration { url = "HOST" }`, "/kv", sim.StoreLacksRole, sim.StoreFirewall, "App Configuration Data Owner", "in its firewall"},
	} {
		t.Run(name, func(t *testing.T) {
			a, arm := accept(t), newAzure(t)
			service := testenv.Started(t, sim.NewDataPlane(arm.entra))
			block := strings.ReplaceAll(c.block, "HOST", service.Address())
			refused := func(reply sim.Reply, parts ...string) step {
				return step{PreConfig: func() { a.said(); service.Script(c.route, sim.Always(reply)) }, Config: accessGate(arm, block, `grace = "0s"`), ExpectError: says(parts...)}
			}
			var before int
			a.run(refused(c.lacksRole, "HTTP 403", "no role", c.role), refused(sim.Text(404, "404 page not found"), "HTTP 404"), refused(sim.LoginPage, "HTML page"),
				refused(c.byNetwork, "a role would not help", c.network), step{
					PreConfig: func() {
						testenv.Lacks(t, a.said(), "no role")
						before = service.Count(c.route)
						service.Script(c.route, sim.Times(1, c.lacksRole), sim.Times(1, nil), sim.Times(1, c.lacksRole))
					},
					Config: accessGate(arm, block, `stable_for = "500ms"`),
				})
			testenv.Equal(t, service.Count(c.route)-before >= 5, true)
			testenv.Equal(t, len(service.Blobs()), 0)
		})
	}
}

func TestAnAccessTokenDoesNotFollowARedirect(t *testing.T) {
	a, arm, other := accept(t), newAzure(t), testenv.Started(t, sim.NewServer(sim.TLS()))
	service := testenv.Started(t, sim.NewDataPlane(arm.entra))
	service.Script("", sim.Always(sim.Text(307, "", "Location", other.URL)))
	a.run(
		step{Config: accessGate(arm, `key_vault { url = "`+service.URL+`" }; grace = "0s"`), ExpectError: says("Redirects are never followed")},
		step{Config: accessGate(arm, `key_vault { url = "absent.example.test" }; stable_for = "0s"; timeouts { create = "1s" }`), ExpectError: says("DNS: no such host")},
	)
	testenv.Equal(t, other.Count(""), 0)
}

func TestAccessGateValidation(t *testing.T) {
	const id = "/subscriptions/s/providers/Microsoft.Authorization/roleAssignments/a"
	wantRefusals(t, "readiness_access_gate", []refusal{
		{``, "Invalid key_vault", "with no check"},
		{`key_vault { url = "/subscriptions/s/resourceGroups/g/providers/Microsoft.KeyVault/vaults/v" }`, "Invalid key_vault[0].url", "vault_uri"},
		{`key_vault { url = "mine" }`, "Invalid key_vault[0].url", "only a name"},
		{`key_vault { url = "http://mine.vault.azure.net" }`, "Invalid key_vault[0].url", "plain HTTP"},
		{`key_vault {; url = "mine.managedhsm.azure.net"; objects = ["secrets"]; }`, "Invalid key_vault[0].objects[0]", "only keys"},
		{`key_vault {; url = "mine.vault.azure.net"; objects = ["secret"]; }`, "Invalid key_vault[0].objects[0]", `"secrets"?`},
		{`storage_container { url = "https://mine.blob.core.windows.net/" }`, "Invalid storage_container[0].url", "names no container"},
		{`storage_container { url = "abfss://@mine.dfs.core.windows.net/" }`, "Invalid storage_container[0].url", "names no container"},
		{`storage_container { url = "https://mine.blob.core.windows.net/data?sv=1&sig=x" }`, "Invalid storage_container[0].url", "SAS token"},
		{`storage_container { url = "abfss://data@mine.dfs.core.windows.net/?sig=x" }`, "Invalid storage_container[0].url", "SAS token"},
		{`storage_container { url = "mine.file.core.windows.net/share" }`, "Invalid storage_container[0].url", "not a blob"},
		{`app_configuration { url = "Endpoint=https://mine.azconfig.io;Id=a;Secret=b" }`, "Invalid app_configuration[0].url", "Give only the URL"},
		{`role_assignment {; id = "` + id + `"; actions = ["*"]; }`, "Invalid role_assignment[0].actions[0]", "no wildcard"},
		{`role_assignment {; id = "` + id + `"; data_actions = ["A.B/*"]; }`, "Invalid role_assignment[0].data_actions[0]", "no wildcard"},
		{`role_assignment {; id = "` + id + `"; data_actions = ["read"]; }`, "Invalid role_assignment[0].data_actions[0]", "one action"},
		{`role_assignment { id = "` + id + `" }; timeouts { create = "20s" }`, "Invalid timeouts.create", "stable_for (30s)"},
		{body: `key_vault { url = "mine.vault.azure.net" }; timeouts { create = "20s" }`},
		{body: `key_vault {; url = UNKNOWN; objects = UNKNOWN; }; storage_container { url = UNKNOWN }; role_assignment { id = UNKNOWN }`},
	})
}
