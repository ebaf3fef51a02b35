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
	d.addAccount(`"https://accounts.cloud.databricks.com"`)
	arn := common(d.after.matching("databricks_mws_credentials"), func(n *module.Node) string {
		return d.copyArgument(n, "role_arn")
	})
	if roles := d.roles(); len(roles) == 1 {
		arn = cmp.Or(arn, d.field(roles[0], "arn"))
		d.addTrigger(roles[0], "unique_id")
	} else if arn != "" {
		d.triggers["role"] = arn
	}
	d.add("cross_account_role_arn = %s", d.orPlaceholder(arn, "the role's ARN"))
	d.noteUncovered(awsRoles)
	return "account_gate"
}
