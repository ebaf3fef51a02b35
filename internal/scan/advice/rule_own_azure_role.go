package advice

import (
	"slices"
	"strings"
)

var ownAzureRoleRule = rule{
	id:     "own-azure-role",
	cause:  "an Azure role, given to the identity that runs Terraform",
	advice: Replace,
	reason: "The access gate tries the vault, container or store where it can, and otherwise asks ARM about the role.",
	applies: func(e *evidence) bool {
		if !e.awaitsRole() {
			return false
		}
		if !e.before.has(roleAssignments) {
			return !e.principalIsOther() && slices.ContainsFunc(dataServices, func(s dataService) bool {
				return e.after.has(s.users)
			})
		}
		return e.after.has(azureData) && !e.principalIsOther() || e.principalIsCurrent()
	},
	propose: proposeOwnAccess,
}

func proposeOwnAccess(d *draft) string {
	checked := d.addDataChecks()

	// A direct check says nothing of another principal's role, or of a role for anything else.
	var unproven neighbors
	for _, grant := range d.grants() {
		d.addGrantTrigger(grant.Node)
		switch {
		case checked.proves(d, grant):
		case grant.kind == roleAssignments:
			unproven = append(unproven, grant)
		default:
			d.doubt("The checks may not show all that " + grant.Address + " grants.")
		}
	}
	d.addRoleAssignments(unproven)
	for _, grant := range unproven {
		if len(d.lines) == 0 {
			checked.target = d.addVerifiedVaultCheck(grant)
		}
	}
	if len(d.triggers) == 0 && checked.target != "" {
		d.triggers["target"] = checked.target
	}
	if len(d.lines) == 0 && !d.before.has(roleAssignments) {
		d.add("key_vault {\nurl = %s\n}", d.orPlaceholder("", "the vault's URL"))
	}
	d.noteUncovered(roleAssignments + " " + localGrants + " " + managedHSM + " azurerm_key_vault " +
		"azurerm_storage_account azurerm_storage_container azurerm_app_configuration azurerm_role_definition")
	return d.finishAccessGate()
}

// dataChecks is what the direct checks of a draft cover.
type dataChecks struct {
	services []dataService
	// users counts the resources after the wait that have a check.
	users int
	// target is one of the URLs, for a gate that has no other trigger.
	target string
}

// proves says that the checks fail until the grant works, as far as anything after the wait needs it.
func (c dataChecks) proves(d *draft, grant neighbor) bool {
	return c.users == len(d.after) && isAlwaysCurrent(grant) &&
		slices.ContainsFunc(c.services, func(s dataService) bool {
			if name := roleName(grant); name != "" && grant.kind == roleAssignments {
				return strings.HasPrefix(name, s.rolePrefix)
			}
			return grant.kind != roleAssignments || d.sourcesOf(grant.Node, "scope").has(s.kind+" data."+s.kind)
		})
}
