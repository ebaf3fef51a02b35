package advice

var serverlessEndpointRule = rule{
	id:     "serverless-endpoint",
	cause:  "a serverless private endpoint",
	advice: Replace,
	reason: "The account gate reads the rule's own state.",
	applies: func(e *evidence) bool {
		return e.before.exact().has("databricks_mws_ncc_private_endpoint_rule")
	},
	propose: proposeEndpointRule,
}

func proposeEndpointRule(d *draft) string {
	d.addAccount("")
	for _, r := range d.before.matching("databricks_mws_ncc_private_endpoint_rule") {
		// What follows the wait is usually the approval, which an established connection would need first.
		d.add("private_endpoint_rule {\nnetwork_connectivity_config_id = %s\nrule_id = %s\nuntil = \"created\"\n}",
			d.orPlaceholder(d.field(r.Node, "network_connectivity_config_id"), "the rule's ids"),
			d.orPlaceholder(d.field(r.Node, "rule_id"), "the rule's ids"))
		d.addTrigger(r.Node, "rule_id")
	}
	if d.before.has("azapi_* azurerm_private_endpoint_connection") || d.after.has(databricksUsers) {
		d.missing = append(d.missing, `a choice between until = "created" and "established"`)
	}
	d.noteUncovered("databricks_mws_ncc_*")
	return "account_gate"
}
