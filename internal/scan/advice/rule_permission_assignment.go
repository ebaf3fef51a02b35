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

// principalKinds gives each list of the gate its resource type, the attribute that names one,
// and the argument by which an assignment can name one itself.
var principalKinds = []struct{ list, kind, attribute, argument string }{
	{"groups", "databricks_group", "display_name", "group_name"},
	{"service_principals", "databricks_service_principal", "application_id", "service_principal_name"},
	{"users", "databricks_user", "user_name", "user_name"},
}

func proposePrincipals(d *draft) string {
	host := d.addWorkspace()
	d.indirect = len(d.after) == 0 || !d.after.exact().only(databricksUsers)
	names := map[string][]string{}
	for _, assignment := range d.before.matching("databricks_*permission_assignment") {
		d.addTrigger(assignment.Node, "id")
		if list, found := d.assignedNames(assignment.Node); found != "" {
			names[list] = append(names[list], found)
		} else {
			d.doubt("The gate cannot name the principal of " + assignment.Address + ", so it does not look for it.")
			d.indirect = true
		}
	}
	var lists []string
	for _, list := range slices.Sorted(maps.Keys(names)) {
		all := names[list][0]
		if len(names[list]) > 1 {
			all = "concat(" + strings.Join(names[list], ", ") + ")"
		}
		lists = append(lists, list+" = "+all)
	}
	if len(lists) > 0 {
		d.add("principals = { %s }", strings.Join(lists, ", "))
	}
	d.triggerOnTarget("workspace", host)
	d.noteUncovered("databricks_*permission_assignment")
	return "workspace_gate"
}

// assignedNames is a list of the principals that an assignment's instances are for, or empty.
func (d *draft) assignedNames(assignment *module.Node) (list, names string) {
	id, isOwn := assignment.Attribute("principal_id"), assignment.Module() == d.module
	for _, p := range principalKinds {
		if name := assignment.Attribute(p.argument); name != nil {
			return p.list, d.listOver(assignment, func(copyOf copier) string { return copyOf(assignment, name) })
		}
		from := d.sourcesOf(assignment, "principal_id")
		if len(from) != 1 || !from.has(p.kind+" data."+p.kind) {
			continue
		}
		if text := assignment.Text(id); isOwn && len(module.References(id)) > 0 &&
			strings.HasPrefix(text, from[0].Address) && strings.HasSuffix(text, ".id") {
			return p.list, d.listOver(assignment, func(copyOf copier) string {
				if principal, isCopied := strings.CutSuffix(copyOf(assignment, id), ".id"); isCopied {
					return principal + "." + p.attribute
				}
				return ""
			})
		}
		if name := d.field(from[0].Node, p.attribute); name != "" && d.instance(assignment) != "" {
			return p.list, "[" + name + "]"
		}
	}
	return "", ""
}
