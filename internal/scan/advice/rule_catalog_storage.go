package advice

import (
	"slices"
	"strings"

	"terraform-provider-readiness/internal/scan/module"
)

var catalogStorageRule = rule{
	id:     "catalog-storage",
	cause:  "a cloud role, then Unity Catalog storage",
	advice: Replace,
	reason: "The workspace gate has Databricks try the role on the storage.",
	applies: func(e *evidence) bool {
		mayFollowRole := e.followsNoResource || len(e.before) == 0 || e.before.has(cloudRoles)
		if e.after.has(catalogStorage) && e.before.exact().has(cloudRoles) ||
			e.after.exact().has(catalogStorage) && mayFollowRole {
			return true
		}
		return e.before.exact().has(awsRoles) && e.after.only(databricksUsers) &&
			!e.after.has("databricks_instance_profile") &&
			e.trustPolicyContains("unity", "passrole_for_uc", "UCMasterRole")
	},
	propose: proposeStorage,
}

func proposeStorage(d *draft) string {
	d.addWorkspace()
	locations := d.after.matching("databricks_external_location")
	fromLocation := func(argument string) string {
		return common(locations, func(n *module.Node) string { return d.copyArgument(n, argument) })
	}
	who := "credential = " + placeholder
	switch roles := d.roles(); {
	case fromLocation("credential_name") != "":
		who = "credential = " + fromLocation("credential_name")
	case len(roles) == 1 && d.field(roles[0], "arn") != "":
		who = "role_arn = " + d.field(roles[0], "arn")
		d.missing = append(d.missing,
			"a check that Databricks may assume the role before its storage credential exists")
	default:
		d.missing = append(d.missing, "a credential, role_arn or access_connector_id")
	}
	entry := []string{who, "url = " + d.orPlaceholder(fromLocation("url"), "the storage's URL")}
	for argument, from := range map[string]string{"external_location": "name", "read_only": "read_only"} {
		if value := fromLocation(from); value != "" {
			entry = append(entry, argument+" = "+value)
		}
	}
	slices.Sort(entry[2:])
	d.add("storage = [{\n%s\n}]", strings.Join(entry, "\n"))
	for _, role := range d.before.matching(cloudRoles) {
		d.addTrigger(role.Node, "id")
	}
	d.noteUncovered(cloudRoles)
	return "workspace_gate"
}
