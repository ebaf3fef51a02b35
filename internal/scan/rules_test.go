package scan_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/testenv"
)

const (
	onCreate  = `create_duration = "1m"`
	onDestroy = `destroy_duration = "1m"`
)

// between is a sleep from one resource to another. Each is a type, and then any arguments.
func between(before, duration, after string) string {
	first, firstBody, _ := strings.Cut(before, " ")
	last, lastBody, _ := strings.Cut(after, " ")
	return fmt.Sprintf("resource %q \"a\" {\n%s\n}\nresource \"time_sleep\" \"s\" {\n%s\ndepends_on = [%[1]s.a]\n}\n"+
		"resource %[4]q \"b\" {\n%[5]s\ndepends_on = [time_sleep.s]\n}\n", first, firstBody, duration, last, lastBody)
}

func TestEachRuleApplies(t *testing.T) {
	script := func(command string) string {
		return fmt.Sprintf("resource \"null_resource\" \"n\" {\nprovisioner \"local-exec\" { command = %q }\n}\n", command)
	}
	const azapiRole = `azapi_resource type = "Microsoft.Authorization/roleAssignments@2022-04-01"`
	for want, text := range map[string]string{
		"already-gated keep":              between("readiness_endpoint_gate", onCreate, "x_y"),
		"polled-command keep":             script("until ask; do sleep 5; done"),
		"other-script keep":               script("work; sleep 5"),
		"azure-lock keep":                 between("x_y", onDestroy, "azurerm_management_lock"),
		"subnet-drain keep":               between("azurerm_subnet", onDestroy, "x_y"),
		"ec2-drain keep":                  between("aws_vpc", onDestroy, "databricks_mws_networks"),
		"teardown-order keep":             between("x_y", onDestroy, "x_z"),
		"unused delete":                   workspace + provider(""),
		"spaced-calls keep":               between("x_y", onCreate, "x_y"),
		"cross-account-role keep":         between("aws_iam_role", onCreate, "databricks_mws_credentials"),
		"catalog-storage keep":            between("aws_iam_role", onCreate, "databricks_storage_credential"),
		"serverless-endpoint keep":        between("databricks_mws_ncc_private_endpoint_rule", onCreate, "x_y"),
		"metastore-assignment replace":    between("databricks_metastore_assignment", onCreate, "databricks_catalog") + provider("host = var.host"),
		"permission-assignment keep":      between("databricks_mws_permission_assignment", onCreate, "x_y"),
		"new-workspace replace":           workspace + cluster,
		"identity-federation keep":        between("x_y", onCreate, "databricks_mws_permission_assignment"),
		"azure-governance keep":           between("azurerm_management_group", onCreate, "x_y"),
		"own-azure-role replace":          ownRole("Key Vault Secrets Officer", "azurerm_key_vault.v.id"),
		"other-azure-role keep":           between("azurerm_role_assignment", onCreate, "x_y"),
		"new-principal-azapi-role delete": between("azuread_group", onCreate, azapiRole),
		"new-principal-role delete":       between("azuread_group", onCreate, "azurerm_role_assignment"),
		"entra-replication keep":          between("azuread_group", onCreate, "x_y"),
		"dns keep":                        between("aws_route53_record", onCreate, "x_y"),
		"aws-iam keep":                    between("aws_iam_role", onCreate, "x_y"),
		"arm-no-preset keep":              between("azurerm_search_service", onCreate, "x_y"),
		"no-dependency keep":              script("sleep 5"),
		"unknown keep":                    between("x_y", onCreate, "x_z"),
	} {
		enter(t, files{"main.tf": text})
		wait, _ := written(t, true)
		testenv.Equal(t, fmt.Sprint(wait.Rule, " ", wait.Advice), want)
	}
}

func ownRole(role, vault string) string {
	return "data \"azurerm_client_config\" \"me\" {}\nresource \"azurerm_key_vault\" \"v\" {}\n" + between(
		fmt.Sprintf("azurerm_role_assignment principal_id = data.azurerm_client_config.me.object_id\nrole_definition_name = %q", role),
		onCreate, "azurerm_key_vault_secret key_vault_id = "+vault)
}

func TestWhyASleepIsKept(t *testing.T) {
	const behind = "resource %q \"z\" { depends_on = [%s] }\n"
	secret := ownRole("Key Vault Secrets Officer", "azurerm_key_vault.v.id")
	role := between("aws_iam_role", onCreate, "databricks_mws_credentials") + provider("")
	storage := between("aws_iam_role", onCreate, "databricks_external_location")
	for want, text := range map[string]string{
		"would not show that azurerm_role_assignment.a works": ownRole("Reader", "azurerm_key_vault.v.id"),
		"does not show the URL":                               ownRole("Key Vault Administrator", "var.vault"),
		"cannot act as every principal": strings.Replace(secret, "data.azurerm_client_config.me.object_id",
			"coalesce(x_y.z.id, data.azurerm_client_config.me.object_id)", 1) +
			fmt.Sprintf(behind, "x_y", "") + fmt.Sprintf(behind, "x_z", "time_sleep.s"),
		"may also wait for x_y.z":   strings.Replace(secret, ".a]", ".a, x_y.z]", 1) + fmt.Sprintf(behind, "x_y", ""),
		"can be switched off":       strings.Replace(secret, "key_vault_id", "count = var.on ? 1 : 0\nkey_vault_id", 1),
		"is not in sight":           workspace,
		"Too much surrounds":        workspace + manyClusters(600),
		"A workspace follows":       role + fmt.Sprintf(behind, "databricks_mws_workspaces", "databricks_mws_credentials.b"),
		"account console's host":    role,
		"the workspace's host":      storage,
		"is made after the sleep":   storage + fmt.Sprintf(behind, "aws_iam_policy", "databricks_external_location.b"),
		"more than the workspace's": workspace + fmt.Sprintf(behind, "databricks_system_schema", "time_sleep.s"),
	} {
		enter(t, files{"main.tf": text})
		wait, all := written(t, true)
		testenv.Contains(t, wait.Reason, want)
		testenv.Equal(t, len(all), 1)
	}
}

func manyClusters(count int) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(strings.Replace(cluster, `"c"`, fmt.Sprintf(`"c%d"`, i), 1))
	}
	return text.String()
}

func TestAChoiceOfVaultsNeedsBothURLs(t *testing.T) {
	for other, want := range map[string]string{
		"data.azurerm_key_vault.o[0].id": "url = var.new ? azurerm_key_vault.v.vault_uri : data.azurerm_key_vault.o[0].vault_uri",
		"var.vault":                      "does not show the URL",
	} {
		enter(t, files{"main.tf": ownRole("Key Vault Administrator", "var.new ? azurerm_key_vault.v.id : "+other)})
		wait, all := written(t, true)
		testenv.Contains(t, wait.Reason+all["readiness_trial.tf"], want)
	}
}
