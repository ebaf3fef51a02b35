package lint

import (
	"slices"
	"strings"

	"terraform-provider-readiness/internal/scan/module"
)

var deferredDataSourceRule = rule{id: "deferred-data-source", check: checkDataSources}

// checkDataSources also looks at arguments,
// since Terraform treats a data source's reference to a resource as a depends_on.
func checkDataSources(l *linter, blocks []*module.Block) {
	for _, block := range blocks {
		if block.Type == "module" {
			checkModule(l, block)
		}
		if block.Type != "data" {
			continue
		}
		for _, target := range module.Plain(module.ReferencesIn(block.Body)) {
			if resourceType, _, _ := strings.Cut(target.Address, "."); isGateType(resourceType) && updatesOnAnEdit(l, target.Address) {
				l.report(block, block.Line, "%s depends directly on %s, which waits on destroy. Any pending change of such a gate, "+
					"even of its timing, puts off the read until apply, which can replace what uses the data. "+
					"Depend on a terraform_data instead, with %s.",
					block.Address(), target.Address, steadyInput(target.Address))
			}
		}
	}
}

func updatesOnAnEdit(l *linter, address string) bool {
	gate := l.module.Index().Node(address)
	if gate == nil {
		return false
	}
	when, _ := module.Constant(gate.Attribute("when"))
	return gate.Labels[0] == "readiness_drain_gate" || strings.EqualFold(when, "destroy")
}

// checkModule finds a depends_on on a terraform_data that is meant as a shield, which a module looks past.
// It says nothing of a module that it cannot read, which may have no data source.
func checkModule(l *linter, call *module.Block) {
	for _, target := range module.References(call.Attribute("depends_on")) {
		shield := l.module.Index().Node(target.Address)
		if shield == nil || !strings.HasPrefix(shield.Address, "terraform_data.") ||
			shield.Attribute("input") == nil || len(shield.Body.Blocks) > 0 {
			continue
		}
		held := shield.References()
		at := slices.IndexFunc(held, func(r module.Reference) bool {
			resourceType, _, _ := strings.Cut(r.Address, ".")
			return isGateType(resourceType)
		})
		if at >= 0 && hasDataSource(l.module.Children[call.Labels[0]], map[*module.Module]bool{}) {
			l.report(call, call.Line, "%s has %s in its depends_on, which does not shield a module: "+
				"any pending change of %s puts off the module's data sources until apply, "+
				"which can replace what uses the data. Pass %[2]s.output in as a variable instead, "+
				"and let the data sources depend on a terraform_data that has it as its input.",
				call.Address(), shield.Address, held[at].Address)
		}
	}
}

func hasDataSource(m *module.Module, seen map[*module.Module]bool) bool {
	if m == nil || seen[m] {
		return false
	}
	seen[m] = true
	return slices.ContainsFunc(m.Blocks, func(b *module.Block) bool {
		return b.Type == "data" || b.Type == "module" && hasDataSource(m.Children[b.Labels[0]], seen)
	})
}
