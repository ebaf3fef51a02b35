package advice

import (
	"cmp"

	"terraform-provider-readiness/internal/scan/module"
)

var armPresetRule = rule{
	id:     "arm-preset",
	cause:  "an ARM resource is not usable yet",
	advice: Replace,
	reason: "This resource reports its real state in a field that the wait can watch.",
	applies: func(e *evidence) bool {
		return presetFor(e) != nil
	},
	propose: proposePreset,
}

// presetRow says how to watch a kind of resource. Only a resource whose own id is the one to watch can be rewritten.
type presetRow struct {
	kinds, apiVersion, arguments string
	// watches names the resource to watch, if it is another.
	watches string
}

var (
	providerRegistration = presetRow{
		"azurerm_resource_provider_registration", "2021-04-01", `preset = "provider_registration"`, "the provider's id",
	}
	featureRegistration = presetRow{
		"azurerm_feature_registration", "2021-07-01", `preset = "feature_registration"`, "the feature's id",
	}
)

var presetRows = []presetRow{
	providerRegistration,
	featureRegistration,
	{
		"azurerm_private_endpoint_connection", "2024-05-01", `preset = "private_endpoint_connection"`,
		"the connection's id, and its service's api_version",
	},
	{"azurerm_private_dns_zone_virtual_network_link", "2024-06-01", `preset = "private_dns_link"`, ""},
	{
		"azurerm_virtual_network_peering", "2024-05-01", `preset = "vnet_peering"`,
		"the peering's id, and depends_on on the peering in the other direction",
	},
	{"azurerm_virtual_hub", "2024-05-01", `preset = "virtual_hub_routing"`, ""},
	{
		"azurerm_virtual_hub_connection azurerm_virtual_hub_routing_intent", "2024-05-01",
		`preset = "virtual_hub_routing"`, "the virtual hub's id",
	},
	{"azurerm_data_protection_backup_instance_*", "2024-04-01", `preset = "backup_instance"`, ""},
	{"azurerm_automation_source_control", "2023-11-01", `preset = "automation_sync_job"`, "the sync job's id"},
	{"azurerm_automation_job", "2023-11-01", `preset = "automation_job"`, "the job's id"},
	{"azurerm_virtual_machine_run_command", "2024-07-01", `preset = "vm_run_command"`, ""},
	{
		"azurerm_image_template", "2024-02-01", `preset = "image_builder_run"`,
		"the image template's id, once its run has been started",
	},
	{
		"azurerm_data_factory_pipeline_run", "2018-06-01", `preset = "data_factory_pipeline_run"`,
		"the pipeline run's id",
	},
	{
		"azurerm_app_service_certificate_order", "2023-12-01", `preset = "certificate_order"`,
		"the order's id, once its domain is verified",
	},
	{
		"azurerm_cdn_frontdoor_custom_domain", "2024-02-01", `preset = "front_door_domain"`,
		"the domain's id, once its TXT record exists",
	},
	{
		"azurerm_active_directory_domain_service", "2022-12-01", `preset = "domain_services"`,
		"the domain service's resource_id",
	},
	{"azurerm_kusto_cluster", "2023-08-15", `preset = "kusto_cluster"`, ""},
	{"azurerm_postgresql_flexible_server", "2024-08-01", `preset = "postgresql_server"`, ""},
	{
		"azurerm_mysql_flexible_server", "2023-12-30",
		"state_path = \"properties.state\"\nstates = { ready = [\"Ready\"] }", "",
	},
}

// presetFor needs most of what the wait follows to be of one kind,
// since a gate on one of many would hide the real race.
func presetFor(e *evidence) *presetRow {
	before := e.before.exact()
	for i, row := range presetRows {
		if count := len(before.matching(row.kinds)); 2*count > len(before) {
			return &presetRows[i]
		}
	}
	return nil
}

func proposePreset(d *draft) string {
	row := presetFor(d.evidence)
	id := ""
	if row.watches == "" {
		id = common(d.before.matching(row.kinds), func(n *module.Node) string { return d.field(n, "id") })
	}
	id = d.orPlaceholder(id, cmp.Or(row.watches, "the resource's id"))
	d.add("resource_id = %s\napi_version = %q\n%s", id, row.apiVersion, row.arguments)
	d.triggers["resource"] = id
	d.noteUncovered(row.kinds)
	return "lro_wait"
}
