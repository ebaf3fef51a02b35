package advice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/scan/module"
)

var azureResourceRules = []rule{dnsRule, armPresetRule, armAwaitedRule, armReadyOnCreateRule}

var dnsRule = rule{
	id:     "dns",
	cause:  "DNS",
	advice: Replace,
	reason: "The endpoint gate waits until the name resolves as it should from here.",
	applies: func(e *evidence) bool {
		before := e.before.exact()
		return slices.ContainsFunc(before, isCheckableRecord) && len(e.after) > 0 ||
			before.has(privateEndpoints) && e.after.exact().has(azureData) ||
			// A request to ARM does not go through the endpoint.
			before.has(privateEndpoints) && before.only(privateDNS) && !e.after.exact().has("azurerm_* azapi_*") ||
			e.before.has(privateDNS) && e.nameMatches(aboutDNS) && !before.linksOnly()
	},
	propose: proposeDNS,
}

const privateDNS = privateEndpoints + " azurerm_private_dns_*"

// linksOnly says that there is a link to watch, and no name to look up.
func (all neighbors) linksOnly() bool {
	return len(all) > 0 && all.only("azurerm_private_dns_zone_virtual_network_link")
}

var checkableTypes = []string{"A", "AAAA", "CNAME", "TXT"}

// recordType is empty if the code does not show it.
func recordType(n neighbor) string {
	if name, isAzure := strings.CutSuffix(n.kind, "_record"); isAzure && strings.HasPrefix(name, "azurerm_") {
		return strings.ToUpper(name[strings.LastIndex(name, "_")+1:])
	}
	text, _ := module.Constant(n.Attribute("type"))
	return text
}

func isCheckableRecord(n neighbor) bool {
	return kindMatches(n.kind, dnsRecords) && (recordType(n) == "" || slices.Contains(checkableTypes, recordType(n)))
}

func proposeDNS(d *draft) string {
	var entries, lists, sizes []string
	hasOne := false
	for _, n := range d.before {
		isEndpoint := n.kind == privateEndpoints && n.Labels[0] == privateEndpoints
		if n.Module() != d.module || !isEndpoint && !isCheckableRecord(n) {
			continue
		}
		instance, all := d.instance(n.Node), n.Address
		if instance != "" {
			all, hasOne = "["+instance+"]", true
			d.addTrigger(n.Node, "id")
		} else {
			sizes = append(sizes, "length("+all+")")
			d.triggers[n.Labels[1]] = fmt.Sprintf(`join(",", [for one in %s : one.id])`, all)
		}
		switch {
		case isEndpoint:
			lists = append(lists, endpointEntries(instance, all))
		case recordType(n) == "":
			lists = append(lists, fmt.Sprintf("[\nfor record in %s : %s\nif contains([\"%s\"], record.type)\n]",
				all, recordEntry(n, "record"), strings.Join(checkableTypes, `", "`)))
		case instance == "":
			lists = append(lists, fmt.Sprintf("[for record in %s : %s]", all, recordEntry(n, "record")))
		default:
			entries = append(entries, recordEntry(n, instance))
		}
	}
	if len(entries)+len(lists) == 0 {
		// That a name resolves says little: a private one has a public answer too, until its zone is in effect.
		entries = []string{fmt.Sprintf("{ name = %s, within_cidrs = [%s] }", d.orPlaceholder("", "the name to look up"),
			d.orPlaceholder("", "the range that it must resolve into, or its values"))}
	}
	// A gate with no check is an error even in a trial. One with this name stays shut, and says why.
	fallback := `"no-record-to-look-up.invalid"`
	if !hasOne {
		// With all of them switched off, there is only min_wait to wait for.
		fallback = strings.Join(sizes, " + ") + ` == 0 ? "localhost" : ` + fallback
	}
	d.add("dns = %s", joinEntries(entries, lists, fallback))

	d.indirect = true
	if d.before.has(privateDNS) {
		d.doubt("The gate opens only if Terraform runs where the private zone is in effect.")
	} else {
		d.doubt("The gate opens only if the zone can be looked up from where Terraform runs.")
	}
	d.noteUncovered(dnsRecords + " " + privateDNS)
	return "endpoint_gate"
}

// joinEntries looks up the fallback name if the lists turn out to be empty.
func joinEntries(entries, lists []string, fallback string) string {
	if len(entries) > 0 {
		lists = append(lists, "[\n"+strings.Join(entries, ",\n")+",\n]")
	}
	joined := lists[0]
	if len(lists) > 1 {
		joined = "concat(" + strings.Join(lists, ", ") + ")"
	}
	if len(entries) == 0 {
		return "coalescelist(" + joined + ", [{ name = " + fallback + " }])"
	}
	return joined
}

// endpointEntries reads both lists, since an endpoint has its names in the first only if it has a zone group.
func endpointEntries(instance, all string) string {
	source := fmt.Sprintf("[%s.private_dns_zone_configs[*].record_sets, %[1]s.custom_dns_configs]",
		cmp.Or(instance, "endpoint"))
	if instance == "" {
		source = "[for endpoint in " + all + " : " + source + "]"
	}
	return "[\nfor record in flatten(" + source + ") :\n" +
		`{ name = replace(record.fqdn, "*", "any"), values = record.ip_addresses }` + "\n" +
		`if record.fqdn != "" && length(record.ip_addresses) > 0` + "\n]"
}

func recordEntry(n neighbor, record string) string {
	name, kind := record+".fqdn", fmt.Sprintf("%q", recordType(n))
	if n.kind == "google_dns_record_set" {
		name = record + ".name"
	}
	if own, known := module.Constant(n.Attribute("name")); !known || strings.Contains(own, "*") {
		name = "replace(" + name + `, "*", "any")` // A wildcard cannot be looked up, but what it covers can.
	}
	values := ""
	switch {
	case recordType(n) == "":
		kind = record + ".type"
	case !strings.HasPrefix(n.kind, "azurerm_"), n.Attribute("target_resource_id") != nil:
		// With an alias or a routing policy, the answer need not hold the record's values.
	case recordType(n) == "TXT":
		values = ", values = " + record + ".record[*].value"
	case recordType(n) == "CNAME":
		values = ", values = [" + record + ".record]"
	default:
		values = ", values = length(" + record + ".records) > 0 ? " + record + ".records : null"
	}
	return fmt.Sprintf("{ name = %s, type = %s%s }", name, kind, values)
}
