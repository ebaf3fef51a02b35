package testenv

import (
	"context"
	"strings"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

// Wait runs checks of the product in the engine, with no rules and no redaction.
func Wait(ctx context.Context, policy wait.Policy, checks ...observe.Check) wait.Report {
	var plain []wait.Check
	for _, check := range checks {
		attempt := func(ctx context.Context) wait.Observation {
			return observe.ForEngine(check.Probe(ctx), message.HCL, strings.Clone)
		}
		plain = append(plain, wait.Check{Name: check.Name, Target: check.Target, Writes: check.Writes, Probe: attempt})
	}
	return wait.Run(ctx, policy, plain, nil)
}

// Said is the warnings as one text, which is empty if there are none.
func Said(warnings ...message.Warning) string {
	var texts []string
	for _, warning := range warnings {
		if warning.Summary != "" {
			texts = append(texts, warning.Summary+". "+message.Spell(warning.Detail, message.HCL))
		}
	}
	return strings.Join(texts, "\n")
}
