package advice

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/scan/module"
)

const (
	metastoreAssignments = "databricks_metastore_assignment"
	roleRegistrations    = "databricks_mws_credentials"
	externalLocations    = "databricks_external_location"
	// waysIn are what a workspace is reached through, so its answer shows that they work.
	waysIn = privateEndpoints + " azurerm_private_dns_* aws_vpc_endpoint aws_route53_* databricks_mws_vpc_endpoint " +
		"databricks_mws_private_access_settings"
	// catalogObjects need a metastore, which a new workspace gets later, or never.
	catalogObjects = "*databricks_catalog* *databricks_schema* *databricks_grant* *databricks_external_location* " +
		"*databricks_volume* *databricks_storage_credential* *databricks_current_metastore"
)

func awaitsCrossAccountRole(e *evidence) bool {
	return e.after.exact().has(roleRegistrations) ||
		e.before.has(awsRoles) && e.after.has(roleRegistrations+" databricks_mws_workspaces")
}

func proposeCrossAccountRole(d *draft) {
	if behind := d.behind(); behind.escapes || behind.found.has("databricks_mws_workspaces") {
		d.uncovered("A workspace follows, and tests the role's policy. The gate shows only that the role can be assumed.")
	}
	d.covers(awsRoles, roleRegistrations)
	d.add("host = %s", d.need(d.providerSetting("host"), "the account console's host"))
	if id := d.providerSetting("account_id"); id != "" {
		d.add("account_id = %s", id)
	}
	arn := common(d.after, func(n *module.Node) string { return d.argument(n, "role_arn") })
	d.add("cross_account_role_arn = %s", d.need(arn, "the role's ARN"))
	if len(d.after) > 0 {
		d.triggerOn(sourcesOf(d.after[0].Node, "role_arn").matching("aws_iam_role"), "unique_id", arn)
	}
}

// proposeWorkspace chooses its checks from what is behind the wait.
func proposeWorkspace(d *draft) {
	behind := d.behind().found
	d.staysInWorkspace(behind)
	d.covers(workspaces+" databricks_metastore* "+waysIn, databricksUsers)
	host := d.addWorkspace()
	assignments := d.before.matching(metastoreAssignments)
	id := common(assignments, func(n *module.Node) string { return d.field(n, "metastore_id") })
	if id != "" {
		d.add("metastore_id = %s", id)
	}

	var checks, canaries []string
	if id == "" && !behind.has(metastoreAssignments) && (len(assignments) > 0 || behind.has(catalogObjects)) {
		checks = append(checks, "metastore")
	}
	if behind.has("databricks_disable_legacy_* databricks_*_setting") {
		checks = append(checks, "settings")
	}
	switch {
	case behind.only(catalogObjects) && (id != "" || len(checks) > 0): // It needs no right to clusters.
		d.add("checks = %s", quotedList(append([]string{"identity"}, checks...)))
	case len(checks) > 0:
		d.add("checks = %s", quotedList(append([]string{"identity", "spark_versions", "node_types"}, checks...)))
	}
	for _, pair := range [][2]string{
		{"databricks_global_init_script", "global_init_script"}, {"databricks_dbfs_file", "dbfs"},
	} {
		if behind.has(pair[0]) {
			canaries = append(canaries, pair[1])
		}
	}
	if len(canaries) > 0 {
		d.add("canaries = %s", quotedList(canaries))
	}
	if d.after.has("databricks_system_schema") || behind.has(privateEndpoints) {
		d.uncovered("What follows needs more than the workspace's answer, or is what makes it reachable.")
	}
	if len(assignments) > 0 {
		d.triggerOn(assignments, "id", host)
	} else {
		d.triggerOn(slices.DeleteFunc(d.before.matching(workspaces), isAzAPI), "workspace_id", host)
	}
}

func isAzAPI(n neighbor) bool { return strings.HasPrefix(n.Address, "azapi_") }

func quotedList(words []string) string { return `["` + strings.Join(words, `", "`) + `"]` }

// proposeStorage needs the credential to exist, since Databricks tries a bare role under another external id.
func proposeStorage(d *draft) {
	behind := d.behind().found
	d.staysInWorkspace(d.after)
	if behind.has(cloudRoles) {
		d.uncovered("The credential, or some of its access, is made after the sleep, so a gate cannot try it.")
	}
	d.covers(cloudRoles+" "+scriptRunners+" aws_s3_* aws_kms_* azurerm_storage_* google_storage_* "+
		"azurerm_user_assigned_identity "+metastoreAssignments, externalLocations)
	host := d.addWorkspace()
	d.add("checks = []\n") // It needs no right to clusters.

	places := d.after.matching(externalLocations)
	if len(places) == 1 && d.instance(places[0].Node) == "" && places[0].Attribute("for_each") != nil {
		place := places[0]
		over := d.need(d.restate(place.Block, place.Attribute("for_each"), nil), "the external locations")
		d.add("%s", dynamicBlock("storage", over, d.storageEntry(place.Node, func(name string) string {
			return d.restate(place.Block, place.Attribute(name), map[string]string{"each.key": "storage.key", "each.value": "storage.value"})
		})))
	} else {
		var entries []string
		for _, place := range places {
			entries = append(entries,
				d.storageEntry(place.Node, func(name string) string { return d.copyArgument(place.Node, name) }))
		}
		d.add("%s", NestedBlocks("storage", entries...))
	}
	d.triggerOn(d.before.matching(cloudRoles+" "+scriptRunners), "id", host)
}

