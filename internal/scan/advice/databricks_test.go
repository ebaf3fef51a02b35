package advice_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/testenv"
)

const (
	workspaceProvider = `variable "team" {}; provider "databricks" { host = var.team }; `
	accountProvider   = `provider "databricks" { host = "https://accounts.cloud.databricks.com" }; `
)

func location(more ...string) string {
	return block("databricks_external_location.l", append(more, `name = "l"`, `credential_name = "c"`, waits)...)
}

func TestDatabricks(t *testing.T) {
	testAdvice(t, map[string]adviceCase{
		"a role for Lambda": {
			awsRole + sleepAfter("aws_iam_role_policy.p") + block("aws_lambda_function.f", waits),
			advice.Keep, "aws-iam", "", "",
		},
		"an external location": {
			awsRole + workspaceProvider + sleepAfter("aws_iam_role_policy.p") +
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
			workspaceProvider + block("databricks_group.g") +
				block("databricks_mws_permission_assignment.p", "principal_id = databricks_group.g.id") +
				sleepAfter("databricks_mws_permission_assignment.p") + block("databricks_grants.x", waits),
			advice.Replace, "permission-assignment", "groups = [databricks_group.g.display_name]", "",
		},
		"an endpoint rule": {
			block("databricks_mws_ncc_private_endpoint_rule.e") +
				sleepAfter("databricks_mws_ncc_private_endpoint_rule.e"),
			advice.Replace, "serverless-endpoint", "rule_id", "databricks_account_host",
		},
		"a location for each bucket": {
			awsRole + workspaceProvider + sleepAfter("aws_iam_role_policy.p") +
				location("for_each = var.buckets", `url = "s3://${each.value.name}/${each.key}"`),
			advice.Replace, "catalog-storage",
			"[for key, value in var.buckets : {\ncredential = \"c\"\nurl = \"s3://${value.name}/${key}\"", "",
		},
		"a location that may be off": {
			awsRole + workspaceProvider + sleepAfter("aws_iam_role_policy.p") +
				location("count = var.on ? 1 : 0", "url = var.urls[count.index]"),
			advice.Replace, "catalog-storage", "[for index in range(var.on ? 1 : 0) : {", "",
		},
		"a location whose policy follows the sleep": {
			block("aws_iam_role.r") + block("aws_iam_role_policy.p", waits) + workspaceProvider +
				sleepAfter("aws_iam_role.r") + location(`url = "s3://${aws_iam_role_policy.p.name}"`),
			advice.Replace, "catalog-storage", "", "to come before the sleep",
		},
		"a host that may be null": {
			awsRole + `variable "h" { default = null }; provider "databricks" { host = var.h }; ` +
				sleepAfter("aws_iam_role_policy.p") + location(`url = "s3://l"`),
			advice.Replace, "catalog-storage", "host = coalesce(var.h, ", "null or empty",
		},
		"a host from behind the sleep": {
			awsRole + `provider "databricks" { host = time_sleep.s.triggers.host }; ` +
				sleepAfter("aws_iam_role_policy.p") + location(`url = "s3://l"`),
			advice.Replace, "catalog-storage", `host = "TODO"`, "the workspace's host",
		},
		"the provider that the location names": {
			awsRole + workspaceProvider + `provider "databricks" {; alias = "b"; host = "b.example"; }; ` +
				sleepAfter("aws_iam_role_policy.p") + location(`url = "s3://l"`, "provider = databricks.b"),
			advice.Replace, "catalog-storage", `host = "b.example"`, "",
		},
		"an account's own credential": {
			awsRole + accountProvider + sleepAfter("aws_iam_role_policy.p") +
				block("databricks_metastore_data_access.a", waits),
			advice.Keep, "aws-iam", "", "",
		},
		"a workspace that exists whenever the sleep does": {
			block("databricks_mws_workspaces.w", "count = var.a ? 1 : 0") +
				sleepAfter("databricks_mws_workspaces.w", "count = var.b && var.a ? 1 : 0"),
			advice.Replace, "new-workspace", "host = databricks_mws_workspaces.w[0].workspace_url", "",
		},
		"a workspace that may not exist": {
			block("databricks_mws_workspaces.w", "count = var.b && var.a ? 1 : 0") +
				sleepAfter("databricks_mws_workspaces.w", "count = var.a ? 1 : 0"),
			advice.Replace, "new-workspace", "one(databricks_mws_workspaces.w[*].workspace_url)", "same count",
		},
		"an assignment for each group": {
			workspaceProvider + block("databricks_group.g", "for_each = var.teams") +
				block("databricks_mws_permission_assignment.p", "for_each = var.teams",
					"principal_id = databricks_group.g[each.key].id") +
				sleepAfter("databricks_mws_permission_assignment.p") + block("databricks_grants.x", waits),
			advice.Replace, "permission-assignment",
			"groups = [for key, value in var.teams : databricks_group.g[key].display_name]", "",
		},
		"a VPC": {
			block("aws_vpc.v") + onDestroy("aws_vpc.v") + block("databricks_mws_workspaces.w", waits),
			advice.Replace, "ec2-drain", "aws_vpc.v.id", "another workspace",
		},
	})
}

