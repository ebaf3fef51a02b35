package advice

import (
	"slices"
)

var newPrincipalRoleRule = rule{
	id:     "new-principal-role",
	cause:  "Entra replication",
	advice: Delete,
	reason: "Set principal_type on the role assignment. Azure then skips the lookup, " +
		"and azurerm retries PrincipalNotFound.",
	applies: func(e *evidence) bool {
		return e.after.has(roleAssignments) && e.after.only(roleAssignments) && !e.WaitsOnDestroy &&
			(e.before.exact().has(entraPrincipals) && e.before.only(entraPrincipals) || e.givesRolesToWhatItFollows())
	},
}

// givesRolesToWhatItFollows is for a resource with an identity of its own, which each role after the wait goes to.
func (e *evidence) givesRolesToWhatItFollows() bool {
	return !slices.ContainsFunc(e.after[:min(len(e.after), 20)], func(grant neighbor) bool {
		return !slices.ContainsFunc(e.sourcesOf(grant.Node, "principal_id"), func(source neighbor) bool {
			return slices.ContainsFunc(e.before, func(n neighbor) bool { return n.Node == source.Node })
		})
	})
}
