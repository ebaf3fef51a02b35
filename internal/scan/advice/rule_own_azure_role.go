package advice

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

var ownAzureRoleRule = rule{
	id:     "own-azure-role",
	cause:  "an Azure role, given to the identity that runs Terraform",
	advice: Replace,
	reason: "The access gate waits until the role works.",
	applies: func(e *evidence) bool {
		return e.awaitsRole() &&
			(e.after.has(azureData) && !e.principalIsOther() || e.principalIsCurrent() && e.before.has(roleAssignments))
	},
	propose: proposeOwnAccess,
}

func proposeOwnAccess(d *draft) string {
	direct := vaultData + " " + blobData + " " + storeData
	if !d.after.has(direct) {
		return proposeRoleAssignment(d)
	}
	objects := map[string][]string{}
	for _, user := range d.after.matching(vaultData) {
		address := cmp.Or(d.serviceURL(user.Node, "azurerm_key_vault", "vault_uri", "key_vault_id"),
			d.scopeURL("azurerm_key_vault", "vault_uri"))
		address = d.orPlaceholder(address, "the vault's URL")
		_, kind, _ := strings.Cut(user.kind, "key_vault_")
		kind, _, _ = strings.Cut(kind, "_")
		objects[address] = append(objects[address], strconv.Quote(strings.TrimSuffix(kind, "s")+"s"))
	}
	for _, address := range slices.Sorted(maps.Keys(objects)) {
		d.add("key_vault {\nurl = %s\nobjects = [%s]\n}", address,
			strings.Join(slices.Compact(slices.Sorted(slices.Values(objects[address]))), ", "))
	}
	for _, user := range d.after.matching(blobData) {
		endpoint := d.serviceURL(user.Node, "azurerm_storage_account", "primary_blob_endpoint", "storage_account_name",
			"storage_account_id")
		container := cmp.Or(
			d.copyArgument(user.Node, "storage_container_name"), d.copyArgument(user.Node, "filesystem_name"))
		address := ""
		if endpoint != "" && container != "" {
			address = `"${` + endpoint + `}${` + container + `}"`
		}
		d.add("storage_container {\nurl = %s\nwrite = true\n}", d.orPlaceholder(address, "the container's URL"))
	}
	for _, user := range d.after.matching(storeData) {
		address := d.serviceURL(user.Node, "azurerm_app_configuration", "endpoint", "configuration_store_id")
		d.add("app_configuration {\nurl = %s\n}", d.orPlaceholder(address, "the store's endpoint"))
	}

	// The direct checks say nothing of another principal's role, or of a role for anything else.
	principals := d.principals()
	for i, grant := range d.grants() {
		d.addTrigger(grant.Node, "id")
		isCurrent := i < len(principals) && principals[i].has(clientConfigs)
		if grant.kind == roleAssignments && !grant.viaWholeModule && (!isCurrent || !d.after.only(direct)) {
			d.addRoleAssignment(grant.Node)
		}
	}
	d.noteUncovered(roleAssignments +
		" azurerm_key_vault azurerm_key_vault_access_policy azurerm_storage_account azurerm_storage_container " +
		"azurerm_app_configuration")
	return "access_gate"
}
