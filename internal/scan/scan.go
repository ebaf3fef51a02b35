// Package scan finds the sleeps in Terraform code, and the mistakes in its use of gates. It reads only files, so it
// needs no credentials, init or network. Each step is a package below this one.
package scan

import (
	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/lint"
	"terraform-provider-readiness/internal/scan/module"
	"terraform-provider-readiness/internal/scan/report"
	"terraform-provider-readiness/internal/scan/rewrite"
)

// Options choose what is scanned, and what a rewrite would write.
type Options struct {
	Rewrite rewrite.Options
}

// Run scans the folders and files. The error is for an argument that cannot be scanned at all.
func Run(paths []string, options Options) (report.Result, error) {
	modules, problems, err := module.Options{NeedsRemote: advice.MayWait}.Load(paths)
	if err != nil {
		return report.Result{}, err
	}
	waits := advice.FindWaits(modules)
	options.Rewrite.Assess(waits)
	return report.Result{Waits: waits, Problems: module.SortProblems(append(problems, lint.Check(modules)...))}, nil
}
