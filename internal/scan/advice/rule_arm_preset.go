package advice

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/scan/module"
)

var armPresetRule = rule{
	id:     "arm-preset",
	cause:  "an ARM resource is not usable yet",
	advice: Replace,
	reason: "This resource reports its real state in a field that the wait can watch.",
	applies: func(e *evidence) bool {
		row, _ := presetFor(e)
		return row != nil
	},
	propose: proposePreset,
}

// presetRow says how to watch a kind of resource.
type presetRow struct {
	kinds, apiVersion, preset string
	// watches says what to put in resource_id, if that is not the resource's own id.
	watches string
	// id finds what to watch. By default it is the resource itself.
	id func(*draft, *module.Node) string
	// needs is the kinds without which the state never comes, so none of them may be behind the gate.
	needs string
	doubt string
	// indirect says that the state can be reached before the resource does its work.
	indirect bool
}

const stateMayNotLag = "The state may be ready as soon as the resource is created."

var (
	providerRegistration = presetRow{
		kinds: "azurerm_resource_provider_registration", apiVersion: "2021-04-01", preset: "provider_registration",
		watches: "the provider's id", id: registeredID,
	}
	featureRegistration = presetRow{
		kinds: "azurerm_feature_registration", apiVersion: "2021-07-01", preset: "feature_registration",
		watches: "the feature's id", id: registeredID,
	}
)

var presetRows = []presetRow{
	providerRegistration,
	featureRegistration,
	{kinds: "azurerm_private_endpoint_connection", preset: "private_endpoint_connection", doubt: stateMayNotLag},
	{
		kinds: "azurerm_private_dns_zone_virtual_network_link", apiVersion: "2024-06-01", preset: "private_dns_link",
		indirect: true,
	},
	{
		kinds: "azurerm_virtual_network_peering", apiVersion: "2024-05-01", preset: "vnet_peering",
		needs: "azurerm_virtual_network_peering", indirect: true,
		doubt: "A peering is connected only once the one in the other direction exists.",
	},
	{kinds: "azurerm_virtual_hub", apiVersion: "2024-05-01", preset: "virtual_hub_routing"},
	{
		kinds: "azurerm_virtual_hub_connection azurerm_virtual_hub_routing_intent", apiVersion: "2024-05-01",
		preset: "virtual_hub_routing", watches: "the virtual hub's id", indirect: true,
		id:    func(d *draft, n *module.Node) string { return d.field(n, "virtual_hub_id") },
		doubt: "The hub's routing state may not change while its routes do.",
	},
	{kinds: "azurerm_data_protection_backup_instance_*", apiVersion: "2024-04-01", preset: "backup_instance"},
	{kinds: "azurerm_automation_source_control", apiVersion: "2023-11-01", preset: "automation_sync_job"},
	{kinds: "azurerm_automation_job", apiVersion: "2023-11-01", preset: "automation_job"},
	{
		kinds: "azurerm_virtual_machine_run_command", apiVersion: "2024-07-01", preset: "vm_run_command",
		doubt: "The sleep may be for something that the command only starts, such as a restart.",
	},
	{
		kinds: "azurerm_image_template", apiVersion: "2024-02-01", preset: "image_builder_run",
		needs: "azurerm_image_template", doubt: "The gate opens only if a run has been started.",
	},
	{
		kinds: "azurerm_data_factory_pipeline_run", apiVersion: "2018-06-01", preset: "data_factory_pipeline_run",
		watches: "the pipeline run's id", id: func(*draft, *module.Node) string { return "" },
	},
	{
		kinds: "azurerm_app_service_certificate_order", apiVersion: "2023-12-01", preset: "certificate_order",
		needs: dnsRecords, doubt: "The order is issued only once its domain is verified.",
	},
	{
		kinds: "azurerm_cdn_frontdoor_custom_domain", apiVersion: "2024-02-01", preset: "front_door_domain",
		needs: dnsRecords, doubt: "The domain is approved only once its TXT record exists.",
	},
	{kinds: "azurerm_active_directory_domain_service", apiVersion: "2022-12-01", preset: "domain_services"},
	{kinds: "azurerm_kusto_cluster", apiVersion: "2023-08-15", preset: "kusto_cluster", doubt: stateMayNotLag},
	{
		kinds: "azurerm_postgresql_flexible_server", apiVersion: "2024-08-01", preset: "postgresql_server",
		doubt: stateMayNotLag,
	},
}

