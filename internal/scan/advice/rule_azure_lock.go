package advice

import (
	"regexp"

	"terraform-provider-readiness/internal/scan/module"
)

var azureLockRule = rule{
	id:     "azure-lock",
	cause:  "a removed Azure lock still holds",
	advice: Replace,
	reason: "The no_locks preset holds the destroy until ARM lists no lock.",
	applies: func(e *evidence) bool {
		const lock = "azurerm_management_lock"
		return e.onlyOnDestroy() &&
			(e.before.exact().has(lock) || e.after.exact().has(lock) || e.nameMatches(aboutLocks))
	},
	propose: proposeNoLocks,
}

var aboutLocks = regexp.MustCompile(`(?i)(^|[^b])lock`)

func proposeNoLocks(d *draft) string {
	d.onDestroy = true
	locks := d.after.matching("azurerm_management_lock")
	scope := common(locks, func(n *module.Node) string { return d.copyArgument(n, "scope") })
	scope = d.orPlaceholder(scope, "the lock's scope, and a lock that depends on the gate")
	d.add("resource_id = %s\npreset = \"no_locks\"\nwhen = \"destroy\"", scope)
	d.triggers["scope"] = scope
	return "lro_wait"
}
