package advice_test

import (
	"testing"

	"terraform-provider-readiness/internal/scan/advice"
)

var blobWriter = block("azurerm_storage_account.a") + block("data.azurerm_client_config.me") +
	block("azurerm_role_assignment.r", "scope = azurerm_storage_account.a.id",
		`role_definition_name = "Storage Blob Data Owner"`, "principal_id = data.azurerm_client_config.me.object_id")

func TestPrincipalTypeIsAdvisedOnlyWhereAzurermMayHaveIt(t *testing.T) {
	cases := map[string]adviceCase{}
	for rule, constraints := range map[string][]string{
		"new-principal-old-azurerm": {"~> 2.0", "3.86.0", "~> 3.50.0", ">= 3.0, < 3.87", "<=3.1"},
		"new-principal-role":        {"~> 3.50", ">= 2.0", "3.87.0", "> 3.87.0", "~> 4.0", "< 4.0", "!= 3.87.0", "x"},
	} {
		for _, constraint := range constraints {
			cases[constraint] = adviceCase{advice: advice.Delete, rule: rule,
				code: `terraform {; required_providers {; azurerm = { version = "` + constraint + `" }; }; }; ` +
					identity + sleepAfter("azurerm_user_assigned_identity.i") + block("azurerm_role_assignment.r", waits)}
		}
	}
	testAdvice(t, cases)
}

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
		"a role and something else": {
			vault + mine + block("azurerm_cosmosdb_account.c") +
				sleepAfter("azurerm_role_assignment.r, azurerm_cosmosdb_account.c") + secret,
			advice.Replace, "own-azure-role", "key_vault {", "also wait for azurerm_cosmosdb_account.c",
		},
		"a blob": {
			blobWriter + sleepAfter("azurerm_role_assignment.r") +
				block("azurerm_storage_blob.b", "storage_account_name = azurerm_storage_account.a.name",
					`storage_container_name = "data"`, waits),
			advice.Replace, "own-azure-role", "primary_blob_endpoint", "",
		},
		"a container that comes after the wait": {
			blobWriter + sleepAfter("azurerm_role_assignment.r") +
				block("azurerm_storage_container.c", waits) +
				block("azurerm_storage_blob.b", "storage_account_name = azurerm_storage_account.a.name",
					"storage_container_name = azurerm_storage_container.c.name", waits),
			advice.Replace, "own-azure-role", "role_assignment {", "",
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
