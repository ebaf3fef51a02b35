package advice_test

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/testenv"
)

func sleepAfterNew(kind string, arguments ...string) string {
	return block(kind+".x", arguments...) + sleepAfter(kind+".x")
}

func armType(name string) string { return `type = "Microsoft.` + name + `@2023-01-01"` }

func TestNoGateOnAStateThatWasWaitedFor(t *testing.T) {
	cases := map[string]adviceCase{}
	for kind, rule := range map[string]string{
		"azurerm_resource_provider_registration":         "arm-already-awaited",
		"azurerm_resource_provider_feature_registration": "arm-already-awaited",
		"azurerm_virtual_hub":                            "arm-already-awaited",
		"azurerm_data_protection_backup_instance_disk":   "arm-already-awaited",
		"azurerm_virtual_machine_run_command":            "arm-already-awaited",
		"azurerm_active_directory_domain_service":        "arm-already-awaited",
		"azurerm_kusto_cluster":                          "arm-ready-on-create",
		"azurerm_postgresql_flexible_server":             "arm-ready-on-create",
		"azurerm_mysql_flexible_server":                  "arm-ready-on-create",
		"azurerm_automation_source_control":              "arm-no-preset",
	} {
		cases[kind] = adviceCase{code: sleepAfterNew(kind), advice: advice.Keep, rule: rule}
	}
	testAdvice(t, cases)
}

func TestPresets(t *testing.T) {
	const peering = "azurerm_virtual_network_peering"
	hub, command := armType("Network/virtualHubs"), armType("Compute/virtualMachines/runCommands")
	testAdvice(t, map[string]adviceCase{
		"azapi's hub": {
			sleepAfterNew("azapi_resource", hub, "body = { properties = { virtualWan = {} } }"),
			advice.Replace, "arm-preset", "virtual_hub_routing", "",
		},
		"azapi's Route Server": {
			sleepAfterNew("azapi_resource", hub), advice.Replace, "arm-preset", "azapi_resource.x.id", "stays None",
		},
		"a hub's connection": {
			sleepAfterNew("azurerm_virtual_hub_connection"),
			advice.Replace, "arm-preset", ".x.virtual_hub_id", "routes",
		},
		"a cluster's backup": {
			sleepAfterNew("azurerm_data_protection_backup_instance_kubernetes_cluster"),
			advice.Replace, "arm-preset", "backup_instance", "",
		},
		"azapi's command": {sleepAfterNew("azapi_resource", command), advice.Keep, "arm-already-awaited", "", ""},
		"an asynchronous command": {
			sleepAfterNew("azapi_resource", command, "body = { properties = { asyncExecution = true } }"),
			advice.Replace, "arm-preset", "vm_run_command", "restart",
		},
		"a registration": {
			sleepAfterNew("azapi_resource_action", `action = "register"`),
			advice.Replace, "arm-preset", "resource_id = azapi_resource_action.x.resource_id\n", "",
		},
		"a registration with a path": {
			sleepAfterNew("azapi_resource_action", `action = "/providers/Microsoft.App/register"`),
			advice.Replace, "arm-preset", `trimsuffix(azapi_resource_action.x.action, "register")`, "",
		},
		"an unregistration": {
			sleepAfterNew("azapi_resource_action", `action = "unregister"`), advice.Keep, "arm-no-preset", "", "",
		},
		"a feature's unregistration": {
			sleepAfterNew("azapi_resource_action", `action = "/providers/Microsoft.App/features/a/unregister"`),
			advice.Keep, "arm-no-preset", "", "",
		},
		"an approval": {
			sleepAfterNew("azapi_update_resource", armType("Sql/servers/privateEndpointConnections")),
			advice.Replace, "arm-preset", `api_version = "2023-01-01"`, "as soon as",
		},
		"a peering": {sleepAfterNew(peering), advice.Replace, "arm-preset", peering + ".x.id", "other direction"},
		"a peering whose other half is behind the sleep": {
			sleepAfterNew(peering) + block("a_b.c", waits) + block(peering+".back", "depends_on = [a_b.c]"),
			advice.Keep, "arm-no-preset", "", "",
		},
		"a domain whose record is behind the sleep": {
			sleepAfterNew("azurerm_cdn_frontdoor_custom_domain") + block("azurerm_dns_txt_record.r", waits),
			advice.Keep, "arm-no-preset", "", "",
		},
		"azapi's lock": {
			vault + onDestroy("azurerm_key_vault.v") +
				block("azapi_resource.l", armType("Authorization/locks"), "parent_id = azurerm_key_vault.v.id", waits),
			advice.Replace, "azure-lock", "resource_id = azurerm_key_vault.v.id", "",
		},
	})
}

