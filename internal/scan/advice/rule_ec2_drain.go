package advice

import (
	"cmp"
	"slices"

	"terraform-provider-readiness/internal/scan/module"
)

var ec2DrainRule = rule{
	id:     "ec2-drain",
	cause:  "Databricks' machines outlive their workspace",
	advice: Replace,
	reason: "The drain gate holds the destroy until the instances and their interfaces are gone.",
	applies: func(e *evidence) bool {
		return e.onlyOnDestroy() && e.before.has("aws_subnet aws_vpc") &&
			e.after.has("databricks_mws_workspaces databricks_mws_networks databricks_cluster databricks_instance_pool")
	},
	propose: proposeEC2Drain,
}

func proposeEC2Drain(d *draft) string {
	d.onDestroy = true
	vpc := common(d.before.matching("aws_vpc"), func(n *module.Node) string { return d.field(n, "id") })
	if vpc == "" {
		vpc = common(d.before.matching("aws_subnet"), func(n *module.Node) string {
			return cmp.Or(d.copyArgument(n, "vpc_id"), d.sharedArgument(n, "vpc_id"))
		})
	}
	vpc = d.orPlaceholder(vpc, "the VPC's id, or subnet_ids")
	d.add("aws = { vpc_id = %s, network_interfaces = true }", vpc)
	d.triggerOnTarget("vpc", vpc)
	d.doubt("The gate stays shut if another workspace uses the VPC.")

	// Databricks needs the role's policy to end the machines, so the policy must outlive the gate.
	var roles neighbors
	for _, workspace := range d.behindWait().matching("databricks_mws_workspaces") {
		for _, credentials := range d.sourcesOf(workspace.Node, "credentials_id") {
			roles = append(roles, d.sourcesOf(credentials.Node, "role_arn").matching("aws_iam_role")...)
		}
	}
	if len(roles) == 0 || slices.ContainsFunc(roles, func(n neighbor) bool { return !d.followPolicies(n.Node) }) {
		d.doubt("It also needs depends_on on the cross-account role's policy.")
	}
	return "drain_gate"
}
