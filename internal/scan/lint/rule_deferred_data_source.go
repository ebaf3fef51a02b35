package lint

import (
	"slices"
	"strings"

	"terraform-provider-readiness/internal/scan/module"
)

var deferredDataSourceRule = rule{id: "deferred-data-source", check: checkDataSources}

const deferral = "Any edit of such a gate, even of its timing, puts off the read until apply, " +
	"which can replace what uses the data."

// checkDataSources looks only at gates that wait on destroy, since an edit of how the others wait plans nothing.
func checkDataSources(l *linter, _ []*module.Block) {
	seen := map[string]bool{}
	for _, gate := range l.module.Blocks {
		if !waitsOnDestroy(gate) {
			continue
		}
		// Terraform treats a data source's reference to a resource as a depends_on.
		for _, use := range l.module.Index().Uses(gate.Address()) {
			if user := use.User; user.Type == "data" && user.File.Scanned && !use.Shadowed {
				l.report(user.Block, user.Line, "%s depends directly on %s, which waits on destroy. %s "+
					"A data source has nothing to delete, so let it depend on what it reads instead.",
					user.Address, gate.Address(), deferral)
			}
		}
		checkModulesBehind(l, gate.Address(), gate.Address(), seen)
	}
}

func waitsOnDestroy(block *module.Block) bool {
	if block.Type != "resource" || !isGateType(block.Labels[0]) {
		return false
	}
	when, _ := block.File.Module.Evaluate(block.Attribute("when"))
	return block.Labels[0] == "readiness_drain_gate" || strings.EqualFold(when, "destroy")
}

// checkModulesBehind looks past resources and locals, as a module's depends_on does.
// It says nothing of a module that it cannot read, which may have no data source.
func checkModulesBehind(l *linter, gate, address string, seen map[string]bool) {
	if seen[address] {
		return
	}
	seen[address] = true
	for _, use := range l.module.Index().Uses(address) {
		switch user := use.User; {
		case use.Shadowed:
		case user.Type != "module":
			checkModulesBehind(l, gate, user.Address, seen)
		case use.Argument == "depends_on" && user.File.Scanned && l.hasDataSource(l.module.Children[user.Labels[0]]):
			l.report(user.Block, user.Line, "%s has a data source, and its depends_on leads to %s, which waits on destroy. %s "+
				"Pass the gate's id in as a variable instead, and let only the module's resources depend on that.",
				user.Address, gate, deferral)
		}
	}
}

func (l *linter) hasDataSource(m *module.Module) bool {
	if _, known := l.reads[m]; m != nil && !known {
		l.reads[m] = false // Modules may call each other.
		l.reads[m] = slices.ContainsFunc(m.Blocks, func(b *module.Block) bool {
			return b.Type == "data" || b.Type == "module" && l.hasDataSource(m.Children[b.Labels[0]])
		})
	}
	return l.reads[m]
}
