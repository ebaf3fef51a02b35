package advice

import (
	"strings"
)

var newWorkspaceRule = rule{
	id:     "new-workspace",
	cause:  "a new Databricks workspace",
	advice: Replace,
	reason: "The workspace gate waits until its APIs have been answering for a while.",
	applies: func(e *evidence) bool {
		return e.before.has(workspaces) && e.after.has(databricksUsers) ||
			e.before.exact().has(workspaces) && len(e.after.exact()) == 0
	},
	propose: proposeWorkspace,
}

func proposeWorkspace(d *draft) string {
	d.addWorkspace()
	for _, workspace := range d.before.matching(workspaces) {
		id := "workspace_id"
		if strings.HasPrefix(workspace.Address, "azapi_") {
			id = "id"
		}
		d.addTrigger(workspace.Node, id)
	}
	if d.after.has("databricks_disable_legacy_* databricks_*_setting") {
		d.add(`checks = ["identity", "spark_versions", "node_types", "settings"]`)
	}
	d.noteUncovered(workspaces)
	return "workspace_gate"
}
