package advice

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-readiness/internal/scan/module"
)

const (
	managedHSM     = "azurerm_key_vault_managed_hardware_security_module"
	accessPolicies = "azurerm_key_vault_access_policy"
	grants         = roleAssignments + " " + accessPolicies + " " + managedHSM + "_role_assignment"
)

// awaitsRole needs a second sign where the role is only one resource of a whole module.
func awaitsRole(e *evidence) bool {
	return e.before.exact().has(grants) ||
		e.before.has(grants) && (e.after.exact().has(azureData) && !e.nameMatches(aboutDNS) || e.nameMatches(aboutRoles))
}

func awaitsOwnRole(e *evidence) bool {
	return awaitsRole(e) && slices.ContainsFunc(e.before.matching(grants), func(grant neighbor) bool {
		return principalOf(grant).has(clientConfigs) || mayBeOwn(grant) && e.after.has(azureData)
	})
}

func principalOf(grant neighbor) neighbors {
	return sourcesOf(grant.Node, "principal_id", "object_id", "role_assignments", "body", "for_each")
}

// mayBeOwn is true of a principal that comes from a variable, and of a group, which the runner may be in.
func mayBeOwn(grant neighbor) bool {
	return principalOf(grant).only(clientConfigs + " *azuread_group")
}

// onlyDelaysRoles says that the wait is between new principals and their roles, which azurerm retries in one tenant.
func onlyDelaysRoles(e *evidence) bool {
	roles := e.after.without("time_sleep")
	return len(roles) > 0 && roles.only(roleAssignments) && !e.WaitsOnDestroy &&
		e.before.exact().has(entraPrincipals) && e.before.only(entraPrincipals) &&
		!slices.ContainsFunc(roles, func(n neighbor) bool { return sets(n.Block, "delegated_managed_identity_resource_id") })
}

// dataService is a data plane that the access gate can try, for the resources that need that same access.
type dataService struct {
	// block is the gate's, and objects is what it asks a vault for.
	block, objects string
	// users are the kinds that call it. They name a resource of the kind in idArgument, whose attribute has the URL.
	users, idArgument, kind, attribute string
	// roles are the built-in ones that let a user in, by how their names begin.
	roles []string
}

// vaultService leaves out contacts, issuers and listings, which need permissions other than Get.
func vaultService(object, role string) dataService {
	kind := "azurerm_key_vault_" + object
	return dataService{
		block: "key_vault", objects: object, users: kind + " data." + kind + " ephemeral." + kind,
		idArgument: "key_vault_id", kind: "azurerm_key_vault", attribute: "vault_uri",
		roles: []string{"key vault administrator", "key vault " + role},
	}
}

func storageService(users, attribute string) dataService {
	return dataService{
		block: "storage_container", users: users, kind: "azurerm_storage_account", attribute: attribute,
		roles: []string{"storage blob data contributor", "storage blob data owner"},
	}
}

var dataServices = []dataService{
	vaultService("secret", "secrets"), vaultService("key", "crypto"), vaultService("certificate", "certificate"),
	{
		block: "key_vault", users: managedHSM + "_key", idArgument: "managed_hsm_id", kind: managedHSM,
		attribute: "hsm_uri",
	},
	{
		block: "app_configuration", users: storeData, idArgument: "configuration_store_id",
		kind: "azurerm_app_configuration", attribute: "endpoint", roles: []string{"app configuration data"},
	},
	storageService("azurerm_storage_blob", "primary_blob_endpoint"),
	// A private endpoint serves one of the two, and azurerm makes paths through this one.
	storageService("azurerm_storage_data_lake_gen2_path", "primary_dfs_endpoint"),
}

func proposeAccess(d *draft) {
	var users, target string
	var tried []dataService
	for _, service := range dataServices {
		users += " " + service.users
		for _, user := range d.after.matching(service.users) {
			tried = append(tried, service)
			target = d.addAccessCheck(service, user.Node)
		}
	}
	// Another's role comes first, since it says more than the first of many resources that follow.
	for _, grant := range d.before.matching(grants) {
		if !mayBeOwn(grant) {
			d.uncovered("The gate cannot act as every principal of " + grant.Address + ".")
		}
	}
	d.covers(grants+" "+managedHSM+" azurerm_key_vault azurerm_storage_* azurerm_app_configuration "+
		"azurerm_role_definition azuread_group* azurerm_private_*", users)
	for _, grant := range d.before.matching(grants) {
		if !slices.ContainsFunc(tried, func(s dataService) bool { return s.shows(grant) }) {
			d.uncovered("The gate's checks would not show that " + grant.Address + " works.")
		}
	}
	// People switch these off where the runner cannot reach the service, and there a gate would never open.
	staysOn := func(n neighbor) bool { return len(switchesOf(n.Block)) == 0 || d.existsWithWait(n.Node) }
	if !slices.ContainsFunc(d.after.matching(users), staysOn) {
		d.uncovered("What follows can be switched off without the sleep, and a gate would still need its access.")
	}
	d.triggerOn(d.before.matching(grants), "id", target)
}

// shows says that the service's check fails until the grant works, as far as the code tells.
func (s dataService) shows(grant neighbor) bool {
	if grant.kind == accessPolicies {
		permissions := grant.Attribute(s.objects + "_permissions")
		return len(module.References(permissions)) > 0 ||
			strings.Contains(strings.ToLower(grant.Text(permissions)), `"get"`)
	}
	name, isKnown := grant.Module().Evaluate(grant.Attribute("role_definition_name"))
	isRole := func(role string) bool { return strings.HasPrefix(strings.ToLower(name), role) }
	if s.block == "storage_container" {
		// Without such a role azurerm may use the account's key, which the gate never does.
		return slices.ContainsFunc(s.roles, isRole) && principalOf(grant).has(clientConfigs) &&
			!sets(grant.Block, "condition")
	}
	return !isKnown || slices.ContainsFunc(s.roles, isRole)
}

// addAccessCheck returns the check's URL.
func (d *draft) addAccessCheck(service dataService, user *module.Node) string {
	var url, more string
	if service.block == "storage_container" {
		url, more = d.need(d.containerURL(service, user), "the container's URL"), "write = true\n"
	} else {
		id := d.argument(user, service.idArgument)
		url = d.need(otherAttribute(d.module, id, service.kind, service.attribute), "the URL that "+user.Address+" calls")
	}
	if service.objects != "" && service.objects != "secret" {
		more = "objects = [" + strconv.Quote(service.objects+"s") + "]\n"
	}
	d.add("\n%s {\nurl = %s\n%s}", service.block, url, more)
	return url
}

func (d *draft) containerURL(service dataService, user *module.Node) string {
	account := func(n *module.Node) string {
		id := cmp.Or(d.argument(n, "storage_account_id"), d.argument(n, "storage_account_name"))
		return otherAttribute(d.module, id, service.kind, service.attribute)
	}
	endpoint, name := account(user), cmp.Or(d.argument(user, "storage_container_name"), d.argument(user, "filesystem_name"))
	if id := d.argument(user, "storage_container_id"); id != "" {
		name = otherAttribute(d.module, id, "azurerm_storage_container", "name")
		if n := d.module.Index().Node(strings.TrimSuffix(name, ".name")); n != nil {
			endpoint = account(n)
		}
	}
	switch {
	case endpoint == "" || name == "":
		return ""
	case strings.HasPrefix(name, `"`) && strings.Count(name, `"`) == 2 && strings.HasSuffix(name, `"`):
		return `"${` + endpoint + `}` + name[1:]
	}
	return `"${` + endpoint + `}${` + name + `}"`
}
