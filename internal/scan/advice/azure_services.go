package advice

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-readiness/internal/scan/module"
)

// dataService is a data plane that the access gate can try, for the resources that need that same access.
type dataService struct {
	// block is the gate's, and others are its arguments beside the URL.
	block, others string
	// users are the kinds that call it. They name a resource of the kind in idArgument, whose attribute has the URL.
	users, idArgument, kind, attribute string
	// rolePrefix begins the names of its built-in data roles. publicSuffix ends its host names in the public cloud.
	rolePrefix, publicSuffix string
}

// vaultService leaves out contacts, issuers and listings, which need permissions other than Get.
func vaultService(object, moreUsers string) dataService {
	kind := "azurerm_key_vault_" + object
	return dataService{
		block: "key_vault", others: "objects = [" + strconv.Quote(object+"s") + "]",
		users: kind + " data." + kind + " ephemeral." + kind + " " + moreUsers, idArgument: "key_vault_id",
		kind: "azurerm_key_vault", attribute: "vault_uri", rolePrefix: "key vault", publicSuffix: "vault.azure.net",
	}
}

func storageService(users, attribute string) dataService {
	return dataService{
		block: "storage_container", others: "write = true", users: users,
		kind: "azurerm_storage_account", attribute: attribute, rolePrefix: "storage blob data",
	}
}

var dataServices = []dataService{
	vaultService("secret", ""),
	vaultService("key", ""),
	vaultService("certificate", "data.azurerm_key_vault_certificate_data"),
	{
		block: "key_vault", users: hsmKeys, idArgument: "managed_hsm_id",
		kind: managedHSM, attribute: "hsm_uri", rolePrefix: "managed hsm", publicSuffix: "managedhsm.azure.net",
	},
	{
		block: "app_configuration", users: storeData, idArgument: "configuration_store_id",
		kind: "azurerm_app_configuration", attribute: "endpoint", rolePrefix: "app configuration data",
	},
	storageService("azurerm_storage_blob", "primary_blob_endpoint"),
	// A private endpoint serves one of the two, and azurerm makes paths through this one.
	storageService("azurerm_storage_data_lake_gen2_path", "primary_dfs_endpoint"),
}

// addDataChecks adds a check for each resource after the wait whose access every caller is sure to have.
func (d *draft) addDataChecks() (checked dataChecks) {
	// A guessed cloud is the last resort, since ARM can be asked about a role with no guess.
	mayGuess := !slices.ContainsFunc(d.before.matching(roleAssignments), func(grant neighbor) bool {
		_, ok := d.grantIDs(grant.Node)
		return ok
	})
	for _, service := range dataServices {
		for _, user := range d.after.matching(service.users) {
			check, ok := d.dataCheck(service, user.Node)
			if !ok && mayGuess {
				check, ok = d.guessedCheck(service, user.Node)
			}
			if !ok {
				continue
			}
			d.addCheck(check, slices.DeleteFunc([]string{service.others}, func(s string) bool { return s == "" })...)
			if !slices.Contains(checked.services, service) {
				checked.services = append(checked.services, service)
			}
			checked.users++
			checked.target = cmp.Or(checked.target, check.asTrigger())
		}
	}
	return checked
}

func (d *draft) dataCheck(service dataService, user *module.Node) (accessCheck, bool) {
	check := accessCheck{block: service.block, argument: "url"}
	if service.block == "storage_container" {
		check.value = d.containerURL(service, user)
		return d.forInstances(user, check)
	}
	holder, id := d.argumentHere(user, service.idArgument)
	if holder == nil {
		// The user is out of reach, so only a grant can show that the caller gets in.
		holder, id = d.ownScope(service)
	}
	check.value = sibling(d.module, id, service.kind, service.attribute)
	return d.forInstances(holder, check)
}

const guessedURLDoubt = "The vault's URL is made from its id, which is right only in the public cloud."

// guessedCheck makes the URL from the name at the end of an id.
func (d *draft) guessedCheck(service dataService, user *module.Node) (accessCheck, bool) {
	if service.publicSuffix == "" {
		return accessCheck{}, false
	}
	holder, id := d.argumentHere(user, service.idArgument)
	if holder == nil {
		holder, id = d.ownScope(service)
	}
	check, ok := d.forInstances(holder, accessCheck{
		block: service.block, argument: "url", value: `"https://${basename(` + id + `)}.` + service.publicSuffix + `"`,
	})
	if ok {
		d.doubt(guessedURLDoubt)
	}
	return check, ok
}

// ownScope is the scope of the only grant before the wait, if that lets the caller into all of a vault.
func (d *draft) ownScope(service dataService) (*module.Node, string) {
	grants := d.grants()
	if len(grants) != 1 || !isAlwaysCurrent(grants[0]) || service.kind != "azurerm_key_vault" {
		return nil, ""
	}
	if grants[0].kind != roleAssignments {
		d.doubt("The access policy may not allow what the gate asks for.")
		return d.argumentHere(grants[0].Node, service.idArgument)
	}
	if roleName(grants[0]) != "key vault administrator" {
		return nil, ""
	}
	return d.argumentHere(grants[0].Node, "scope")
}

// containerURL is empty unless the caller is sure to get a role that writes there.
// Without one azurerm may use the account's key, which the gate never does.
func (d *draft) containerURL(service dataService, user *module.Node) string {
	if user.Module() != d.module {
		return ""
	}
	account := func(n *module.Node) string {
		_, byName := d.argumentHere(n, "storage_account_name")
		_, byID := d.argumentHere(n, "storage_account_id")
		return sibling(d.module, cmp.Or(byID, byName), service.kind, service.attribute)
	}
	_, container := d.argumentHere(user, "storage_container_name")
	_, filesystem := d.argumentHere(user, "filesystem_name")
	endpoint, name := account(user), cmp.Or(container, filesystem)
	if _, id := d.argumentHere(user, "storage_container_id"); id != "" {
		name = sibling(d.module, id, "azurerm_storage_container", "name")
		if n := d.module.Index().Node(strings.TrimSuffix(name, ".name")); n != nil {
			endpoint = account(n)
		}
	}
	if endpoint == "" || name == "" || !slices.ContainsFunc(d.grants(), func(grant neighbor) bool {
		return d.letsCallerWrite(grant, service, endpoint, name)
	}) {
		return ""
	}
	if plain, err := strconv.Unquote(name); err == nil && !strings.ContainsAny(name, `$%\`) {
		return `"${` + endpoint + `}` + plain + `"`
	}
	return `"${` + endpoint + `}${` + name + `}"`
}

func (d *draft) letsCallerWrite(grant neighbor, service dataService, endpoint, container string) bool {
	holder, scope := d.argumentHere(grant.Node, "scope")
	role := roleName(grant)
	return holder != nil && slices.Contains([]string{"", repetition(d.Block)}, repetition(holder.Block)) &&
		isAlwaysCurrent(grant) && !sets(grant.Node, "condition") &&
		(role == "storage blob data contributor" || role == "storage blob data owner") &&
		(sibling(d.module, scope, service.kind, service.attribute) == endpoint ||
			sibling(d.module, scope, "azurerm_storage_container", "name") == container)
}