func TestEachCallGivesItsOwnHost(t *testing.T) {
	provider := func(alias string) string {
		return `provider "databricks" {; alias = "` + alias + `"; host = var.` + alias + `; }; `
	}
	call := func(name, source, more string) string {
		return `module "` + name + `" {; source = "` + source + `"; ` + more + `; }; `
	}
	found := waitsIn(t, map[string]string{
		"main.tf": provider("dev") + provider("prod") +
			call("dev", "./lake", "providers = { databricks = databricks.dev }") +
			call("prod", "./team", "providers = { databricks = databricks.prod }; address = var.prod"),
		"team/main.tf": `variable "address" {}; ` + call("inner", "../lake", ""),
		"lake/main.tf": awsRole + sleepAfter("aws_iam_role_policy.p") + location(`url = "s3://l"`),
	})
	values := map[string]string{}
	for call, value := range found[0].Proposal.Inputs[0].Values {
		values[call.Address()] = value
	}
	testenv.Equal(t, fmt.Sprint(values), "map[module.dev:var.dev module.inner:var.address]")
}

func TestANewVariableIsInDoubtIfOnlyExamplesCallTheModule(t *testing.T) {
	found := waitsIn(t, map[string]string{
		"examples/basic/main.tf": workspaceProvider + `module "lake" { source = "../.." }`,
		"main.tf":                awsRole + sleepAfter("aws_iam_role_policy.p") + location(`url = "s3://l"`),
	})
	testenv.Contains(t, found[0].Proposal.Doubt, "each must now set databricks_workspace_host")
}

func TestAWorkspaceWithNoUserInSightIsIndirect(t *testing.T) {
	code := block("databricks_mws_workspaces.w") + sleepAfter("databricks_mws_workspaces.w")
	testenv.Equal(t, waitsIn(t, map[string]string{"main.tf": code})[0].Direct, false)
	testenv.Equal(t, waitsIn(t, map[string]string{"main.tf": code + block("databricks_job.j", waits)})[0].Direct, true)
}

func TestAnAccountIDInAnotherModuleIsADoubt(t *testing.T) {
	for arguments, isKnown := range map[string]bool{"": false, "account_id = var.account": true} {
		proposal := waitsIn(t, map[string]string{
			"main.tf": `provider "databricks" {; host = "https://accounts.cloud.databricks.com"; ` + arguments + `; }; ` +
				awsRole + sleepAfter("aws_iam_role_policy.p", "triggers = { arn = aws_iam_role.r.arn }") +
				`module "m" {; source = "./m"; arn = time_sleep.s.triggers.arn; }`,
			"m/main.tf": `variable "arn" {}; ` + block("data.a_b.c") +
				block("databricks_mws_credentials.c", "role_arn = var.arn", "account_id = data.a_b.c.id"),
		})[0].Proposal
		testenv.Equal(t, proposal.Missing, "")
		testenv.Equal(t, strings.Contains(proposal.Body, "account_id"), isKnown)
		testenv.Equal(t, strings.Contains(proposal.Doubt, "DATABRICKS_ACCOUNT_ID"), !isKnown)
	}
}
