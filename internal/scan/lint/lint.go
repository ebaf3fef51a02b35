// Package lint finds the mistakes in the use of gates that Terraform accepts without a word.
package lint

import (
	"fmt"
	"slices"

	"terraform-provider-readiness/internal/scan/module"
)

// rule is one kind of mistake.
type rule struct {
	// id is in the JSON output, so it never changes.
	id string
	// check is given the blocks of one module's scanned files.
	check func(*linter, []*module.Block)
}

var rules = []rule{deferredDataSourceRule, missingTriggersRule}

// linter runs one rule on one module.
type linter struct {
	rule     rule
	module   *module.Module
	problems []module.Problem
	// reads remembers, for all linters, which modules have a data source at any depth.
	reads map[*module.Module]bool
}

// Check runs every rule on the scanned files, and returns the problems in order of file and line.
func Check(modules []*module.Module) []module.Problem {
	var problems []module.Problem
	reads := map[*module.Module]bool{}
	for _, m := range modules {
		scanned := slices.DeleteFunc(slices.Clone(m.Blocks), func(b *module.Block) bool { return !b.File.Scanned })
		for _, r := range rules {
			l := &linter{rule: r, module: m, reads: reads}
			r.check(l, scanned)
			problems = append(problems, l.problems...)
		}
	}
	return module.SortProblems(problems)
}

func (l *linter) report(block *module.Block, line int, format string, arguments ...any) {
	l.problems = append(l.problems, module.Problem{
		File: block.File.Path, Line: line, Rule: l.rule.id, Message: fmt.Sprintf(format, arguments...),
	})
}
