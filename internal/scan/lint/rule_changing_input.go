package lint

import (
	"slices"
	"strings"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/scan/module"
)

var changingInputRule = rule{id: "changing-input", check: checkInputs}

// checkInputs finds a terraform_data that is meant to shield data sources from a gate, but changes with the gate.
func checkInputs(l *linter, blocks []*module.Block) {
	for _, block := range blocks {
		if block.Type != "resource" || block.Labels[0] != "terraform_data" {
			continue
		}
		held := module.References(block.Attribute("input"), block.Attribute("triggers_replace"))
		at := slices.IndexFunc(held, changesWithAWait)
		if at >= 0 && leadsToARead(l.module.Index(), block.Address(), map[string]bool{}) {
			l.report(block, block.Line, "%s holds %s, which changes when the gate waits again on the same target. "+
				"That defers the data sources behind it, which can replace what uses the data. Give it %s. "+
				"Apply that edit alone first, with -target=%[1]s.",
				block.Address(), strings.TrimSuffix(held[at].Address+"."+resultIn(held[at]), "."), steadyInput(held[at].Address))
		}
	}
}

// changesWithAWait is true of a whole gate, and of the results that all gates have: they tell of a wait, not of its target.
func changesWithAWait(reference module.Reference) bool {
	resourceType, _, _ := strings.Cut(reference.Address, ".")
	if !isGateType(resourceType) {
		return false
	}
	name := resultIn(reference)
	return name == "" || slices.ContainsFunc(new(gate.Definition).AllOutputs(), func(o config.Output) bool { return o.Name == name })
}

// resultIn is the attribute that a reference reads, also after a splat or a computed key. It is empty for a whole resource.
func resultIn(reference module.Reference) string {
	if reference.Attribute == "" && len(reference.Steps) > 1 {
		return reference.Steps[1]
	}
	return reference.Attribute
}

// leadsToARead says that a data source uses the address, or may do so from another module.
func leadsToARead(index *module.Index, address string, seen map[string]bool) bool {
	if seen[address] {
		return false
	}
	seen[address] = true
	return slices.ContainsFunc(index.Uses(address), func(use module.Use) bool {
		if use.User.Type == "locals" {
			return leadsToARead(index, use.User.Address, seen)
		}
		return slices.Contains([]string{"data", "module", "output"}, use.User.Type)
	})
}

// steadyInput says how to tie a terraform_data to a gate, so that it changes only with the gate's target.
func steadyInput(gateAddress string) string {
	if strings.HasPrefix(gateAddress, "readiness_workspace_gate.") {
		return "the gate's provider_host as its input"
	}
	return "the gate's target, such as its URL, as its input, and the gate in its depends_on"
}
