package advice

import (
	"regexp"
	"strings"

	"terraform-provider-readiness/internal/scan/module"
)

var otherAzureRoleRule = rule{
	id:     "other-azure-role",
	cause:  "an Azure role, given to another principal",
	advice: Replace,
	reason: "The access gate asks ARM whether the role is in effect. The service may learn of it later.",
	applies: func(e *evidence) bool {
		return e.awaitsRole() && e.before.has(roleAssignments)
	},
	propose: func(d *draft) string {
		d.addRoleAssignments(d.before.matching(roleAssignments))
		d.noteUncovered(roleAssignments + " azurerm_user_assigned_identity azurerm_role_definition")
		return d.finishAccessGate()
	},
}

func (d *draft) finishAccessGate() string {
	if len(d.lines) == 0 {
		d.indirect = true
		d.add("role_assignment {\nid = %s\n}", d.orPlaceholder("", "the role assignment's id"))
	}
	d.allowEmpty()
	return "access_gate"
}

var bodyCondition = regexp.MustCompile(`\bcondition"?\s*[=:]`)

func (d *draft) addRoleAssignments(assignments neighbors) {
	for _, assignment := range assignments {
		check, ok := d.grantIDs(assignment.Node)
		if !ok {
			d.doubt("The gate cannot read the id of every role that the sleep follows.")
			continue
		}
		d.indirect = true
		d.addCheck(check)
		d.addGrantTrigger(assignment.Node)
		if sets(assignment.Node, "condition") ||
			bodyCondition.MatchString(assignment.Text(assignment.Attribute("body"))) {
			d.doubt(assignment.Address + " may have a condition, and ARM's answer under one is not known.")
		}
		if sets(assignment.Node, "delegated_managed_identity_resource_id") {
			d.doubt(assignment.Address + " may be in another tenant, where ARM's answer is not known.")
		}
	}
}

// grantIDs is the check of each instance of a grant, in the wait's module or in an output of one that it calls.
func (d *draft) grantIDs(grant *module.Node) (check accessCheck, ok bool) {
	check = accessCheck{block: "role_assignment", argument: "id"}
	holder, path := grant, "id"
	if grant.Type == "module" {
		return check, false
	}
	if grant.Module() != d.module {
		holder, path = d.callOf(grant), outputOf(grant.Module(), grant.Address, "id")
		if holder == nil || path == "" || repetition(grant.Block) != "" {
			return check, false
		}
	}
	switch {
	case repetition(holder.Block) == "":
		check.value = holder.Address + "." + path
	case d.instance(holder) != "":
		check.value = d.field(holder, path)
	case holder.Attribute("count") != nil:
		check.value, check.isList = holder.Address+"[*]."+path, true
	default:
		check.value, check.isList = "values("+holder.Address+")[*]."+path, true
	}
	return check, true
}

// addGrantTrigger runs the gate again when any instance of the grant is added or replaced.
func (d *draft) addGrantTrigger(grant *module.Node) {
	check, ok := d.grantIDs(grant)
	if !ok {
		return
	}
	if grant.Module() != d.module {
		d.triggers[d.callOf(grant).Labels[0]+"_"+grant.Labels[1]] = check.asTrigger()
		return
	}
	d.triggers[strings.TrimPrefix(grant.Labels[0], "azurerm_")+"_"+grant.Labels[1]] = check.asTrigger()
}
