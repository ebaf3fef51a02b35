package advice

import (
	"cmp"

	"terraform-provider-readiness/internal/scan/module"
)

var crossAccountRoleRule = rule{
	id:     "cross-account-role",
	cause:  "an AWS role, as Databricks sees it",
	advice: Replace,
	reason: "The account gate registers the role until Databricks accepts it.",
	applies: func(e *evidence) bool {
		const consumer = "databricks_mws_credentials"
		if e.after.exact().has(consumer) || e.before.has(awsRoles) && e.after.has(consumer) {
			return true
		}
		return e.before.exact().has(awsRoles) && e.after.only(databricksUsers) &&
			!e.after.has(catalogStorage+" databricks_instance_profile") &&
			(e.after.has("databricks_mws_workspaces") || e.trustPolicyContains("databricks_aws_assume_role_policy"))
	},
	propose: proposeCrossAccountRole,
}

func proposeCrossAccountRole(d *draft) string {
	arn := common(d.after.matching("databricks_mws_credentials"), func(n *module.Node) string {
		return d.copyArgument(n, "role_arn")
	})
	roles := d.roles()
	if len(roles) == 0 {
		for _, credentials := range d.after.matching("databricks_mws_credentials") {
			for _, role := range d.sourcesOf(credentials.Node, "role_arn").exact().matching("aws_iam_role") {
				roles = append(roles, role.Node)
			}
		}
	}
	if len(roles) == 1 {
		arn = cmp.Or(arn, d.field(roles[0], "arn"))
		d.addTrigger(roles[0], "unique_id")
	}
	d.addAccount(consoleOfRole(arn))
	d.add("cross_account_role_arn = %s", d.orPlaceholder(arn, "the role's ARN"))
	d.triggerOnTarget("role", arn)
	// Creating a workspace tests the role's policy, and registering the role is not known to.
	d.indirect = !d.after.has("databricks_mws_credentials") || d.after.has("databricks_mws_workspaces")
	if len(d.before) > 0 || len(roles) != 1 || !d.followPolicies(roles[0]) {
		d.noteUncovered(awsRoles)
	}
	return "account_gate"
}

// consoleOfRole is the usual account console in the role's partition.
func consoleOfRole(arn string) string {
	if arn == "" {
		return ""
	}
	return `can(regex("^arn:aws-us-gov:", ` + arn + `)) ? "https://accounts.cloud.databricks.us" : ` +
		`"https://accounts.cloud.databricks.com"`
}

// followPolicies orders the gate after a role's policies. It is false if it cannot.
func (d *draft) followPolicies(role *module.Node) bool {
	if role.Module() != d.module {
		return false
	}
	for use := range dependents(d.module, role.Address) {
		if kindMatches(kindOf(use.User), awsRoles) {
			if d.dependsOnWait(use.User.References(), map[*module.Node]bool{}) {
				return false
			}
			d.dependsOn = append(d.dependsOn, use.User.Address)
		}
	}
	return true
}
