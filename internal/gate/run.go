package gate

import (
	"context"
	"crypto/rand"
	"maps"
	"math"
	"strings"
	"time"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

// Message is a warning or an error as the user sees it: spelled for the front end, and redacted.
type Message struct{ Summary, Detail string }

// Response is how a run ended.
type Response struct {
	// Results is nil if there is nothing to save, as after most failures.
	Results  config.Results
	Warnings []Message
	// Failure is nil if the gate opened.
	Failure *Message
	// NotStarted says that the failure lies in the arguments or settings, and that nothing was asked.
	NotStarted bool
}

// Run blocks until the operation's wait ends. progress may be nil.
func (c *Config) Run(ctx context.Context, op Operation, request Request, progress func(line string)) (response Response) {
	env, headline := request.Env, c.headline(op)
	request.Rules = c.ruleSet()
	job, err := c.prepare(op, request)
	if err != nil {
		return Response{NotStarted: true,
			Failure: &Message{headline + ": cannot start waiting", env.Show(message.Of(err).Sentence())}}
	}

	report := wait.Report{Outcome: wait.Opened, Ended: time.Now()}
	if !job.NoWait {
		var warnings []message.Warning
		report, warnings = c.wait(ctx, op, request, job.Checks, progress)
		job.Warnings = append(job.Warnings, warnings...)
	}
	var result Completion
	if job.Finish != nil {
		cleanupCtx, cancel := context.WithDeadline(context.WithoutCancel(ctx), report.Ended.Add(observe.CleanupTimeout))
		defer cancel()
		result = job.Finish(cleanupCtx, report.Outcome == wait.Opened)
	}

	response.Warnings = env.Warnings(append(job.Warnings, result.Warnings...)...)
	if result.Audit != nil {
		response.Warnings = append(response.Warnings, Message{result.Audit.Summary, env.Secrets.Mask(result.Audit.Detail)})
	}
	if report.Outcome != wait.Opened {
		response.Failure = &Message{report.Headline(headline),
			strings.TrimSpace(report.Detail() + " " + env.Show(c.moreTime(op, report)))}
		if op == Delete && c.Spec.Lifecycle() == WaitsOnDestroy {
			advice := message.Text(skipAdvice)
			if c.form == AsCommand {
				advice = howToSkip
			}
			result.Advice = message.Join(result.Advice, advice)
		}
		if result.Advice != "" {
			response.Failure.Detail += "\n\n" + env.Show(result.Advice)
		}
	}
	if response.Failure == nil || result.Created {
		response.Results = commonResults(report)
		Summary.Set(response.Results, env.Secrets.Clean(report.Summary()))
		maps.Copy(response.Results, result.Results)
	}
	return response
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
			return Job{NoWait: true, Warnings: []message.Warning{c.Definition.Skipped}}, err
		}
	case OwnsTarget, Undecided:
	}
	// A value that does not parse reads as empty, and an empty target would look drained.
	if err := c.Problems.Err(); err != nil {
		return Job{}, message.Errorf("the resource's state cannot be used. %v Apply a corrected configuration first", err)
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

// Show spells and redacts a text.
func (e *Environment) Show(text message.Text) string { return e.Secrets.Clean(text.Spell(e.Spelling)) }

// Warnings shows each one. It drops empty ones and repeats.
func (e *Environment) Warnings(warnings ...message.Warning) (shown []Message) {
	for _, warning := range config.Distinct(warnings) {
		if warning.Summary != "" {
			shown = append(shown, Message{e.Secrets.Clean(warning.Summary), e.Show(warning.Detail)})
		}
	}
	return shown
}
