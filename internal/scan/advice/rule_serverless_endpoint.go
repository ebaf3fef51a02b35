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
	// The connection is established only once it is approved, so an approval behind the gate rules that state out.
	const approvals = "azapi_* azurerm_private_endpoint_connection aws_vpc_endpoint_connection_accepter"
	until := "created"
	if d.before.has(approvals) && !d.isBehindWait(approvals+" "+scriptRunners) {
		until = "established"
	}
	isAlwaysThere := false
	for _, r := range d.before.matching("databricks_mws_ncc_private_endpoint_rule") {
		const body = "network_connectivity_config_id = %s\nrule_id = %s\nuntil = %q\n"
		d.addTrigger(r.Node, "rule_id")
		if d.instance(r.Node) == "" && r.Module() == d.module && r.Type == "resource" {
			d.add("dynamic \"private_endpoint_rule\" {\nfor_each = %s\niterator = rule\ncontent {\n"+body+"}\n}",
				r.Address, "rule.value.network_connectivity_config_id", "rule.value.rule_id", until)
			continue
		}
		isAlwaysThere = true
		d.add("private_endpoint_rule {\n"+body+"}",
			d.orPlaceholder(d.field(r.Node, "network_connectivity_config_id"), "the rule's ids"),
			d.orPlaceholder(d.field(r.Node, "rule_id"), "the rule's ids"), until)
	}
	if !isAlwaysThere {
		d.missing = append(d.missing, "a count that leaves the gate out when there is no rule")
	}
	if until == "created" && d.after.has(databricksUsers) {
		d.doubt("What follows may need the connection to be established, and not only created.")
	}
	// The account's state says nothing of when Azure or AWS lists the connection.
	d.indirect = until == "created"
	d.noteUncovered("databricks_mws_ncc_* " + approvals)
	return "account_gate"
}
