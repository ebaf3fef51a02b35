package advice

import (
	"slices"
	"strings"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/scan/module"
)

var catalogStorageRule = rule{
	id:     "catalog-storage",
	cause:  "a cloud role, then Unity Catalog storage",
	advice: Replace,
	reason: "The workspace gate has Databricks try the role on the storage.",
	applies: func(e *evidence) bool {
		// The check is made through a workspace, and an account's own credentials may have none.
		if storage := e.after.matching(catalogStorage); len(storage) > 0 && !e.before.has(workspaces) &&
			len(accountLevel(storage)) == len(storage) && !e.isBehindWait("databricks_external_location") {
			return false
		}
		mayFollowRole := e.followsNoResource || len(e.before) == 0 || e.before.has(cloudRoles+" "+scriptRunners)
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

const (
	storageAccess = awsRoles + " azurerm_role_assignment google_*_iam_* aws_s3_bucket_policy"
	// behindStorage is what a passing storage check shows to be working.
	behindStorage = cloudRoles + " aws_s3_* aws_kms_* azurerm_storage_* google_storage_* " +
		"azurerm_user_assigned_identity databricks_metastore_assignment"
)

func proposeStorage(d *draft) string {
	behind := d.behindWait()
	places := d.after.matching("databricks_external_location databricks_metastore_data_access")
	if len(places) == 0 || d.after.has("databricks_storage_credential") {
		places = behind.matching("databricks_external_location databricks_metastore_data_access")
	}
	host := d.addWorkspace(places...)
	var lists, urls []string
	for _, place := range places {
		list := d.listOver(place.Node, func(copyOf copier) string { return d.storageEntry(place.Node, copyOf) })
		if list != "" {
			lists, urls = append(lists, list), append(urls, d.copyArgument(place.Node, "url"))
		}
		if d.needsAccessBehindGate(place.Node, behind) {
			d.missing = append(d.missing, "the role or policy that "+place.Address+" uses to come before the sleep")
		}
	}
	switch lists = config.Distinct(lists); len(lists) {
	case 0:
		d.add("storage = [{\ncredential = %s\nurl = %[1]s\n}]",
			d.orPlaceholder("", "the storage's URL, and a credential, role_arn or access_connector_id"))
	case 1:
		d.add("storage = %s", lists[0])
	default:
		d.add("storage = concat(%s)", strings.Join(lists, ", "))
	}
	if len(lists) > 0 && len(urls) < len(places) {
		d.doubt("The gate checks only some of the storage that follows the sleep.")
	}
	for _, role := range d.before.matching(cloudRoles) {
		d.addTrigger(role.Node, "id")
	}
	if len(d.triggers) == 0 {
		for _, script := range d.before.matching(scriptRunners) {
			d.addTrigger(script.Node, "id")
		}
	}
	d.triggerOnTarget("storage", append(urls, host)...)
	d.indirect = d.indirect || !d.after.exact().only(databricksUsers)
	if d.after.only(catalogStorage) {
		d.noteUncovered(behindStorage + " " + scriptRunners) // The gate makes the very test that follows.
	} else {
		d.noteUncovered(behindStorage)
	}
	return "workspace_gate"
}

// needsAccessBehindGate says that the storage waits for a role or a policy that itself waits for the sleep.
func (d *draft) needsAccessBehindGate(place *module.Node, behind neighbors) bool {
	return slices.ContainsFunc(behind.matching(storageAccess), func(access neighbor) bool {
		return access.Module() == place.Module() &&
			leadsTo(place.Module(), place.References(), access.Address, map[*module.Node]bool{})
	})
}

// storageEntry is the check for an external location or for a metastore's root, or empty.
func (d *draft) storageEntry(place *module.Node, copyOf copier) string {
	who, url := "", copyOf(place, place.Attribute("url"))
	if kindOf(place) == "databricks_metastore_data_access" {
		who = d.storageIdentity(place, copyOf)
		url = common(d.sourcesOf(place, "metastore_id").matching("databricks_metastore"), func(n *module.Node) string {
			return copyOf(n, n.Attribute("storage_root"))
		})
		d.doubt("Databricks may refuse to test a metastore's root from a workspace.")
	} else if name := copyOf(place, place.Attribute("credential_name")); name != "" {
		who = "credential = " + name
	} else {
		credentials := d.sourcesOf(place, "credential_name").matching("databricks_storage_credential")
		who = common(credentials, func(n *module.Node) string { return d.storageIdentity(n, copyOf) })
	}
	if who == "" || url == "" {
		return ""
	}
	entry := "{\n" + who + "\nurl = " + url + "\n"
	if kindOf(place) == "databricks_external_location" {
		for _, pair := range [][2]string{{"external_location", "name"}, {"read_only", "read_only"}} {
			if value := copyOf(place, place.Attribute(pair[1])); value != "" {
				entry += pair[0] + " = " + value + "\n"
			} else if place.Attribute(pair[1]) != nil {
				return ""
			}
		}
	}
	return entry + "}"
}

// storageIdentity names what a credential will use, for the time before the credential exists. It may be empty.
func (d *draft) storageIdentity(credential *module.Node, copyOf copier) string {
	for _, block := range credential.Body.Blocks {
		inner := &module.Block{Block: block}
		if connector := copyOf(credential, inner.Attribute("access_connector_id")); connector != "" {
			if inner.Attribute("managed_identity_id") != nil {
				return "" // The gate can try only a connector's system-assigned identity.
			}
			return "access_connector_id = " + connector
		}
		if role := copyOf(credential, inner.Attribute("role_arn")); role != "" {
			d.doubt("Databricks may try the role with another external id than its storage credential will have.")
			return "role_arn = " + role
		}
	}
	return ""
}
