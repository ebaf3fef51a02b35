package scan

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// providerArgument is from the module's one Databricks provider for an account, or for a workspace.
func (d *draft) providerArgument(argument string, forAccount bool) string {
	var providers neighbors
	for _, provider := range d.graph.of(d.module).providers {
		host, _ := d.graph.literal(d.module, provider.Attribute("host"))
		isAccount := strings.Contains(host, "accounts") || strings.Contains(provider.Text(provider.Attribute("host")), "account")
		if provider.Labels[0] == "databricks" && isAccount == forAccount {
			providers = append(providers, neighbor{node: provider})
		}
	}
	return common(providers, func(n *node) string { return d.copied(n, argument) })
}

func (d *draft) addAccount(usualHost string) {
	d.add("host = %s", d.need(cmp.Or(d.providerArgument("host", true), usualHost), "the account console's host"))
	fromUser := common(d.after.matching("databricks_mws_*"), func(n *node) string { return d.copied(n, "account_id") })
	if id := cmp.Or(d.providerArgument("account_id", true), fromUser, d.variable("databricks_account_id")); id != "" {
		d.add("account_id = %s", id)
	}
}

// workspaceHost is of the workspace before the wait, or else the one that the module's provider uses.
func (d *draft) workspaceHost() string {
	if found := d.before.matching(workspaces); len(found) > 0 {
		return common(found, func(n *node) string {
			if strings.HasPrefix(n.address, "azapi_") {
				return d.field(n, "output.properties.workspaceUrl")
			}
			return d.field(n, "workspace_url")
		})
	}
	return cmp.Or(d.providerArgument("host", false), d.variable("databricks_workspace_url", "workspace_url"))
}

func (d *draft) addWorkspace() {
	d.add("host = %s", d.need(d.workspaceHost(), "the workspace's host"))
	onAzure := d.before.matching("azurerm_databricks_workspace")
	if id := cmp.Or(common(onAzure, func(n *node) string { return d.field(n, "id") }), d.providerArgument("azure_workspace_resource_id", false)); id != "" {
		d.add("azure_workspace_resource_id = %s", id)
	}
}

func proposeWorkspace(d *draft) string {
	d.addWorkspace()
	for _, workspace := range d.before.matching(workspaces) {
		id := "workspace_id"
		if strings.HasPrefix(workspace.address, "azapi_") {
			id = "id"
		}
		d.guard(workspace.node, id)
	}
	if d.after.has("databricks_disable_legacy_* databricks_*_setting") {
		d.add(`checks = ["identity", "spark_versions", "node_types", "settings"]`)
	}
	d.covers(workspaces)
	return "workspace_gate"
}

func proposeCrossAccountRole(d *draft) string {
	d.addAccount(`"https://accounts.cloud.databricks.com"`)
	arn := common(d.after.matching("databricks_mws_credentials"), func(n *node) string { return d.copied(n, "role_arn") })
	if roles := d.roles(); len(roles) == 1 {
		arn = cmp.Or(arn, d.field(roles[0], "arn"))
		d.guard(roles[0], "unique_id")
	} else if arn != "" {
		d.triggers["role"] = arn
	}
	d.add("cross_account_role_arn = %s", d.need(arn, "the role's ARN"))
	d.covers(awsRoles)
	return "account_gate"
}

func proposeStorage(d *draft) string {
	d.addWorkspace()
	locations := d.after.matching("databricks_external_location")
	fromLocation := func(argument string) string {
		return common(locations, func(n *node) string { return d.copied(n, argument) })
	}
	who := "credential = " + placeholder
	switch roles := d.roles(); {
	case fromLocation("credential_name") != "":
		who = "credential = " + fromLocation("credential_name")
	case len(roles) == 1 && d.field(roles[0], "arn") != "":
		who = "role_arn = " + d.field(roles[0], "arn")
		d.missing = append(d.missing, "a check that Databricks may assume the role before its storage credential exists")
	default:
		d.missing = append(d.missing, "a credential, role_arn or access_connector_id")
	}
	entry := []string{who, "url = " + d.need(fromLocation("url"), "the storage's URL")}
	for argument, from := range map[string]string{"external_location": "name", "read_only": "read_only"} {
		if value := fromLocation(from); value != "" {
			entry = append(entry, argument+" = "+value)
		}
	}
	slices.Sort(entry[2:])
	d.add("storage = [{\n%s\n}]", strings.Join(entry, "\n"))
	for _, role := range d.before.matching(cloudRoles) {
		d.guard(role.node, "id")
	}
	d.covers(cloudRoles)
	return "workspace_gate"
}

