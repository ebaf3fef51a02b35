package advice

import (
	"cmp"

	"terraform-provider-readiness/internal/scan/module"
)

var metastoreAssignmentRule = rule{
	id:     "metastore-assignment",
	cause:  "a metastore assignment",
	advice: Replace,
	reason: "A gate waits until Databricks shows the assignment and its APIs answer.",
	applies: func(e *evidence) bool {
		const metastore, permission = "databricks_metastore_assignment", "databricks_mws_permission_assignment"
		const principals = "databricks_group* databricks_user* databricks_service_principal*"
		return e.before.exact().has(metastore) ||
			e.before.has(metastore) && e.after.has(databricksUsers) && !e.before.has(workspaces) ||
			e.after.exact().has(permission) && !e.before.exact().has(principals+" "+permission) &&
				!e.isBehindWait(metastore)
	},
	propose: proposeMetastore,
}

func proposeMetastore(d *draft) string {
	assignments := d.before.matching("databricks_metastore_assignment")
	assigned := func(attribute string) string {
		return common(assignments, func(n *module.Node) string { return d.field(n, attribute) })
	}
	for _, assignment := range assignments {
		d.addTrigger(assignment.Node, "id")
	}
	d.noteUncovered("databricks_metastore* " + workspaces)
	asksWorkspace := len(workspaceLevel(d.after)) > 0 || len(accountLevel(assignments)) == 0
	if asksWorkspace && !d.after.has("databricks_mws_permission_assignment") {
		host := d.addWorkspace()
		if id := cmp.Or(assigned("metastore_id"), common(assignments, func(n *module.Node) string {
			return d.soleField(n, "metastore_id")
		})); id != "" {
			d.add("metastore_id = %s", id)
		} else {
			d.add(`checks = ["identity", "metastore"]`)
			d.doubt("The gate cannot tell which metastore is assigned, or whether one will be.")
		}
		d.triggerOnTarget("workspace", host)
		d.indirect = len(d.after) == 0 || d.after.has("databricks_system_schema") ||
			len(accountLevel(d.after)) > 0 || !d.after.exact().only(databricksUsers)
		return "workspace_gate"
	}

	d.addAccount("")
	users := d.after.matching("databricks_mws_permission_assignment")
	if len(users) == 0 {
		users = d.behindWait().matching("databricks_mws_permission_assignment")
	}
	fromUser := common(users, func(n *module.Node) string {
		return cmp.Or(d.copyArgument(n, "workspace_id"), d.sharedArgument(n, "workspace_id"))
	})
	fromWorkspace := common(d.before.matching(workspaces), func(n *module.Node) string {
		return d.field(n, "workspace_id")
	})
	workspace := d.orPlaceholder(cmp.Or(assigned("workspace_id"), fromUser, fromWorkspace), "the workspace's id")
	d.add("workspace_id = %s", workspace)
	if id := assigned("metastore_id"); id != "" {
		d.add("metastore_id = %s", id)
	}
	d.triggerOnTarget("workspace", workspace)
	// The account can show an assignment that the workspace, or a write for some principal, does not see yet.
	d.indirect = true
	return "account_gate"
}
