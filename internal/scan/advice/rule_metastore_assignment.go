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
			e.after.exact().has(permission) && !e.before.exact().has(principals+" "+permission)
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
	if !d.after.has("databricks_mws_permission_assignment") {
		d.addWorkspace()
		d.add("metastore_id = %s", d.orPlaceholder(assigned("metastore_id"), "the metastore's id"))
		return "workspace_gate"
	}

	d.addAccount("")
	fromUser := common(d.after.matching("databricks_mws_permission_assignment"), func(n *module.Node) string {
		return d.copyArgument(n, "workspace_id")
	})
	workspace := d.orPlaceholder(cmp.Or(assigned("workspace_id"), fromUser), "the workspace's id")
	d.add("workspace_id = %s", workspace)
	if id := assigned("metastore_id"); id != "" {
		d.add("metastore_id = %s", id)
	} else {
		d.triggers["workspace"] = workspace
	}
	return "account_gate"
}
