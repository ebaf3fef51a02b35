// Package scan finds the sleeps in Terraform code, and the mistakes in its use of gates. It reads only files, so it
// needs no credentials, init or network. Each step is a package below this one.
package scan

import (
	"path/filepath"

	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/exclude"
	"terraform-provider-readiness/internal/scan/lint"
	"terraform-provider-readiness/internal/scan/module"
	"terraform-provider-readiness/internal/scan/report"
	"terraform-provider-readiness/internal/scan/rewrite"
)

// Options choose what is scanned, and what a rewrite would write.
type Options struct {
	// Exclude holds patterns for files that are read, but never reported on or written.
	Exclude []string
	Rewrite rewrite.Options
}

// Run scans the folders and files. The error is for an argument that cannot be scanned at all.
func Run(paths []string, options Options) (report.Result, error) {
	excluded, err := exclude.New(options.Exclude, paths)
	if err != nil {
		return report.Result{}, err
	}
	modules, problems, err := module.Options{Excluded: excluded.Has, NeedsRemote: advice.MayWait}.Load(paths)
	if err != nil {
		return report.Result{}, err
	}
	result := report.Result{Waits: advice.FindWaits(modules)}
	options.Rewrite.Assess(result.Waits)
	if len(options.Exclude) > 0 {
		options.spareExcluded(result.Waits, excluded)
	}
	reasons := module.IgnoredLines(modules)
	for _, problem := range lint.Check(modules) {
		if reason := reasons[problem.File][problem.Line]; reason != "" {
			result.Ignored = append(result.Ignored, report.IgnoredProblem{Problem: problem, Reason: reason})
		} else {
			problems = append(problems, problem)
		}
	}
	result.Problems = module.SortProblems(problems)
	return result, nil
}

// spareExcluded declines each rewrite that would reach an excluded file. It halves the waits, since few do.
func (o Options) spareExcluded(waits []*advice.Wait, excluded exclude.List) {
	var reached string
	edits, _, err := o.Rewrite.Plan(waits)
	for _, edit := range edits {
		target, linkErr := filepath.EvalSymlinks(edit.Path)
		if excluded.Has(edit.Path) || linkErr == nil && excluded.Has(target) {
			reached = edit.Path
		}
	}
	switch {
	case len(waits) > 1 && (reached != "" || err != nil):
		o.spareExcluded(waits[:len(waits)/2], excluded)
		o.spareExcluded(waits[len(waits)/2:], excluded)
	case reached != "":
		waits[0].Rewritable, waits[0].Obstacle = false, "The rewrite would change "+reached+", which is excluded."
	}
}
