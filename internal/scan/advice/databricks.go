package advice

import (
	"cmp"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/scan/module"
)

var databricksRules = []rule{
	crossAccountRoleRule, catalogStorageRule, serverlessEndpointRule, metastoreAssignmentRule, permissionAssignmentRule,
	newWorkspaceRule,
}

// trustPolicyContains looks for a mark in the source of the roles that the wait is about.
func (e *evidence) trustPolicyContains(marks ...string) bool {
	return slices.ContainsFunc(e.roles(), func(role *module.Node) bool {
		text := role.Text(role.Attribute("assume_role_policy"))
		for _, target := range module.References(role.Attribute("assume_role_policy")) {
			if policy := role.Module().Index().Node(target.Address); policy != nil && policy.Type == "data" {
				text += string(policy.Body.Range().SliceBytes(policy.File.Source))
			}
		}
		return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(text, mark) })
	})
}

// roles lists the AWS roles before the wait, and those of the policies before it.
func (e *evidence) roles() (roles []*module.Node) {
	for _, n := range e.before.exact().matching(awsRoles) {
		if n.kind == "aws_iam_role" {
			roles = append(roles, n.Node)
		}
		for _, owner := range e.sourcesOf(n.Node, "role", "roles").matching("aws_iam_role") {
			roles = append(roles, owner.Node)
		}
	}
	return config.Distinct(roles)
}

// providerArgument is from the module's one Databricks provider for an account, or for a workspace.
func (d *draft) providerArgument(argument string, forAccount bool) string {
	var providers neighbors
	for _, provider := range d.module.Index().Providers {
		host, _ := d.module.Evaluate(provider.Attribute("host"))
		isAccount := strings.Contains(host, "accounts") ||
			strings.Contains(provider.Text(provider.Attribute("host")), "account")
		if provider.Labels[0] == "databricks" && isAccount == forAccount {
			providers = append(providers, neighbor{Node: provider})
		}
	}
	return common(providers, func(n *module.Node) string { return d.copyArgument(n, argument) })
}

func (d *draft) addAccount(usualHost string) {
	host := cmp.Or(d.providerArgument("host", true), usualHost)
	d.add("host = %s", d.orPlaceholder(host, "the account console's host"))
	fromUser := common(d.after.matching("databricks_mws_*"), func(n *module.Node) string {
		return d.copyArgument(n, "account_id")
	})
	if id := cmp.Or(d.providerArgument("account_id", true), fromUser, d.variable("databricks_account_id")); id != "" {
		d.add("account_id = %s", id)
	}
}

// workspaceHost is of the workspace before the wait, or else the one that the module's provider uses.
func (d *draft) workspaceHost() string {
	if found := d.before.matching(workspaces); len(found) > 0 {
		return common(found, func(n *module.Node) string {
			if strings.HasPrefix(n.Address, "azapi_") {
				return d.field(n, "output.properties.workspaceUrl")
			}
			return d.field(n, "workspace_url")
		})
	}
	return cmp.Or(d.providerArgument("host", false), d.variable("databricks_workspace_url", "workspace_url"))
}

func (d *draft) addWorkspace() {
	d.add("host = %s", d.orPlaceholder(d.workspaceHost(), "the workspace's host"))
	onAzure := d.before.matching("azurerm_databricks_workspace")
	id := common(onAzure, func(n *module.Node) string { return d.field(n, "id") })
	if id = cmp.Or(id, d.providerArgument("azure_workspace_resource_id", false)); id != "" {
		d.add("azure_workspace_resource_id = %s", id)
	}
}
