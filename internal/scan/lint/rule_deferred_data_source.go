package lint

import (
	"strings"

	"terraform-provider-readiness/internal/scan/module"
)

var deferredDataSourceRule = rule{id: "deferred-data-source", check: checkDataSources}

// checkDataSources also looks at arguments,
// since Terraform treats a data source's reference to a resource as a depends_on.
func checkDataSources(l *linter, blocks []*module.Block) {
	for _, block := range blocks {
		if block.Type != "data" {
			continue
		}
		for _, target := range module.Plain(module.ReferencesIn(block.Body)) {
			if resourceType, _, _ := strings.Cut(target.Address, "."); isGateType(resourceType) {
				l.report(block, block.Line, "%s depends directly on %s. Any pending change of the gate, "+
					"even of its timing, puts off the read until apply, which can replace what uses the data. "+
					"Depend on a terraform_data instead, with %s.", block.Address(), target.Address, steadyInput(target.Address))
			}
		}
	}
}
