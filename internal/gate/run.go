package gate

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"math"
	"strings"
	"time"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/wait"
)

// Message is a warning or an error for the user.
type Message struct{ Summary, Detail string }

// Outcome is how a run ended.
type Outcome struct {
	// Results is nil if there is nothing to save, as after most failures.
	Results  config.Results
	Warnings []Message
	// Failure is nil if the gate opened.
	Failure *Message
	// NotStarted says that the failure lies in the arguments or settings, and that nothing was asked.
	NotStarted bool
}

// Run blocks until the operation's wait ends. progress may be nil.
func (c *Config) Run(ctx context.Context, op Operation, request Request, progress func(line string)) (outcome Outcome) {
	env, headline := request.Env, c.headline(op)
	request.Rules = c.ruleSet(env.Secrets)
	job, err := c.prepare(op, request)
	if err != nil {
		return Outcome{NotStarted: true, Failure: &Message{headline + ": cannot start waiting", config.Sentence(env.Secrets.Clean(err.Error()))}}
	}

	report := wait.Report{Outcome: wait.Opened, Ended: time.Now()}
	if !job.NoWait {
		var warning string
		report, warning = c.wait(ctx, op, request, job.Checks, progress)
		job.Warnings = append(job.Warnings, report.Warning(), warning)
	}
	var result Result
	if job.Finish != nil {
		cleanupCtx, cancel := context.WithDeadline(context.WithoutCancel(ctx), report.Ended.Add(wait.CleanupTimeout))
		defer cancel()
		result = job.Finish(cleanupCtx, report.Outcome == wait.Opened)
	}

	for _, timeline := range report.Timelines {
		job.Warnings = append(job.Warnings, timeline.Last.Warning)
	}
	outcome.Warnings = env.Warnings(append(job.Warnings, result.Warnings...)...)
	if result.Audit != nil {
		outcome.Warnings = append(outcome.Warnings, Message{result.Audit.Summary, env.Secrets.Mask(result.Audit.Detail)})
	}
	if report.Outcome != wait.Opened {
		outcome.Failure = &Message{report.Headline(headline), report.Detail()}
		if op == Delete && c.Spec.Lifecycle() == WaitsOnDestroy {
			advice := skipAdvice
			if c.form == AsCommand {
				advice = howToSkip
			}
			result.Advice = strings.TrimSpace(result.Advice + " " + advice)
		}
		if result.Advice != "" {
			outcome.Failure.Detail += "\n\n" + env.Secrets.Clean(result.Advice)
		}
	}
	if outcome.Failure == nil || result.Created {
		outcome.Results = commonResults(report)
		Summary.Set(outcome.Results, env.Secrets.Clean(report.Summary()))
		maps.Copy(outcome.Results, result.Results)
	}
	return outcome
}

func (c *Config) prepare(op Operation, request Request) (Job, error) {
	if op != Delete {
		if err := c.Problems.Err(); err != nil {
			return Job{}, err
		}
		return c.Spec.Apply(request)
	}

	switch c.Spec.Lifecycle() {
	case WaitsOnCreate:
		return Job{NoWait: true}, nil
	case WaitsOnDestroy:
		if skip, err := request.Env.skipsDrain(); skip || err != nil {
			return Job{NoWait: true, Warnings: []string{c.Definition.Skipped}}, err
		}
	case OwnsTarget, Undecided:
	}
	// A value that does not parse reads as empty, and an empty target would look drained.
	if err := c.Problems.Err(); err != nil {
		return Job{}, fmt.Errorf("the resource's state cannot be used. %w Apply a corrected configuration first", err)
	}
	return c.Spec.Destroy(request)
}

func commonResults(report wait.Report) config.Results {
	results := config.Results{}
	ID.Set(results, strings.ToLower(rand.Text()))
	ReadyAt.Set(results, time.Now().UTC().Format(time.RFC3339))
	WaitedSeconds.Set(results, math.Round(report.Elapsed.Seconds()*1000)/1000)
	Attempts.Set(results, report.Attempts)
	return results
}

// Warnings redacts each text, and takes its first sentence as the summary. It drops empty texts and repeats.
func (e *Environment) Warnings(texts ...string) (warnings []Message) {
	for _, text := range config.Distinct(texts) {
		if text != "" {
			summary, detail, _ := strings.Cut(e.Secrets.Clean(text), ". ")
			warnings = append(warnings, Message{summary, detail})
		}
	}
	return warnings
}
