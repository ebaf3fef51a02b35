package advice

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"

	"terraform-provider-readiness/internal/scan/module"
)

// newPrincipalRules are for a sleep between a new principal and its roles. They differ in what makes it needless.
var newPrincipalRules = []rule{
	newPrincipalRule("new-principal-azapi-role",
		`First set principalType in the role's body, and retry = { error_message_regex = ["PrincipalNotFound"] }, `+
			"which needs azapi 2.0. azapi does not retry that error by itself.",
		func(role neighbor) bool { return strings.HasPrefix(role.Address, "azapi_") }),
	newPrincipalRule("new-principal-delegated-role",
		"First set skip_service_principal_aad_check = true on the role assignment, and add it to ignore_changes "+
			"for one that exists. Across tenants the error is LinkedAuthorizationFailed, "+
			"which azurerm retries only then.",
		func(role neighbor) bool { return sets(role.Node, "delegated_managed_identity_resource_id") }),
	newPrincipalRule("new-principal-old-azurerm",
		"azurerm retries PrincipalNotFound. Leave out principal_type: it needs azurerm 3.87, "+
			"which the version constraint rules out.",
		func(role neighbor) bool { return excludesPrincipalType(role.Module(), map[*module.Module]bool{}) }),
	newPrincipalRule("new-principal-role",
		"azurerm retries PrincipalNotFound. With azurerm 3.87 or later, also set principal_type on the role "+
			"assignment, so that Azure skips the lookup. A wrong value forces a replacement.",
		func(neighbor) bool { return true }),
}

func newPrincipalRule(id, reason string, fits func(role neighbor) bool) rule {
	return rule{id: id, cause: "Entra replication", advice: Delete, reason: reason, applies: func(e *evidence) bool {
		return slices.ContainsFunc(e.after.matching(roleAssignments), fits) && e.onlyDelaysRoles()
	}}
}

func (e *evidence) onlyDelaysRoles() bool {
	roles := e.afterButForLaterSleeps()
	return len(roles) > 0 && roles.only(roleAssignments) && !e.WaitsOnDestroy &&
		(e.before.exact().has(entraPrincipals) && e.before.only(entraPrincipals) || e.ownsPrincipalsOf(roles))
}

// afterButForLaterSleeps leaves out what is behind another sleep that follows one of the roles anyway.
func (e *evidence) afterButForLaterSleeps() neighbors {
	roles := map[string]bool{}
	for _, role := range e.after.matching(roleAssignments) {
		roles[role.Address] = roles[role.Address] || role.Module() == e.module
	}
	w := walkFrom(e.module.Index().Node(e.Address))
	for use := range dependents(e.module, e.Address) {
		if kindOf(use.User) == "time_sleep" &&
			slices.ContainsFunc(use.User.References(), func(r module.Reference) bool { return roles[r.Address] }) {
			w.enter(visit{node: use.User})
		}
	}
	if len(w.seen) == 1 {
		return e.after
	}
	w.down(e.module, e.Address, true)
	return w.found
}

// ownsPrincipalsOf is for a resource with an identity of its own, which each role after the wait goes to.
func (e *evidence) ownsPrincipalsOf(roles neighbors) bool {
	return !slices.ContainsFunc(roles[:min(len(roles), 20)], func(grant neighbor) bool {
		return !slices.ContainsFunc(e.sourcesOf(grant.Node, "principal_id"), func(source neighbor) bool {
			return slices.ContainsFunc(e.before, func(n neighbor) bool { return n.Node == source.Node })
		})
	})
}

var (
	principalTypeSince = version.Must(version.NewVersion("3.87.0"))
	upperBound         = regexp.MustCompile(`^\s*(?:<=?|~>|=)?\s*(\d[\d.]*)\s*$`)
)

// excludesPrincipalType says that the module, or one that calls it, holds azurerm below 3.87.
func excludesPrincipalType(m *module.Module, seen map[*module.Module]bool) bool {
	if seen[m] {
		return false
	}
	seen[m] = true
	for _, part := range strings.Split(azurermConstraint(m), ",") {
		if bound := upperBound.FindStringSubmatch(part); bound != nil {
			limit, badLimit := version.NewVersion(bound[1])
			constraint, err := version.NewConstraint(part)
			if badLimit == nil && err == nil &&
				limit.LessThanOrEqual(principalTypeSince) && !constraint.Check(principalTypeSince) {
				return true
			}
		}
	}
	return slices.ContainsFunc(m.Calls, func(call *module.Block) bool {
		return excludesPrincipalType(call.File.Module, seen)
	})
}

// azurermConstraint joins the module's constraints, which old code has in the provider block or as a bare string.
func azurermConstraint(m *module.Module) string {
	var constraints []string
	note := func(expression hcl.Expression) {
		text, _ := module.Constant(expression)
		constraints = append(constraints, text)
	}
	for _, block := range m.Blocks {
		if block.Type == "provider" && slices.Equal(block.Labels, []string{"azurerm"}) {
			note(block.Attribute("version"))
		}
		for _, inner := range block.Body.Blocks {
			requirement := inner.Body.Attributes["azurerm"]
			if inner.Type != "required_providers" || requirement == nil {
				continue
			}
			note(requirement.Expr)
			pairs, _ := hcl.ExprMap(requirement.Expr) // A bare version has none.
			for _, pair := range pairs {
				if key, _ := module.Constant(pair.Key); key == "version" {
					note(pair.Value)
				}
			}
		}
	}
	return strings.Join(constraints, ",")
}
