package advice

import (
	"slices"
	"strings"
)

var newWorkspaceRule = rule{
	id:     "new-workspace",
	cause:  "a new Databricks workspace",
	advice: Replace,
	reason: "The workspace gate waits until its APIs have been answering for a while.",
	applies: func(e *evidence) bool {
		isUnread := func(n neighbor) bool { return n.Type == "module" }
		found := e.before.matching(workspaces)
		return len(found) > 0 && e.after.has(databricksUsers) ||
			len(found.exact()) > 0 && len(e.after.exact()) == 0 ||
			slices.ContainsFunc(found, isUnread) && e.after.exact().only(scriptRunners)
	},
	propose: proposeWorkspace,
}

const (
	// waysIn are what a workspace is reached through, so its answer shows that they work.
	waysIn = privateEndpoints + " azurerm_private_dns_* aws_vpc_endpoint aws_route53_* databricks_mws_vpc_endpoint " +
		"databricks_mws_private_access_settings"
	// catalogObjects need a metastore, which a new workspace gets later, or never.
	catalogObjects = "*databricks_catalog* *databricks_schema* *databricks_grant* *databricks_external_location* " +
		"*databricks_volume* *databricks_system_schema *databricks_current_metastore"
)

func proposeWorkspace(d *draft) string {
	host := d.addWorkspace()
	for _, workspace := range d.before.matching(workspaces) {
		id := "workspace_id"
		if strings.HasPrefix(workspace.Address, "azapi_") {
			id = "id"
		}
		d.addTrigger(workspace.Node, id)
	}
	d.triggerOnTarget("workspace", host)
	if d.after.has("databricks_disable_legacy_* databricks_*_setting") {
		d.add(`checks = ["identity", "spark_versions", "node_types", "settings"]`)
	}
	if d.isBehindWait(privateEndpoints) && !d.before.has(privateEndpoints) {
		d.missing = append(d.missing, "a check that the workspace answers before its private endpoint exists")
	}
	// With nothing in sight behind the sleep, a caller may need any of these.
	d.indirect = len(d.after) == 0 || !d.after.exact().only(databricksUsers) ||
		d.after.has(accountOnly+" "+catalogObjects+" databricks_metastore* databricks_storage_credential "+
			"databricks_global_init_script databricks_dbfs_file")
	d.noteUncovered(workspaces + " " + waysIn)
	return "workspace_gate"
}
