package advice_test

import (
	"testing"

	"terraform-provider-readiness/internal/scan/advice"
)

func TestDatabricks(t *testing.T) {
	testAdvice(t, map[string]adviceCase{
		"a role for Lambda": {
			awsRole + sleepAfter("aws_iam_role_policy.p") + block("aws_lambda_function.f", waits),
			advice.Keep, "aws-iam", "", "",
		},
		"an external location": {
			awsRole + `variable "workspace_url" {}; ` + sleepAfter("aws_iam_role_policy.p") +
				block("databricks_external_location.l", `name = "lake"`, `url = "s3://lake"`, `credential_name = "c"`,
					waits),
			advice.Replace, "catalog-storage", `external_location = "lake"`, "",
		},
		"a workspace": {
			block("azurerm_databricks_workspace.w") + sleepAfter("azurerm_databricks_workspace.w") +
				block("databricks_cluster.c", waits),
			advice.Replace, "new-workspace", "azure_workspace_resource_id = azurerm_databricks_workspace.w.id", "",
		},
		"a workspace, then its endpoint": {
			block("azurerm_databricks_workspace.w") + sleepAfter("azurerm_databricks_workspace.w") +
				block("azurerm_private_endpoint.p", waits),
			advice.Keep, "arm-no-preset", "", "",
		},
		"a metastore": {
			`provider "databricks" { host = "https://accounts.azuredatabricks.net" }; ` +
				block("databricks_metastore_assignment.m") + sleepAfter("databricks_metastore_assignment.m") +
				block("databricks_mws_permission_assignment.p", waits),
			advice.Replace, "metastore-assignment", "accounts.azuredatabricks.net", "",
		},
		"a permission assignment": {
			`variable "workspace_url" {}; ` + block("databricks_group.g") +
				block("databricks_mws_permission_assignment.p", "principal_id = databricks_group.g.id") +
				sleepAfter("databricks_mws_permission_assignment.p"),
			advice.Replace, "permission-assignment", "groups = [databricks_group.g.display_name]", "",
		},
		"an endpoint rule": {
			block("databricks_mws_ncc_private_endpoint_rule.e") +
				sleepAfter("databricks_mws_ncc_private_endpoint_rule.e"),
			advice.Replace, "serverless-endpoint", "rule_id", "console's host",
		},
		"a VPC": {
			block("aws_vpc.v") + onDestroy("aws_vpc.v") + block("databricks_mws_workspaces.w", waits),
			advice.Replace, "ec2-drain", "aws_vpc.v.id", "no other workspace",
		},
	})
}