func TestDNS(t *testing.T) {
	const endpoint = "azurerm_private_endpoint"
	user := block("a_b.c", waits)
	testAdvice(t, map[string]adviceCase{
		"an endpoint": {
			vault + sleepAfterNew(endpoint) + secret, advice.Replace, "dns", ".x.custom_dns_configs", "private zone",
		},
		"many endpoints": {
			sleepAfterNew(endpoint, "for_each = var.a"),
			advice.Replace, "dns", "for endpoint in " + endpoint + ".x :", "private zone",
		},
		"an endpoint, then ARM": {
			sleepAfterNew(endpoint) + block(endpoint+".next", waits), advice.Keep, "arm-no-preset", "", "",
		},
		"azapi's endpoint": {
			sleepAfterNew("azapi_resource", armType("Network/privateEndpoints")),
			advice.Replace, "dns", "within_cidrs", "name to look up",
		},
		"a TXT record": {
			sleepAfterNew("azurerm_dns_txt_record", `name = "asuid"`) + user, advice.Replace, "dns",
			`{ name = azurerm_dns_txt_record.x.fqdn, type = "TXT", values = azurerm_dns_txt_record.x.record[*].value }`,
			"looked up",
		},
		"a wildcard alias": {
			sleepAfterNew("azurerm_dns_a_record", `name = "*"`, "target_resource_id = var.a") + user,
			advice.Replace, "dns", `replace(azurerm_dns_a_record.x.fqdn, "*", "any"), type = "A" }`, "looked up",
		},
		"records of any type": {
			sleepAfterNew("aws_route53_record", "for_each = var.a", "type = each.value") + user,
			advice.Replace, "dns", `if contains(["A", "AAAA", "CNAME", "TXT"], record.type)`, "looked up",
		},
		"a type that the gate cannot ask for": {
			sleepAfterNew("aws_route53_record", `type = "NS"`) + user, advice.Keep, "unknown", "", "",
		},
	})
}

func TestADNSGateStaysShutOnlyForAnEndpointThatExists(t *testing.T) {
	const endpoint = "azurerm_private_endpoint"
	proposal := waitsIn(t, map[string]string{"main.tf": block(endpoint+".a", "count = var.a") +
		block(endpoint+".b", "for_each = var.b") + sleepAfter(endpoint+".a, "+endpoint+".b")})[0].Proposal
	testenv.Equal(t, proposal.Indirect, true)
	file, problems := hclsyntax.ParseConfig([]byte(proposal.Body+"\n"), "", hcl.InitialPos)
	testenv.Equal(t, problems.HasErrors(), false)

	none := cty.EmptyTupleVal
	nameless := cty.ObjectVal(map[string]cty.Value{"private_dns_zone_configs": none, "custom_dns_configs": none})
	for want, instances := range map[string]cty.Value{
		"localhost": none, "no-record-to-look-up.invalid": cty.TupleVal([]cty.Value{nameless}),
	} {
		dns, problems := file.Body.(*hclsyntax.Body).Attributes["dns"].Expr.Value(&hcl.EvalContext{
			Variables: map[string]cty.Value{endpoint: cty.ObjectVal(map[string]cty.Value{"a": none, "b": instances})},
			Functions: map[string]function.Function{"coalescelist": stdlib.CoalesceListFunc,
				"concat": stdlib.ConcatFunc, "flatten": stdlib.FlattenFunc, "length": stdlib.LengthFunc},
		})
		testenv.Equal(t, problems.HasErrors(), false)
		testenv.Equal(t, dns.Index(cty.Zero).GetAttr("name").AsString(), want)
	}
}

func TestSubnetDrains(t *testing.T) {
	const apps = "azurerm_container_app_environment.e"
	many := block("azurerm_subnet.n", "for_each = var.a") + onDestroy("azurerm_subnet.n")
	testAdvice(t, map[string]adviceCase{
		"one of many": {
			many + block(apps, `infrastructure_subnet_id = azurerm_subnet.n["apps"].id`, waits),
			advice.Replace, "subnet-drain", `[azurerm_subnet.n["apps"].id]`, "anything else in them",
		},
		"one that may be null": {
			many + block(apps, `infrastructure_subnet_id = try(azurerm_subnet.n["apps"].id, null)`, waits),
			advice.Replace, "subnet-drain", "TODO", "needs the subnets' ids",
		},
		"a user that outlives the sleep": {
			block("azurerm_subnet.n") + block("azurerm_firewall.f", "subnet_id = azurerm_subnet.n.id") +
				block("azurerm_route.r", "a = azurerm_firewall.f.id") +
				onDestroy("azurerm_subnet.n, azurerm_route.r") + block(apps, waits),
			advice.Replace, "subnet-drain", "subnet_ids", "needs a place before azurerm_firewall.f",
		},
	})
}
