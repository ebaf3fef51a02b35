package lint

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/internal/scan/module"
)

var missingTriggersRule = rule{id: "missing-triggers", check: checkTriggers}

func checkTriggers(l *linter, blocks []*module.Block) {
	// A trial holds nothing back, so nothing is lost if it does not wait again.
	isFine := func(n *module.Node) bool {
		return !isEmpty(n.Attribute("triggers")) || !isEmpty(n.Attribute("trial_for"))
	}
	for _, block := range blocks {
		if block.Type != "resource" || !isGateType(block.Labels[0]) || block.File.IsOverride {
			continue
		}
		// An override file can supply them.
		if !slices.ContainsFunc(l.module.Index().Declarations(block.Address()), isFine) {
			l.report(block, block.Line, "%s has no triggers, so it does not wait again when what it guards "+
				"is replaced under the same name. Give it the ids of what it guards, "+
				"as in triggers = { id = RESOURCE.id }.", block.Address())
		}
	}
}

func isEmpty(expression hclsyntax.Expression) bool {
	switch expression := expression.(type) {
	case *hclsyntax.ObjectConsExpr:
		return len(expression.Items) == 0
	case *hclsyntax.LiteralValueExpr:
		return expression.Val.IsNull()
	}
	return expression == nil
}
