package scan

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-readiness/internal/config"
)

// serviceURL reads the attribute of the one resource that a user's argument names.
func (d *draft) serviceURL(user *node, kind, attribute string, arguments ...string) string {
	from := d.behind(user, arguments...)
	if len(from) != 1 || !from.has(kind+" data."+kind) || strings.HasPrefix(from[0].address, "azapi_") ||
		d.follows([]reference{{address: from[0].address}}, map[*node]bool{}) {
		return ""
	}
	// A variable or a condition in between could choose another.
	for _, argument := range arguments {
		if text := user.Text(user.Attribute(argument)); text != "" && !strings.HasPrefix(text, from[0].address) {
			return ""
		}
	}
	return d.field(from[0].node, attribute)
}

// scopeURL is serviceURL for the one scope of the roles before the wait.
func (d *draft) scopeURL(kind, attribute string) string {
	return common(d.grants(), func(n *node) string {
		return d.serviceURL(n, kind, attribute, "scope", "key_vault_id")
	})
}

func proposeRunnerAccess(d *draft) string {
	direct := vaultData + " " + blobData + " " + storeData
	if !d.after.has(direct) {
		return proposeRoleAssignment(d)
	}
	objects := map[string][]string{}
	for _, user := range d.after.matching(vaultData) {
		address := cmp.Or(d.serviceURL(user.node, "azurerm_key_vault", "vault_uri", "key_vault_id"), d.scopeURL("azurerm_key_vault", "vault_uri"))
		address = d.need(address, "the vault's URL")
		_, kind, _ := strings.Cut(user.kind, "key_vault_")
		kind, _, _ = strings.Cut(kind, "_")
		objects[address] = append(objects[address], strconv.Quote(strings.TrimSuffix(kind, "s")+"s"))
	}
	for _, address := range slices.Sorted(maps.Keys(objects)) {
		d.add("key_vault {\nurl = %s\nobjects = [%s]\n}", address, strings.Join(slices.Compact(slices.Sorted(slices.Values(objects[address]))), ", "))
	}
	for _, user := range d.after.matching(blobData) {
		endpoint := d.serviceURL(user.node, "azurerm_storage_account", "primary_blob_endpoint", "storage_account_name", "storage_account_id")
		container, address := cmp.Or(d.copied(user.node, "storage_container_name"), d.copied(user.node, "filesystem_name")), ""
		if endpoint != "" && container != "" {
			address = `"${` + endpoint + `}${` + container + `}"`
		}
		d.add("storage_container {\nurl = %s\nwrite = true\n}", d.need(address, "the container's URL"))
	}
	for _, user := range d.after.matching(storeData) {
		address := d.serviceURL(user.node, "azurerm_app_configuration", "endpoint", "configuration_store_id")
		d.add("app_configuration {\nurl = %s\n}", d.need(address, "the store's endpoint"))
	}

	// The direct checks say nothing of another principal's role, or of a role for anything else.
	principals := d.principals()
	for i, grant := range d.grants() {
		d.guard(grant.node, "id")
		isRunners := i < len(principals) && principals[i].has(clientConfigs)
		if grant.kind == roleAssignments && !grant.isVague && (!isRunners || !d.after.only(direct)) {
			d.addRoleAssignment(grant.node)
		}
	}
	d.covers(roleAssignments + " azurerm_key_vault azurerm_key_vault_access_policy azurerm_storage_account azurerm_storage_container azurerm_app_configuration")
	return "access_gate"
}

func (d *draft) addRoleAssignment(assignment *node) {
	d.guard(assignment, "id")
	if id := d.field(assignment, "id"); id != "" || assignment.module() != d.module || assignment.Type == "module" {
		d.add("role_assignment {\nid = %s\n}", d.need(id, "the role assignment's id"))
		return
	}
	d.add("dynamic \"role_assignment\" {\nfor_each = %s\ncontent {\nid = role_assignment.value.id\n}\n}", assignment.address)
	d.missing = append(d.missing, "a count of 0 for when "+assignment.address+" is empty, since a gate must have a check")
}

func proposeRoleAssignment(d *draft) string {
	for _, assignment := range d.before.matching(roleAssignments) {
		d.addRoleAssignment(assignment.node)
	}
	if len(d.lines) == 0 {
		d.add("role_assignment {\nid = %s\n}", d.need("", "the role assignment's id"))
	}
	d.covers(roleAssignments + " azurerm_user_assigned_identity")
	return "access_gate"
}

// presetRow says how to watch a kind of resource. Only a resource whose own id is the one to watch can be rewritten.
type presetRow struct {
	kinds, apiVersion, arguments string
	// watches names the resource to watch, if it is another.
	watches string
}

