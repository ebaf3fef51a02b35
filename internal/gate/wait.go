package gate

import (
	"context"
	"regexp"
	"slices"
	"time"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/trace"
	"terraform-provider-readiness/wait"
)

// origin finds the server in a check's target. The checks of a gate whose targets name none all ask the same one.
var origin = regexp.MustCompile(`\w+://[^/\s]+`)

// wait gives the checks to the engine. If they cannot run, it still takes as long as min_wait or trial_for.
func (r *run) wait(ctx context.Context, checks []observe.Check, rules observe.RuleSet, logs *logs) {
	policy := r.Policy(r.op)
	if r.startErr != nil {
		checks = nil
		policy.MinWait -= time.Since(r.began).Truncate(time.Second)
	}
	steps := pipeline{r.env, rules, observe.NewOptionals(checks, policy, rules), logs.trace}
	var forEngine []wait.Check
	for _, check := range checks {
		forEngine = append(forEngine, wait.Check{Name: check.Name, Label: r.env.Secrets.Clean(check.Label),
			Target: r.env.Secrets.Clean(check.Target), Writes: check.Writes,
			Cheap: check.Cheap && r.timing.minInterval.IsNull(), Host: origin.FindString(check.Target), Optional: check.Optional,
			Probe: func(ctx context.Context) wait.Observation {
				seen := steps.attempt(ctx, check)
				if !r.timing.stableFor.IsNull() { // The user's window stands, even if it is 0s.
					seen.Window = 0
				}
				return seen
			}})
	}
	r.report = wait.Watch(ctx, policy, forEngine, func(line string) { logs.progress(r.env.Secrets.Clean(line)) }, r.show)
	for _, timeline := range r.report.Timelines {
		r.warnings = append(r.warnings, timeline.Last.Warnings...)
	}
	r.warnings = append(r.warnings, openedAtDeadline(r.report))
	r.noteOptionals(steps.optionals)
}

// pipeline is an observation's way from a probe to the engine.
type pipeline struct {
	env       *Environment
	rules     observe.RuleSet
	optionals *observe.Optionals
	trace     *trace.Writer
}

func (p pipeline) attempt(ctx context.Context, check observe.Check) wait.Observation {
	if seen, rests := p.optionals.StandIn(check); rests {
		return observe.ForEngine(seen, p.env.Spelling, p.env.Secrets.Clean)
	}
	ctx, cancel := p.optionals.Limit(ctx, check)
	defer cancel()
	ctx, requests := httpcall.BeginAttempt(ctx)
	defer requests.End()
	ctx, record := p.trace.Attempt(ctx, check.Name)

	seen := check.Probe(ctx)
	if !check.AppliesRules {
		seen = p.rules.Apply(check.Name, seen)
	}
	record(seen)
	if observe.IsThrottled(seen) {
		requests.Throttled()
	}
	seen = p.optionals.Soften(check, seen)
	seen = observe.ForEngine(seen, p.env.Spelling, p.env.Secrets.Clean)
	seen.Throttled = seen.Throttled || (seen.Verdict == wait.Ready && requests.Paced())
	seen.Costly = requests.Large()
	return seen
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
	passingFor := report.PassingFor.Round(time.Second)
	switch {
	case !report.CutShort:
		return message.Warning{}
	case report.Relapses == 0:
		return message.Warning{Summary: "The gate opened at its timeout, on fewer passes than usual", Detail: message.Format(
			"No check missed in the last %s, but replies were slow or throttled. To wait for all the passes, raise the timeout.", passingFor)}
	}
	advice := message.Text("To wait for the whole window, raise the timeout.")
	if report.Policy.Paired {
		advice += " If the next resources fail, the service may fail only calls made at once: " +
			"apply with -parallelism=1."
	}
	return message.Warning{Summary: "The gate opened at its timeout, and its target may still be flapping", Detail: message.Format(
		"The checks all passed and then one missed again, so %s. The timeout of %s cut that short, with all checks passing for the last %s. %s",
		report.Growth(), report.Policy.Timeout, passingFor, advice)}
}
