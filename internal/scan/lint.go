package scan

import (
	"fmt"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/all"
)

// lintSchemas holds the arguments of each block of this provider, by its type and first label.
var lintSchemas = sync.OnceValue(func() map[[2]string][]config.Argument {
	schemas := map[[2]string][]config.Argument{{"provider", "readiness"}: new(gate.Settings).Arguments()}
	for _, definition := range all.Definitions {
		for kind, form := range map[string]gate.Form{"resource": gate.AsResource, "action": gate.AsAction, "ephemeral": gate.AsEphemeral} {
			schemas[[2]string{kind, "readiness_" + definition.Name}] = definition.Arguments(form)
		}
	}
	return schemas
})

// isGateType leaves out the mount cluster, which owns its target and has no triggers.
func isGateType(resourceType string) bool {
	return slices.Contains(config.Names(lintSchemas()[[2]string{"resource", resourceType}]), "triggers")
}

// linter checks one module.
type linter struct {
	// values are the locals and the variables' defaults, by address.
	values   map[string]lintValue
	visited  map[lintVisit]bool
	problems []Problem
}

// Lint finds the mistakes in the use of gates that Terraform accepts without a word.
func Lint(modules []*Module) []Problem {
	var problems []Problem
	for _, module := range modules {
		if !module.Scanned {
			continue
		}
		l := &linter{values: lintValuesOf(module), visited: map[lintVisit]bool{}}
		for _, block := range module.Blocks {
			if len(block.Labels) == 0 || !block.File.Scanned {
				continue
			}
			if arguments, isOurs := lintSchemas()[[2]string{block.Type, block.Labels[0]}]; isOurs {
				l.checkBody(block, block.Body, block.Labels[0], arguments)
			}
			if block.Type == "data" {
				l.checkDataSource(block)
			}
		}
		l.checkTriggers(module)
		problems = append(problems, l.problems...)
	}
	return SortProblems(problems)
}

func (l *linter) report(block *Block, line int, format string, arguments ...any) {
	if block.File.IsJSON {
		line = block.Line // The translation's lines are not the file's.
	}
	l.problems = append(l.problems, Problem{File: block.File.Path, Line: line, Message: fmt.Sprintf(format, arguments...)})
}

// checkDataSource also looks at arguments, since Terraform treats a data source's reference to a resource as a depends_on.
func (l *linter) checkDataSource(block *Block) {
	_ = hclsyntax.VisitAll(block.Body, func(visited hclsyntax.Node) hcl.Diagnostics {
		expression, isReference := visited.(*hclsyntax.ScopeTraversalExpr)
		if !isReference || len(expression.Traversal) < 2 || !isGateType(expression.Traversal.RootName()) {
			return nil
		}
		if name, isName := expression.Traversal[1].(hcl.TraverseAttr); isName {
			l.report(block, block.Line, "%s depends directly on %s.%s. Any pending change of the gate, even of its timing, puts off the read "+
				"until apply, which can replace what uses the data. Depend on a terraform_data whose input is the gate's id instead.",
				block.Address(), expression.Traversal.RootName(), name.Name)
		}
		return nil
	})
}

func (l *linter) checkTriggers(module *Module) {
	var gates []*Block
	triggered := map[string]bool{} // An override file can supply them.
	for _, block := range module.Blocks {
		if block.Type == "resource" && isGateType(block.Labels[0]) {
			gates = append(gates, block)
			triggered[block.Address()] = triggered[block.Address()] || !isNoTriggers(block.Attribute("triggers"))
		}
	}
	for _, block := range gates {
		if !triggered[block.Address()] && block.File.Scanned && !block.File.IsOverride {
			l.report(block, block.Line, "%s has no triggers, so it does not wait again when what it guards is replaced under the same name. "+
				"Give it the ids of what it guards, as in triggers = { id = RESOURCE.id }.", block.Address())
		}
	}
}

func isNoTriggers(expression hclsyntax.Expression) bool {
	switch expression := expression.(type) {
	case *hclsyntax.ObjectConsExpr:
		return len(expression.Items) == 0
	case *hclsyntax.LiteralValueExpr:
		return expression.Val.IsNull()
	}
	return expression == nil
}
