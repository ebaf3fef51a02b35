package advice

import (
	"slices"

	"terraform-provider-readiness/internal/scan/module"
)

// rule is one cause of a wait, and what to do about it.
type rule struct {
	// id is in the JSON output, so it never changes.
	id      string
	applies func(*evidence) bool
	cause   string
	advice  Advice
	reason  string
	// propose drafts the gate for Replace, and returns its name.
	propose func(*draft) string
}

// rules are tried in order, and the first that applies wins.
var rules = slices.Concat(
	[]rule{alreadyGatedRule},
	scriptRules,
	[]rule{awaitedLockRule, azureLockRule, subnetDrainRule, ec2DrainRule, teardownOrderRule},
	// Only a wait on create that does nothing but sleep gets this far.
	databricksRules,
	azureAccessRules,
	azureResourceRules,
	// Nothing is known to observe these.
	[]rule{awsIAMRule, armNoPresetRule, noDependencyRule, unknownRule},
)

// onlyOnDestroy is also true when a create wait of a few seconds stands beside a far longer one on destroy.
func (e *evidence) onlyOnDestroy() bool {
	return e.WaitsOnDestroy && (!e.waitsOnCreate ||
		e.CreateSeconds != nil && *e.CreateSeconds <= 1 && (e.DestroySeconds == nil || *e.DestroySeconds > 1))
}

// sourcesOf lists what a block's arguments come from.
func (e *evidence) sourcesOf(n *module.Node, arguments ...string) neighbors {
	w := walkFrom(n)
	for _, name := range arguments {
		w.up(n.Module(), module.References(n.Attribute(name)))
	}
	return w.found
}
