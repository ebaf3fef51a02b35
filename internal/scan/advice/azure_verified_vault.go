package advice

import (
	"strings"

	"terraform-provider-readiness/internal/scan/module"
)

// addVerifiedVaultCheck is for Azure's verified Key Vault module, which makes roles and has no output for them.
// It returns the check's URL as a trigger, or nothing if the module does not give the caller a role that reads.
func (d *draft) addVerifiedVaultCheck(grant neighbor) string {
	call := grant.Node
	if call.Module() != d.module {
		call = d.callOf(call)
	}
	if call == nil ||
		!strings.Contains(strings.ToLower(call.Text(call.Attribute("source"))), "avm-res-keyvault-vault") ||
		!d.sourcesOf(call, "role_assignments").has(clientConfigs) {
		return ""
	}
	var objects string
	switch roles := strings.ToLower(call.Text(call.Attribute("role_assignments"))); {
	case strings.Contains(roles, "key vault secrets"), strings.Contains(roles, "key vault administrator"):
		objects = "secrets"
	case strings.Contains(roles, "key vault crypto"):
		objects = "keys"
	case strings.Contains(roles, "key vault certificate"):
		objects = "certificates"
	}
	if objects == "" || d.dependsOnWait([]module.Reference{{Address: call.Address}}, map[*module.Node]bool{}) {
		return ""
	}
	// Every verified module has resource_id.
	url := func(instance string) string {
		return `"https://${basename(` + instance + `.resource_id)}.vault.azure.net"`
	}
	check := accessCheck{block: "key_vault", argument: "url", value: url(call.Address)}
	if repetition(call.Block) != "" {
		check.value, check.isList = "[for vault in "+call.Address+" : "+url("vault")+"]", true
	}
	d.addCheck(check, `objects = ["`+objects+`"]`)
	d.doubt(guessedURLDoubt)
	return check.asTrigger()
}