func (d *draft) storageEntry(place *module.Node, argument func(string) string) string {
	var lines []string
	for _, pair := range [][2]string{
		{"credential", "credential_name"}, {"url", "url"}, {"external_location", "name"}, {"read_only", "read_only"},
	} {
		if place.Attribute(pair[1]) != nil {
			lines = append(lines, pair[0]+" = "+d.need(argument(pair[1]), "the "+pair[1]+" of "+place.Address))
		}
	}
	return strings.Join(lines, "\n")
}

// staysInWorkspace notes a call to the account console, of which a workspace's answer says nothing.
func (d *draft) staysInWorkspace(all neighbors) {
	for _, n := range all.matching(databricksUsers) {
		if usesAccount(n) {
			d.uncovered(n.Address + " calls the account console, of which a workspace's answer says nothing.")
		}
	}
}

func usesAccount(n neighbor) bool {
	return kindMatches(n.kind, accountOnly) || slices.ContainsFunc(configsOf(neighbors{n}), func(use module.ProviderUse) bool {
		if use.Config == nil { // Such a resource is seldom managed through a workspace.
			return kindMatches(n.kind, metastoreAssignments)
		}
		if host, known := use.Module.Evaluate(use.Config.Attribute("host")); known && host != "" {
			return strings.HasPrefix(strings.TrimPrefix(strings.ToLower(host), "https://"), "accounts")
		}
		return kindMatches(n.kind, eitherLevel) && use.Config.Attribute("account_id") != nil
	})
}

// configsOf lists the provider configurations that resources use, by every chain of calls.
func configsOf(users neighbors) (uses []module.ProviderUse) {
	type place struct {
		module *module.Module
		name   string
	}
	seen := map[place]bool{}
	for _, n := range users {
		if at := (place{n.Module(), n.ProviderName()}); n.Type == "provider" {
			uses = append(uses, module.ProviderUse{Config: n.Node, Module: n.Module()})
		} else if n.Type != "module" && !seen[at] {
			seen[at] = true
			uses = append(uses, at.module.Providers(at.name)...)
		}
	}
	return uses
}

// addWorkspace names the workspace that the users' provider has, or else the one before the wait. It returns the host.
func (d *draft) addWorkspace() string {
	host, id := d.providerSetting("host"), d.providerSetting("azure_workspace_resource_id")
	if made := slices.DeleteFunc(d.before.matching(workspaces), isAzAPI); host == "" {
		host = common(made, func(n *module.Node) string { return d.field(n, "workspace_url") })
		id = common(made.matching("azurerm_*"), func(n *module.Node) string { return d.field(n, "id") })
	}
	d.add("host = %s", d.need(host, "the workspace's host"))
	if id != "" {
		d.add("azure_workspace_resource_id = %s", id)
	}
	return host
}

// providerSetting is an argument that all the users' configurations agree on, as the gate can read it. It may be empty.
func (d *draft) providerSetting(argument string) string {
	var values []string
	for _, use := range d.Providers {
		if use.Config == nil || repetition(use.Config.Block) != "" {
			return ""
		}
		value := use.Config.Attribute(argument)
		if value == nil || mayBeBlank(use.Config.Block, value, new(maxBlankSteps)) {
			return ""
		}
		if use.Module == d.module {
			values = append(values, d.copyArgument(use.Config, argument))
			continue
		}
		// A caller's workspace does not belong in a module, but the account console is the same for all.
		text, _ := module.Constant(value)
		console := ""
		if strings.HasPrefix(text, "https://accounts.") && !strings.ContainsAny(text, "$%") {
			console = strconv.Quote(text)
		}
		values = append(values, cmp.Or(d.variableFor(use, use.Config.Text(value)), console))
	}
	if values = config.Distinct(values); len(values) != 1 {
		return ""
	}
	return values[0]
}

// variableFor is the variable through which a caller's expression already reaches the wait's module, or empty.
func (d *draft) variableFor(use module.ProviderUse, text string) string {
	for _, call := range slices.Backward(use.Calls) {
		var names []string
		for name, attribute := range call.Body.Attributes {
			if call.Text(attribute.Expr) == text {
				names = append(names, name)
			}
		}
		if len(names) == 0 || text == "" {
			return ""
		}
		if text = "var." + slices.Min(names); slices.Contains(d.module.Calls, call) {
			return text
		}
	}
	return ""
}
