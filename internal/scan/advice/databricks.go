package advice

import (
	"slices"
	"strings"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/scan/module"
)

var databricksRules = []rule{
	spacedCallsRule, crossAccountRoleRule, catalogStorageRule, serverlessEndpointRule, metastoreAssignmentRule,
	permissionAssignmentRule, newWorkspaceRule,
}

var spacedCallsRule = rule{
	id:     "spaced-calls",
	cause:  "a pause between calls of one kind",
	advice: Keep,
	reason: "It spaces out requests to Databricks, and waits for no state that a gate could read.",
	applies: func(e *evidence) bool {
		before, after := e.before.exact().matching("databricks_*"), e.after.exact()
		return len(before) > 0 && len(after) > 0 && before.only(after[0].kind) && after.only(after[0].kind)
	},
}

// isBehindWait says that a resource of these kinds waits for the wait, at once or further on.
// A gate must not check for what such a resource brings about.
func (e *evidence) isBehindWait(patterns string) bool {
	return len(e.behindWait().matching(patterns)) > 0
}

// behindWait lists all that waits for the wait, however far on.
func (e *evidence) behindWait() neighbors {
	w := walkFrom(e.module.Index().Node(e.Address))
	w.down(e.module, e.Address, false)
	for i := 0; i < len(w.found); i++ {
		if n := w.found[i]; n.Type == "resource" || n.Type == "data" {
			w.down(n.Module(), n.Address, false)
		}
	}
	return w.found
}

// trustPolicyContains looks for a mark in the source of the roles that the wait is about.
func (e *evidence) trustPolicyContains(marks ...string) bool {
	return slices.ContainsFunc(e.roles(), func(role *module.Node) bool {
		text := role.Text(role.Attribute("assume_role_policy"))
		for _, target := range module.References(role.Attribute("assume_role_policy")) {
			if policy := role.Module().Index().Node(target.Address); policy != nil && policy.Type == "data" {
				text += string(policy.Body.Range().SliceBytes(policy.File.Source))
			}
		}
		return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(text, mark) })
	})
}

// roles lists the AWS roles before the wait, and those of the policies before it.
func (e *evidence) roles() (roles []*module.Node) {
	for _, n := range e.before.exact().matching(awsRoles) {
		if n.kind == "aws_iam_role" {
			roles = append(roles, n.Node)
		}
		for _, owner := range e.sourcesOf(n.Node, "role", "roles").matching("aws_iam_role") {
			roles = append(roles, owner.Node)
		}
	}
	return config.Distinct(roles)
}
