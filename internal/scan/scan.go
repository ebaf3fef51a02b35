// Package scan finds the sleeps in Terraform code, and the mistakes in its use of gates. It reads only files, so it
// needs no credentials, init or network. Each step is a package below this one.
package scan

import (
	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/exclude"
	"terraform-provider-readiness/internal/scan/lint"
	"terraform-provider-readiness/internal/scan/module"
	"terraform-provider-readiness/internal/scan/report"
	"terraform-provider-readiness/internal/scan/write"
)

// Options choose what is scanned, and what a rewrite would write.
type Options struct {
	// Exclude holds patterns for files that are read, but never reported on or written.
	Exclude []string
	// Trial plans gates beside the sleeps, and not in their places.
	Trial bool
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
	result.Plan, err = write.Options{Trial: options.Trial, Excluded: excluded.Has}.Plan(result.Waits)
	if err != nil {
		return report.Result{}, err
	}
	result.IsTrial = options.Trial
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
