package advice

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/internal/scan/module"
)

// Kinds of resource, as patterns.
const (
	awsRoles = "aws_iam_role aws_iam_role_policy aws_iam_role_policy_attachment aws_iam_policy " +
		"aws_iam_policy_attachment"
	cloudRoles = awsRoles +
		" azurerm_role_assignment azurerm_databricks_access_connector google_*_iam_* databricks_storage_credential"
	catalogStorage  = "databricks_external_location databricks_storage_credential databricks_metastore_data_access"
	workspaces      = "azurerm_databricks_workspace databricks_mws_workspaces"
	databricksUsers = "databricks_* data.databricks_* provider.databricks"
	scriptRunners   = "null_resource terraform_data"
	// accountOnly are the Databricks resources that need a provider for the account, and eitherLevel take both kinds.
	accountOnly = "*databricks_mws_* *databricks_account_* *databricks_budget* *databricks_*federation_policy"
	eitherLevel = "*databricks_group* *databricks_user* *databricks_service_principal* *databricks_metastore* " +
		"*databricks_storage_credential *databricks_access_control_rule_set *databricks_current_config " +
		"data.databricks_aws_* provider.databricks"
	roleAssignments = "azurerm_role_assignment"
	vaultData       = "azurerm_key_vault_secret azurerm_key_vault_key azurerm_key_vault_certificate* " +
		"data.azurerm_key_vault_[sck]* ephemeral.azurerm_key_vault_*"
	blobData  = "azurerm_storage_blob azurerm_storage_data_lake_gen2_path"
	storeData = "azurerm_app_configuration_key azurerm_app_configuration_feature"
	azureData = vaultData + " " + blobData + " " + storeData +
		" azurerm_storage_container azurerm_storage_data_lake_gen2_filesystem azurerm_storage_queue " +
		"azurerm_storage_table* azurerm_storage_share*"
	entraPrincipals = "azuread_service_principal azuread_application azuread_group azuread_user " +
		"azurerm_user_assigned_identity"
	governance = "azurerm_management_group* azurerm_subscription azurerm_policy_* " +
		"azurerm_*_policy_assignment azurerm_role_definition alz_*"
	dnsRecords       = "azurerm_private_dns_*_record azurerm_dns_*_record aws_route53_record google_dns_record_set"
	privateEndpoints = "azurerm_private_endpoint"
	subnets          = "azurerm_subnet"
	clientConfigs    = "data.*_client_config"
)

func kindMatches(kind, patterns string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if matched, _ := path.Match(pattern, kind); matched { // The patterns are our own.
			return true
		}
	}
	return false
}

// armKinds gives the ARM types that the rules know their azurerm names.
var armKinds = map[string]string{
	"microsoft.authorization/roleassignments":               "azurerm_role_assignment",
	"microsoft.authorization/roledefinitions":               "azurerm_role_definition",
	"microsoft.authorization/locks":                         "azurerm_management_lock",
	"microsoft.authorization/policyassignments":             "azurerm_policy_assignment",
	"microsoft.management/managementgroups":                 "azurerm_management_group",
	"microsoft.subscription/aliases":                        "azurerm_subscription",
	"microsoft.managedidentity/userassignedidentities":      "azurerm_user_assigned_identity",
	"microsoft.databricks/workspaces":                       "azurerm_databricks_workspace",
	"microsoft.databricks/accessconnectors":                 "azurerm_databricks_access_connector",
	"microsoft.keyvault/vaults":                             "azurerm_key_vault",
	"microsoft.network/virtualnetworks/subnets":             "azurerm_subnet",
	"microsoft.network/privateendpoints":                    "azurerm_private_endpoint",
	"microsoft.network/privatednszones/virtualnetworklinks": "azurerm_private_dns_zone_virtual_network_link",
}

// kindOf is a resource's type, with azapi's written as azurerm's. For other nodes it is empty.
func kindOf(resource *module.Node) string {
	if resource.Type != "resource" {
		return ""
	}
	kind := resource.Labels[0]
	if !strings.HasPrefix(kind, "azapi_") {
		return kind
	}
	armType, _, _ := strings.Cut(strings.ToLower(strings.Trim(resource.Text(resource.Attribute("type")), `"`)), "@")
	return cmp.Or(armKinds[armType], kind)
}

// isPassThrough says that a resource does nothing but pass on an order or a value.
func isPassThrough(n *module.Node) bool {
	return kindMatches(kindOf(n), scriptRunners) &&
		!slices.ContainsFunc(n.Body.Blocks, func(b *hclsyntax.Block) bool { return b.Type == "provisioner" })
}