func proposeMetastore(d *draft) string {
	assignments := d.before.matching("databricks_metastore_assignment")
	assigned := func(attribute string) string {
		return common(assignments, func(n *node) string { return d.field(n, attribute) })
	}
	for _, assignment := range assignments {
		d.guard(assignment.node, "id")
	}
	d.covers("databricks_metastore* " + workspaces)
	if !d.after.has("databricks_mws_permission_assignment") {
		d.addWorkspace()
		d.add("metastore_id = %s", d.need(assigned("metastore_id"), "the metastore's id"))
		return "workspace_gate"
	}

	d.addAccount("")
	fromUser := common(d.after.matching("databricks_mws_permission_assignment"), func(n *node) string { return d.copied(n, "workspace_id") })
	workspace := d.need(cmp.Or(assigned("workspace_id"), fromUser), "the workspace's id")
	d.add("workspace_id = %s", workspace)
	if id := assigned("metastore_id"); id != "" {
		d.add("metastore_id = %s", id)
	} else {
		d.triggers["workspace"] = workspace
	}
	return "account_gate"
}

func proposePrincipals(d *draft) string {
	d.addWorkspace()
	names := map[string][]string{}
	assignments := d.before.matching("databricks_*permission_assignment")
	for _, assignment := range assignments {
		d.guard(assignment.node, "id")
		from := d.behind(assignment.node, "principal_id")
		for kind, place := range map[string][2]string{
			"group": {"groups", "display_name"}, "user": {"users", "user_name"}, "service_principal": {"service_principals", "application_id"},
		} {
			if name := common(from.matching("databricks_"+kind+" data.databricks_"+kind), func(n *node) string { return d.field(n, place[1]) }); name != "" {
				names[place[0]] = append(names[place[0]], name)
			}
		}
	}
	var lists []string
	count := 0
	for _, list := range slices.Sorted(maps.Keys(names)) {
		lists, count = append(lists, list+" = ["+strings.Join(names[list], ", ")+"]"), count+len(names[list])
	}
	if count < len(assignments) {
		lists = append(lists[:0], "groups = ["+d.need("", "the principals' names")+"]")
	}
	d.add("principals = { %s }", strings.Join(lists, ", "))
	d.covers("databricks_*permission_assignment")
	return "workspace_gate"
}

func proposeEndpointRule(d *draft) string {
	d.addAccount("")
	for _, r := range d.before.matching("databricks_mws_ncc_private_endpoint_rule") {
		// What follows the wait is usually the approval, which an established connection would need first.
		d.add("private_endpoint_rule {\nnetwork_connectivity_config_id = %s\nrule_id = %s\nuntil = \"created\"\n}",
			d.need(d.field(r.node, "network_connectivity_config_id"), "the rule's ids"), d.need(d.field(r.node, "rule_id"), "the rule's ids"))
		d.guard(r.node, "rule_id")
	}
	if d.before.has("azapi_* azurerm_private_endpoint_connection") || d.after.has(databricksUsers) {
		d.missing = append(d.missing, `a choice between until = "created" and "established"`)
	}
	d.covers("databricks_mws_ncc_*")
	return "account_gate"
}

func proposeEC2Drain(d *draft) string {
	d.onDestroy = true
	vpc := d.need(common(d.before.matching("aws_vpc"), func(n *node) string { return d.field(n, "id") }), "the VPC's id, or subnet_ids")
	d.add("aws = { vpc_id = %s, network_interfaces = true }", vpc)
	d.triggers["vpc"] = vpc
	d.missing = append(d.missing, "depends_on on the cross-account role's policy, and a check that no other workspace uses the VPC")
	return "drain_gate"
}
