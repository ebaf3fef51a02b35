package advice

import (
	"terraform-provider-readiness/internal/scan/module"
)

var azureResourceRules = []rule{dnsRule, armPresetRule}

var dnsRule = rule{
	id:     "dns",
	cause:  "DNS",
	advice: Replace,
	reason: "The endpoint gate waits until the name resolves as it should from here.",
	applies: func(e *evidence) bool {
		before := e.before.exact()
		return before.has(dnsRecords) && len(e.after) > 0 ||
			before.has(privateEndpoints) && e.after.exact().has(azureData) ||
			e.before.has(privateEndpoints+" azurerm_private_dns_*") && e.nameMatches(aboutDNS)
	},
	propose: proposeDNS,
}

func proposeDNS(d *draft) string {
	name := common(d.before.matching(dnsRecords), func(n *module.Node) string { return d.field(n, "fqdn") })
	// That a name resolves says little: a private one has a public answer too, until its zone is in effect.
	d.add("dns = [{ name = %s, within_cidrs = [%s] }]", d.orPlaceholder(name, "the name to look up"),
		d.orPlaceholder("", "the range that it must resolve into, or its values"))
	for _, n := range d.before.matching(dnsRecords + " " + privateEndpoints) {
		d.addTrigger(n.Node, "id")
	}
	return "endpoint_gate"
}
