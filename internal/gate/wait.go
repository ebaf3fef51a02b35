package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/wait"
)

// wait runs the checks, and sends their progress to the caller and to the file.
func (c *Config) wait(ctx context.Context, op Operation, request Request, checks []observe.Check,
	progress func(string)) (wait.Report, []message.Warning) {
	env := request.Env
	warnings := make([][]message.Warning, len(checks))
	ruled := make([]wait.Check, len(checks))
	for i, check := range checks {
		ruled[i] = wait.Check{Name: check.Name, Target: env.Secrets.Clean(check.Target), Writes: check.Writes}
		ruled[i].Probe = func(ctx context.Context) wait.Observation {
			ctx, end := probe.BeginAttempt(ctx)
			defer end()
			seen := request.Rules.Apply(check.Name, check.Probe(ctx))
			warnings[i] = seen.Warnings
			return seen.ForEngine(env.Spelling, env.Secrets.Clean)
		}
	}

	file := env.openProgressFile(strings.TrimSpace("readiness_" + c.Definition.Name + " " + someTargets(ruled)))
	report := wait.Run(ctx, c.Policy(op), ruled, func(line string) {
		if file != nil {
			file.write(env.Secrets.Clean(line))
		}
		if progress != nil {
			progress(line)
		}
	})
	if report.Outcome == wait.Opened {
		file.write(fmt.Sprintf("[%s] open", report.Elapsed.Round(100*time.Millisecond)))
	} else {
		file.write(report.Headline(c.headline(op)))
	}
	return report, append(slices.Concat(warnings...), cutShort(report), file.close())
}

// someTargets is enough of them to tell one gate's progress from another's.
func someTargets(checks []wait.Check) string {
	var targets []string
	for _, check := range checks {
		targets = append(targets, check.Target)
	}
	targets = config.Distinct(targets)
	return strings.Join(targets[:min(len(targets), 4)], ", ")
}

func (c *Config) headline(op Operation) string {
	if op == Delete {
		return c.Definition.NotDestroyed
	}
	return c.Definition.NotReady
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

// moreTime is the advice to raise a limit, where that can help.
func (c *Config) moreTime(op Operation, report wait.Report) message.Text {
	switch report.WorthRaising() {
	case wait.GraceLimit:
		return "If it only needs longer, raise ${grace} or add a rule to ${rules}."
	case wait.TimeoutLimit:
		return "If it only needs longer, raise " + c.TimeoutArgument(op) + "."
	case wait.NoLimit:
	}
	return ""
}
