package advice

import (
	"regexp"
	"slices"

	"terraform-provider-readiness/internal/scan/module"
)

const managementLocks = "azurerm_management_lock"

var awaitedLockRule = rule{
	id:     "lock-already-awaited",
	cause:  "a removed Azure lock still holds",
	advice: Keep,
	reason: "Since 3.75.0, azurerm has already waited for a deleted lock to stay gone, so a gate would open at once. " +
		"With that version, try a destroy without the sleep.",
	applies: func(e *evidence) bool {
		locks := slices.Concat(e.before, e.after).matching(managementLocks)
		return waitsForLock(e) && len(locks) > 0 && !slices.ContainsFunc(locks, isAzAPI)
	},
}

var azureLockRule = rule{
	id:      "azure-lock",
	cause:   "a removed Azure lock still holds",
	advice:  Replace,
	reason:  "The no_locks preset holds the destroy until ARM lists no lock.",
	applies: waitsForLock,
	propose: proposeNoLocks,
}

var aboutLocks = regexp.MustCompile(`(?i)(^|[^bc])lock`)

func waitsForLock(e *evidence) bool {
	return e.onlyOnDestroy() &&
		(e.before.exact().has(managementLocks) || e.after.exact().has(managementLocks) || e.nameMatches(aboutLocks))
}

func proposeNoLocks(d *draft) string {
	d.onDestroy = true
	locks := d.after.matching(managementLocks)
	scope := common(locks, func(n *module.Node) string {
		return d.copyArgument(n, "scope") + d.copyArgument(n, "parent_id")
	})
	if scope != "" {
		d.triggers["scope"] = scope
	}
	d.add("resource_id = %s\npreset = \"no_locks\"\nwhen = \"destroy\"",
		d.orPlaceholder(scope, "the lock's scope, and a lock that depends on the gate"))
	for _, n := range d.before.matching(managementLocks) {
		d.missing = append(d.missing, "depends_on on the gate in "+n.Address+", which is now deleted after it")
	}
	return "lro_wait"
}
