package advice

import (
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
	vpc = d.orPlaceholder(vpc, "the VPC's id, or subnet_ids")
	d.add("aws = { vpc_id = %s, network_interfaces = true }", vpc)
	d.triggers["vpc"] = vpc
	d.missing = append(d.missing,
		"depends_on on the cross-account role's policy, and a check that no other workspace uses the VPC")
	return "drain_gate"
}