// presetFor needs most of what the wait follows to be of one kind,
// since a gate on one of many would hide the real race.
func presetFor(e *evidence) (*presetRow, neighbors) {
	before := e.before.exact()
	for i, row := range presetRows {
		watched := slices.DeleteFunc(before.matching(row.kinds), func(n neighbor) bool {
			// azurerm's source control has no id of a sync job.
			return isAwaited(n) || isReadyOnCreate(n) || n.Labels[0] == "azurerm_automation_source_control"
		})
		if 2*len(watched) > len(before) && !e.holdsBack(row.needs) {
			return &presetRows[i], watched
		}
	}
	return nil, nil
}

// holdsBack says that a resource of the kinds waits for the wait, however far behind it.
func (e *evidence) holdsBack(kinds string) bool {
	if kinds == "" {
		return false
	}
	w := walkFrom(e.module.Index().Node(e.Address))
	w.found = slices.Clone(e.after)
	for i := 0; i < len(w.found); i++ {
		w.down(w.found[i].Module(), w.found[i].Address, false)
	}
	return w.found.has(kinds)
}

func proposePreset(d *draft) string {
	row, watched := presetFor(d.evidence)
	find := row.id
	if find == nil {
		find = armID
	}
	id, n := "", watched[0].Node
	if at := slices.IndexFunc(watched, func(n neighbor) bool { return find(d, n.Node) != "" }); at >= 0 {
		n = watched[at].Node
		id = find(d, n)
		d.triggers["resource"] = id
	}
	version := row.apiVersion
	if version == "" { // Each service has its own.
		armType, _ := n.Module().Evaluate(n.Attribute("type"))
		version = apiVersion.FindString(armType)
	}
	if version != "" {
		version = fmt.Sprintf("%q", version)
	}
	d.add("resource_id = %s\napi_version = %s\npreset = %q",
		d.orPlaceholder(id, cmp.Or(row.watches, "the resource's id")),
		d.orPlaceholder(version, "its service's api_version"), row.preset)

	d.indirect = row.indirect
	if row.doubt != "" {
		d.doubt(row.doubt)
	}
	if row.kinds == "azurerm_virtual_hub" && !strings.Contains(n.Text(n.Attribute("body")), "virtualWan") {
		d.doubt("The routing state stays None if this is a Route Server's hub.")
	}
	if id != "" && len(d.before.matching(row.kinds)) > 1 {
		d.doubt("The gate watches only " + n.Address + ".")
	}
	d.noteUncovered(row.kinds)
	return "lro_wait"
}

var apiVersion = regexp.MustCompile(`\d{4}-\d\d-\d\d(-\w+)?$`)

// armID is the id of what a block creates or acts on. An action's own id ends in its name.
func armID(d *draft, n *module.Node) string {
	if n.Labels[0] == "azapi_resource_action" {
		return d.field(n, "resource_id")
	}
	return d.field(n, "id")
}

// registeredID is the provider or feature that azapi registers. An action may hold a part of its path.
func registeredID(d *draft, n *module.Node) string {
	action, instance := strings.ToLower(n.Text(n.Attribute("action"))), d.instance(n)
	switch {
	case instance == "":
		return ""
	case action == "", action == `"register"`:
		return armID(d, n)
	case strings.HasSuffix(action, `/register"`):
		return fmt.Sprintf(`"${%s.resource_id}/${trim(trimsuffix(%[1]s.action, "register"), "/")}"`, instance)
	}
	return ""
}
