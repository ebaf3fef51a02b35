package advice

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/internal/scan/module"
)

var azureAccessRules = slices.Concat(
	[]rule{azureGovernanceRule, ownAzureRoleRule, otherAzureRoleRule},
	newPrincipalRules,
	[]rule{entraReplicationRule},
)

// Kinds of resource, as patterns. ARM knows nothing of localGrants, so only their service can say that they work.
const (
	managedHSM  = "azurerm_key_vault_managed_hardware_security_module"
	hsmRoles    = managedHSM + "_role_assignment"
	hsmKeys     = managedHSM + "_key"
	localGrants = "azurerm_key_vault_access_policy " + hsmRoles
)

var (
	aboutRoles = regexp.MustCompile(`(?i)rbac|role|permission|access|(^|_)iam`)
	aboutDNS   = regexp.MustCompile(`(?i)dns`)
)

// awaitsRole needs a second sign where the role is only one resource of a whole module.
func (e *evidence) awaitsRole() bool {
	switch {
	case e.before.exact().has(roleAssignments), e.before.has(hsmRoles) && e.after.has(hsmKeys):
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
	return e.before.matching(roleAssignments + " " + localGrants)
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

var currentPrincipal = regexp.MustCompile(`^data\.\w+_client_config\.[\w-]+(\[0])?\.object_id$`)

// isAlwaysCurrent says that a grant goes to the identity that runs Terraform, whoever calls its module.
func isAlwaysCurrent(grant neighbor) bool {
	steps := 0
	var holds func(*module.Block, hclsyntax.Expression) bool
	holds = func(in *module.Block, expression hclsyntax.Expression) bool {
		m, text := in.File.Module, in.Text(expression)
		n := m.Index().Node(text)
		switch steps++; {
		case n == nil || steps > maxSteps:
			return currentPrincipal.MatchString(text)
		case n.Value != nil:
			return holds(n.Block, n.Value)
		}
		return n.Type == "variable" && len(m.Calls) > 0 && !slices.ContainsFunc(m.Calls, func(call *module.Block) bool {
			return !holds(call, call.Attribute(n.Labels[0]))
		})
	}
	return holds(grant.Block, grant.Attribute("principal_id")) || holds(grant.Block, grant.Attribute("object_id"))
}

// roleName is empty unless the assignment spells it out.
func roleName(grant neighbor) string {
	name, _ := module.Constant(grant.Attribute("role_definition_name"))
	return strings.ToLower(name)
}

// sets says that the block gives the argument a value that may not be null.
func sets(n *module.Node, argument string) bool {
	return n.Attribute(argument) != nil && n.Text(n.Attribute(argument)) != "null"
}
