package advice

import (
	"terraform-provider-readiness/internal/scan/module"
)

var otherAzureRoleRule = rule{
	id:     "other-azure-role",
	cause:  "an Azure role, given to another principal",
	advice: Replace,
	reason: "The access gate asks ARM whether the role is in effect. That is indirect: " +
		"the service may learn of it later.",
	applies: func(e *evidence) bool {
		return e.awaitsRole() && e.before.has(roleAssignments)
	},
	propose: proposeRoleAssignment,
}

func proposeRoleAssignment(d *draft) string {
	for _, assignment := range d.before.matching(roleAssignments) {
		d.addRoleAssignment(assignment.Node)
	}
	if len(d.lines) == 0 {
		d.add("role_assignment {\nid = %s\n}", d.orPlaceholder("", "the role assignment's id"))
	}
	d.noteUncovered(roleAssignments + " azurerm_user_assigned_identity")
	return "access_gate"
}

func (d *draft) addRoleAssignment(assignment *module.Node) {
	d.addTrigger(assignment, "id")
	if id := d.field(assignment, "id"); id != "" || assignment.Module() != d.module || assignment.Type == "module" {
		d.add("role_assignment {\nid = %s\n}", d.orPlaceholder(id, "the role assignment's id"))
		return
	}
	d.add("dynamic \"role_assignment\" {\nfor_each = %s\ncontent {\nid = role_assignment.value.id\n}\n}",
		assignment.Address)
	d.missing = append(d.missing,
		"a count of 0 for when "+assignment.Address+" is empty, since a gate must have a check")
}
