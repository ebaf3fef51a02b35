package gate

import (
	"context"
	"slices"
	"time"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/wait"
)

// wait gives the checks to the engine. If they cannot run, it still takes as long as min_wait.
func (r *run) wait(ctx context.Context, checks []observe.Check, rules observe.RuleSet, logs *logs) {
	if r.startErr != nil {
		checks = nil
	}
	warnings := make([][]message.Warning, len(checks))
	ruled := make([]wait.Check, len(checks))
	for i, check := range checks {
		attempt := logs.trace.Around(check.Name, func(ctx context.Context) observe.Observation {
			return rules.Apply(check.Name, check.Probe(ctx))
		})
		ruled[i] = wait.Check{Name: check.Name, Target: r.env.Secrets.Clean(check.Target), Writes: check.Writes}
		ruled[i].Probe = func(ctx context.Context) wait.Observation {
			ctx, end := probe.BeginAttempt(ctx)
			defer end()
			seen := attempt(ctx)
			warnings[i] = seen.Warnings
			return seen.ForEngine(r.env.Spelling, r.env.Secrets.Clean)
		}
	}
	r.report = wait.Run(ctx, r.Policy(r.op), ruled, func(line string) { logs.progress(r.env.Secrets.Clean(line)) })
	r.warnings = append(slices.Concat(r.warnings, slices.Concat(warnings...)), cutShort(r.report))
}

func cutShort(report wait.Report) message.Warning {
	if !report.CutShort {
		return message.Warning{}
	}
	return message.Warning{Summary: "The gate opened at its timeout, and its target may still be flapping", Detail: message.Format(
		"The checks all passed and then one missed again, so the window grew from %s to %s. The timeout of %s cut that short, "+
			"with all checks passing for the last %s. To wait for the whole window, raise the timeout.",
		report.Policy.StableFor, report.Window, report.Policy.Timeout, report.PassingFor.Round(time.Second))}
}
