package advice_test

import (
	"testing"

	"terraform-provider-readiness/internal/scan/advice"
)

func TestAzureAccess(t *testing.T) {
	testAdvice(t, map[string]adviceCase{
		"its own role": {
			vault + mine + sleepAfter("azurerm_role_assignment.r") + secret,
			advice.Replace, "own-azure-role", "url = azurerm_key_vault.v.vault_uri", "",
		},
		"through a local and an empty resource": {
			vault + mine + `locals { role = azurerm_role_assignment.r.id }; ` +
				block("null_resource.n", "triggers = { a = local.role }") + sleepAfter("null_resource.n") + secret,
			advice.Replace, "own-azure-role", "key_vault {", "",
		},
		"an identity's role, then a key": {
			vault + theirs + sleepAfter("azurerm_role_assignment.r") + secret,
			advice.Replace, "other-azure-role", "id = azurerm_role_assignment.r.id", "",
		},
		"the same count": {
			vault + roleFor("var.who", "count = var.n") + sleepAfter("azurerm_role_assignment.r", "count = var.n"),
			advice.Replace, "other-azure-role", "azurerm_role_assignment.r[count.index].id", "",
		},
		"roles that may be none": {
			vault + roleFor("each.value", "for_each = var.who") + sleepAfter("azurerm_role_assignment.r"),
			advice.Replace, "other-azure-role", "dynamic", "is empty",
		},
		"a role and something else": {
			vault + mine + block("azurerm_cosmosdb_account.c") +
				sleepAfter("azurerm_role_assignment.r, azurerm_cosmosdb_account.c") + secret,
			advice.Replace, "own-azure-role", "key_vault {", "also wait for azurerm_cosmosdb_account.c",
		},
		"a blob": {
			mine + vault + block("azurerm_storage_account.a") + sleepAfter("azurerm_role_assignment.r") +
				block("azurerm_storage_blob.b", "storage_account_name = azurerm_storage_account.a.name",
					`storage_container_name = "data"`, waits),
			advice.Replace, "own-azure-role", "primary_blob_endpoint", "",
		},
		"a container that comes after the wait": {
			mine + vault + block("azurerm_storage_account.a") + sleepAfter("azurerm_role_assignment.r") +
				block("azurerm_storage_container.c", waits) +
				block("azurerm_storage_blob.b", "storage_account_name = azurerm_storage_account.a.name",
					"storage_container_name = azurerm_storage_container.c.name", waits),
			advice.Replace, "own-azure-role", "TODO", "container's URL",
		},
		"an azapi role": {
			block("azapi_resource.r", `type = "Microsoft.Authorization/roleAssignments@2022-04-01"`) +
				sleepAfter("azapi_resource.r"),
			advice.Replace, "other-azure-role", "azapi_resource.r.id", "",
		},
		"a new identity, then its role": {
			identity + sleepAfter("azurerm_user_assigned_identity.i") + block("azurerm_role_assignment.r", waits),
			advice.Delete, "new-principal-role", "", "",
		},
		"a system identity, then its role": {
			block("azurerm_linux_web_app.a") + sleepAfter("azurerm_linux_web_app.a") +
				block("azurerm_role_assignment.r", "principal_id = azurerm_linux_web_app.a.identity[0].principal_id",
					waits),
			advice.Delete, "new-principal-role", "", "",
		},
		"a new identity, then something else": {
			identity + sleepAfter("azurerm_user_assigned_identity.i") + block("azurerm_role_assignment.r", waits) +
				block("azurerm_kubernetes_cluster.k", waits),
			advice.Keep, "entra-replication", "", "",
		},
		"a management group": {
			block("azurerm_management_group.m") + mine + vault +
				sleepAfter("azurerm_management_group.m, azurerm_role_assignment.r"),
			advice.Keep, "azure-governance", "", "",
		},
	})
}
