package scan

import (
	"regexp"
	"strings"
)

func proposeDNS(d *draft) string {
	name := common(d.before.matching(dnsRecords), func(n *node) string { return d.field(n, "fqdn") })
	// That a name resolves says little: a private one has a public answer too, until its zone is in effect.
	d.add("dns = [{ name = %s, within_cidrs = [%s] }]", d.need(name, "the name to look up"), d.need("", "the range that it must resolve into, or its values"))
	for _, n := range d.before.matching(dnsRecords + " " + privateEndpoints) {
		d.guard(n.node, "id")
	}
	return "endpoint_gate"
}

// polledURL takes only what stays a plain string in HCL, and simple references.
var polledURL = regexp.MustCompile(`https?://([\w.:/?=&~-]|\$\{[a-zA-Z_][\w.]*\})+`)

func proposePolledEndpoint(d *draft) string {
	address := ""
	if found := polledURL.FindString(d.script.text); found != "" {
		address = `"` + strings.ReplaceAll(found, "${self.", "${"+d.Address+".") + `"`
	}
	d.add("http = [{ url = %s }]", d.need(address, "the URL, or a tcp or dns check in its place"))
	d.missing = append(d.missing, "whatever else the script tests in the reply")
	return "endpoint_gate"
}
