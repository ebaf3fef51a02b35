package gate

import (
	"context"
	"slices"
	"sync"
	"time"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

// wait gives the checks to the engine. If they cannot run, it still takes as long as min_wait or trial_for.
func (r *run) wait(ctx context.Context, checks []observe.Check, rules observe.RuleSet, logs *logs) {
	policy := r.Policy(r.op)
	if r.startErr != nil {
		checks = nil
		policy.MinWait -= time.Since(r.began).Truncate(time.Second)
	}
	var mu sync.Mutex // Concurrent samples share a check's warnings.
	warnings := make([][]message.Warning, len(checks))
	ruled := make([]wait.Check, len(checks))
	optionals := observe.NewOptionals(policy, rules)
	for i, check := range checks {
		attempt := optionals.Around(check, logs.trace.Around(check.Name, func(ctx context.Context) wait.Observation {
			return rules.Apply(check.Name, check.Probe(ctx))
		}))
		ruled[i] = wait.Check{Name: check.Name, Target: r.env.Secrets.Clean(check.Target), Writes: check.Writes,
			Cheap: check.Cheap}
		ruled[i].Probe = func(ctx context.Context) wait.Observation {
			ctx, requests := httpcall.BeginAttempt(ctx)
			defer requests.End()
			seen := attempt(ctx)
			if observe.IsThrottled(seen) {
				requests.Throttled()
			}
			mu.Lock()
			warnings[i] = seen.Warnings
			mu.Unlock()
			shown := observe.ForEngine(seen, r.env.Spelling, r.env.Secrets.Clean)
			shown.Throttled = shown.Throttled || (seen.Verdict == wait.Ready && requests.Paced())
			return shown
		}
	}
	r.report = wait.Run(ctx, policy, ruled, func(line string) { logs.progress(r.env.Secrets.Clean(line)) })
	r.warnings = append(slices.Concat(r.warnings, slices.Concat(warnings...)), openedAtDeadline(r.report))
	r.noteOptionals(optionals)
}

// noteOptionals says which an open gate left out. They are never why a gate failed, so an error does not show them.
func (r *run) noteOptionals(optionals *observe.Optionals) {
	if r.report.Outcome == wait.Opened {
		sentence, warnings := optionals.LeftOut()
		r.leftOut, r.warnings = sentence, append(r.warnings, warnings...)
	} else if r.report.Outcome != wait.Canceled {
		r.report.Timelines = slices.DeleteFunc(r.report.Timelines, func(t wait.Timeline) bool { return optionals.Has(t.Check) })
	}
}

func openedAtDeadline(report wait.Report) message.Warning {
	if report.SerialOnly {
		return message.Warning{Summary: "The gate opened at its timeout, and its target still fails calls that come at once",
			Detail: "Single calls passed, but ten at once did not, and Terraform makes up to ten. " +
				"If the next resources fail, apply with -parallelism=1."}
	}
	if !report.CutShort {
		return message.Warning{}
	}
	return message.Warning{Summary: "The gate opened at its timeout, and its target may still be flapping", Detail: message.Format(
		"The checks all passed and then one missed again, so the window grew from %s to %s. The timeout of %s cut that short, "+
			"with all checks passing for the last %s. To wait for the whole window, raise the timeout.",
		report.Policy.StableFor, report.Window, report.Policy.Timeout, report.PassingFor.Round(time.Second))}
}
