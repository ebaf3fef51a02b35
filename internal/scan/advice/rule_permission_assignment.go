package advice

import (
	"maps"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/scan/module"
)

var permissionAssignmentRule = rule{
	id:     "permission-assignment",
	cause:  "a permission assignment",
	advice: Replace,
	reason: "The workspace gate waits until the principals are in the workspace.",
	applies: func(e *evidence) bool {
		return e.before.exact().has("databricks_mws_permission_assignment databricks_permission_assignment")
	},
	propose: proposePrincipals,
}

func proposePrincipals(d *draft) string {
	d.addWorkspace()
	names := map[string][]string{}
	assignments := d.before.matching("databricks_*permission_assignment")
	for _, assignment := range assignments {
		d.addTrigger(assignment.Node, "id")
		from := d.sourcesOf(assignment.Node, "principal_id")
		for kind, place := range map[string][2]string{
			"group": {"groups", "display_name"}, "user": {"users", "user_name"},
			"service_principal": {"service_principals", "application_id"},
		} {
			principals := from.matching("databricks_" + kind + " data.databricks_" + kind)
			if name := common(principals, func(n *module.Node) string { return d.field(n, place[1]) }); name != "" {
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
		lists = append(lists[:0], "groups = ["+d.orPlaceholder("", "the principals' names")+"]")
	}
	d.add("principals = { %s }", strings.Join(lists, ", "))
	d.noteUncovered("databricks_*permission_assignment")
	return "workspace_gate"
}
