package advice

import (
	"regexp"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/scan/module"
)

var azureAccessRules = []rule{
	azureGovernanceRule, ownAzureRoleRule, otherAzureRoleRule, newPrincipalRoleRule, entraReplicationRule,
}

var (
	aboutRoles = regexp.MustCompile(`(?i)rbac|role|permission|access|(^|_)iam`)
	aboutDNS   = regexp.MustCompile(`(?i)dns`)
)

// awaitsRole needs a second sign where the role is only one resource of a whole module.
func (e *evidence) awaitsRole() bool {
	switch {
	case e.before.exact().has(roleAssignments):
		return true
	case e.before.has(roleAssignments):
		return e.after.exact().has(azureData) && !e.nameMatches(aboutDNS) || e.nameMatches(aboutRoles)
	}
	return e.after.has(vaultData) &&
		(e.before.exact().has("azurerm_key_vault_access_policy") ||
			e.before.has("azurerm_key_vault") && e.nameMatches(aboutRoles))
}

// grants are the roles and access policies before the wait.
func (e *evidence) grants() neighbors {
	return e.before.matching(roleAssignments + " azurerm_key_vault_access_policy")
}

// principals lists where the principal of each grant comes from, in the order of grants.
func (e *evidence) principals() (sources []neighbors) {
	for _, grant := range e.grants() {
		if len(sources) == 20 {
			break
		}
		from := e.sourcesOf(grant.Node, "principal_id", "object_id", "role_assignments")
		if grant.Attribute("body") != nil || strings.Contains(grant.Text(grant.Attribute("principal_id")), "each.") {
			from = append(from, e.sourcesOf(grant.Node, "body", "for_each")...)
		}
		sources = append(sources, from)
	}
	return sources
}

func (e *evidence) principalIsCurrent() bool {
	return slices.ContainsFunc(e.principals(), func(from neighbors) bool { return from.has(clientConfigs) })
}

// principalIsOther is false while a principal comes from a variable, and so may be the one that runs Terraform.
func (e *evidence) principalIsOther() bool {
	all := e.principals()
	return len(all) > 0 && !slices.ContainsFunc(all, func(from neighbors) bool {
		return len(from) == 0 || from.has(clientConfigs)
	})
}

// serviceURL reads the attribute of the one resource that a user's argument names.
func (d *draft) serviceURL(user *module.Node, kind, attribute string, arguments ...string) string {
	from := d.sourcesOf(user, arguments...)
	if len(from) != 1 || !from.has(kind+" data."+kind) || strings.HasPrefix(from[0].Address, "azapi_") ||
		d.dependsOnWait([]module.Reference{{Address: from[0].Address}}, map[*module.Node]bool{}) {
		return ""
	}
	// A variable or a condition in between could choose another.
	for _, argument := range arguments {
		if text := user.Text(user.Attribute(argument)); text != "" && !strings.HasPrefix(text, from[0].Address) {
			return ""
		}
	}
	return d.field(from[0].Node, attribute)
}

// scopeURL is serviceURL for the one scope of the roles before the wait.
func (d *draft) scopeURL(kind, attribute string) string {
	return common(d.grants(), func(n *module.Node) string {
		return d.serviceURL(n, kind, attribute, "scope", "key_vault_id")
	})
}