var (
	providerRegistration = presetRow{"azurerm_resource_provider_registration", "2021-04-01", `preset = "provider_registration"`, "the provider's id"}
	featureRegistration  = presetRow{"azurerm_feature_registration", "2021-07-01", `preset = "feature_registration"`, "the feature's id"}
)

var presetRows = []presetRow{
	providerRegistration,
	featureRegistration,
	{"azurerm_private_endpoint_connection", "2024-05-01", `preset = "private_endpoint_connection"`, "the connection's id, and its service's api_version"},
	{"azurerm_private_dns_zone_virtual_network_link", "2024-06-01", `preset = "private_dns_link"`, ""},
	{"azurerm_virtual_network_peering", "2024-05-01", `preset = "vnet_peering"`, "the peering's id, and depends_on on the peering in the other direction"},
	{"azurerm_virtual_hub", "2024-05-01", `preset = "virtual_hub_routing"`, ""},
	{"azurerm_virtual_hub_connection azurerm_virtual_hub_routing_intent", "2024-05-01", `preset = "virtual_hub_routing"`, "the virtual hub's id"},
	{"azurerm_data_protection_backup_instance_*", "2024-04-01", `preset = "backup_instance"`, ""},
	{"azurerm_automation_source_control", "2023-11-01", `preset = "automation_sync_job"`, "the sync job's id"},
	{"azurerm_automation_job", "2023-11-01", `preset = "automation_job"`, "the job's id"},
	{"azurerm_virtual_machine_run_command", "2024-07-01", `preset = "vm_run_command"`, ""},
	{"azurerm_image_template", "2024-02-01", `preset = "image_builder_run"`, "the image template's id, once its run has been started"},
	{"azurerm_data_factory_pipeline_run", "2018-06-01", `preset = "data_factory_pipeline_run"`, "the pipeline run's id"},
	{"azurerm_app_service_certificate_order", "2023-12-01", `preset = "certificate_order"`, "the order's id, once its domain is verified"},
	{"azurerm_cdn_frontdoor_custom_domain", "2024-02-01", `preset = "front_door_domain"`, "the domain's id, once its TXT record exists"},
	{"azurerm_active_directory_domain_service", "2022-12-01", `preset = "domain_services"`, "the domain service's resource_id"},
	{"azurerm_kusto_cluster", "2023-08-15", `preset = "kusto_cluster"`, ""},
	{"azurerm_postgresql_flexible_server", "2024-08-01", `preset = "postgresql_server"`, ""},
	{"azurerm_mysql_flexible_server", "2023-12-30", "state_path = \"properties.state\"\nstates = { ready = [\"Ready\"] }", ""},
}

// presetFor needs most of what the wait follows to be of one kind, since a gate on one of many would hide the real race.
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
		id = common(d.before.matching(row.kinds), func(n *node) string { return d.field(n, "id") })
	}
	id = d.need(id, cmp.Or(row.watches, "the resource's id"))
	d.add("resource_id = %s\napi_version = %q\n%s", id, row.apiVersion, row.arguments)
	d.triggers["resource"] = id
	d.covers(row.kinds)
	return "lro_wait"
}

func proposeRegistration(d *draft) string {
	row := providerRegistration
	if strings.Contains(strings.ToLower(d.script.text), "feature") {
		row = featureRegistration
	}
	d.add("resource_id = %s\napi_version = %q\n%s", d.need("", row.watches), row.apiVersion, row.arguments)
	return "lro_wait"
}

func proposeNoLocks(d *draft) string {
	d.onDestroy = true
	scope := d.need(common(d.after.matching("azurerm_management_lock"), func(n *node) string { return d.copied(n, "scope") }),
		"the lock's scope, and a lock that depends on the gate")
	d.add("resource_id = %s\npreset = \"no_locks\"\nwhen = \"destroy\"", scope)
	d.triggers["scope"] = scope
	return "lro_wait"
}

func proposeSubnetDrain(d *draft) string {
	d.onDestroy = true
	var ids []string
	for _, subnet := range d.before.matching("azurerm_subnet") {
		ids = append(ids, d.need(d.field(subnet.node, "id"), "the subnets' ids"))
		d.guard(subnet.node, "id")
	}
	d.add("azure = { subnet_ids = [%s] }", strings.Join(config.Distinct(ids), ", "))
	// A user of the subnet that the destroy does not reach first would hold the gate shut for ever.
	for _, subnet := range d.before.exact().matching("azurerm_subnet") {
		for _, use := range d.graph.of(subnet.module()).uses[subnet.address] {
			if use.user.address != d.Address && use.user.Type != "output" && !strings.HasPrefix(use.user.kind, "azurerm_subnet_") &&
				!d.follows(use.user.references(), map[*node]bool{}) {
				d.missing = append(d.missing, "depends_on on the gate in "+use.user.address+", which uses the subnet")
			}
		}
	}
	d.covers("azurerm_subnet* azurerm_virtual_network")
	return "drain_gate"
}
