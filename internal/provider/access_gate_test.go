package provider_test

import (
	"strings"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func accessGate(arm azureCloud, arguments ...string) string {
	return arm.signingIn(bySecret) + "resource \"readiness_access_gate\" \"this\" {\n" + quick +
		strings.ReplaceAll(strings.Join(arguments, "\n"), "; ", "\n") + "\n}\n"
}

func TestAnAccessTokenDoesNotFollowARedirect(t *testing.T) {
	a, arm, other := accept(t), newAzure(t), testenv.Started(t, sim.NewServer(sim.TLS()))
	service := testenv.Started(t, sim.NewDataPlane(arm.entra))
	service.Script("", sim.Always(sim.Text(307, "", "Location", other.URL)))
	a.run(
		step{Config: accessGate(arm, `key_vault { url = "`+service.URL+`" }; grace = "0s"`),
			ExpectError: says("Redirects are never followed")},
		step{Config: accessGate(arm, `key_vault { url = "absent.example.test" }; stable_for = "0s"; timeouts { create = "1s" }`),
			ExpectError: says("DNS: no such host")},
	)
	testenv.Equal(t, other.Count(""), 0)
}

func TestAccessGateValidation(t *testing.T) {
	const id = "/subscriptions/s/providers/Microsoft.Authorization/roleAssignments/a"
	wantRefusals(t, "readiness_access_gate", []refusal{
		{``, "Invalid key_vault", "with no check"},
		{`key_vault { url = "/subscriptions/s/resourceGroups/g/providers/Microsoft.KeyVault/vaults/v" }`,
			"Invalid key_vault[0].url", "vault_uri"},
		{`key_vault { url = "mine" }`, "Invalid key_vault[0].url", "only a name"},
		{`key_vault { url = "http://mine.vault.azure.net" }`, "Invalid key_vault[0].url", "plain HTTP"},
		{`key_vault {; url = "mine.managedhsm.azure.net"; objects = ["secrets"]; }`, "Invalid key_vault[0].objects[0]",
			"only keys"},
		{`key_vault {; url = "mine.vault.azure.net"; objects = ["secret"]; }`, "Invalid key_vault[0].objects[0]",
			`"secrets"?`},
		{`storage_container { url = "https://mine.blob.core.windows.net/" }`, "Invalid storage_container[0].url",
			"names no container"},
		{`storage_container { url = "abfss://@mine.dfs.core.windows.net/" }`, "Invalid storage_container[0].url",
			"names no container"},
		{`storage_container { url = "https://mine.blob.core.windows.net/data?sv=1&sig=x" }`,
			"Invalid storage_container[0].url", "SAS token"},
		{`storage_container { url = "abfss://data@mine.dfs.core.windows.net/?sig=x" }`,
			"Invalid storage_container[0].url", "SAS token"},
		{`storage_container { url = "mine.file.core.windows.net/share" }`, "Invalid storage_container[0].url",
			"not a blob"},
		{`app_configuration { url = "Endpoint=https://mine.azconfig.io;Id=a;Secret=b" }`,
			"Invalid app_configuration[0].url", "Give only the URL"},
		{`role_assignment {; id = "` + id + `"; actions = ["*"]; }`, "Invalid role_assignment[0].actions[0]",
			"no wildcard"},
		{`role_assignment {; id = "` + id + `"; data_actions = ["A.B/*"]; }`,
			"Invalid role_assignment[0].data_actions[0]", "no wildcard"},
		{`role_assignment {; id = "` + id + `"; data_actions = ["read"]; }`,
			"Invalid role_assignment[0].data_actions[0]", "one action"},
		{`role_assignment { id = "` + id + `" }; timeouts { create = "20s" }`, "The timeout shortens the window",
			"the default of 30s"},
		{body: `key_vault { url = "mine.vault.azure.net" }; timeouts { create = "20s" }`},
		{body: `key_vault {; url = UNKNOWN; objects = UNKNOWN; }; ` +
			`storage_container { url = UNKNOWN }; role_assignment { id = UNKNOWN }`},
	})
}
