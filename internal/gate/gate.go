// Package gate runs a wait from its arguments, for any front end. Each subpackage defines one gate.
package gate

import (
	"context"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

// Definition describes one type of gate.
type Definition struct {
	// Name follows "readiness_" in Terraform.
	Name, Description string
	// NotReady heads the error of a failed wait, as in "Workspace not ready". NotDestroyed does so on destroy.
	NotReady, NotDestroyed string
	Timeout, StableFor     time.Duration
	// StableForNote continues the sentence on the default, for a gate whose DefaultStableFor depends on its arguments.
	StableForNote string
	// TriggersDescription replaces the usual one.
	TriggersDescription string
	// Paired sends the attempts of a cheap check two at a time.
	Paired bool
	// Skipped replaces the usual warning for a wait on destroy that the user skips.
	Skipped message.Warning
	// NoTrial is for a resource that creates something, and so cannot stand in for a sleep. It has no triggers, min_wait, on_failure or ready.
	NoTrial bool
	// HasWhen adds the when argument, which moves the wait from create to destroy.
	HasWhen bool
	// HasAction and HasEphemeral say which forms it has beside the resource.
	HasAction, HasEphemeral bool
	// Subcommand is nil for a gate that needs state.
	Subcommand *Subcommand
	// Outputs are the gate's own results, beside those that every gate has.
	Outputs []config.Output
	New     func() Spec
}

// Subcommand describes a gate as a subcommand of readiness wait.
type Subcommand struct {
	Use, Short, Example string
	// Words, if set, turns the words that are not flags into arguments.
	Words func(words []string, arguments map[string]cty.Value) error
	// WordsEndFlags says that all that follows the first word is a word, as a program's own flags are.
	WordsEndFlags bool
}

// Request is what a spec is given to prepare a job.
type Request struct {
	Env *Environment
	// Prior is the resource's state, and nil on create.
	Prior *Config
	// Operation is the one that waits. Run sets it.
	Operation Operation
	// Stateless says that no create has come before this wait, as with the command. Run sets it.
	Stateless bool
	// Rules are the user's, for a probe that applies them to each of its steps. Run sets them.
	Rules observe.RuleSet
	// Show, if set, is given the wait's status several times a second. A check's name in it is not redacted yet.
	Show func(wait.Status)
}

// Job is one wait.
type Job struct {
	Checks []observe.Check
	// Warnings that are empty are dropped.
	Warnings []message.Warning
	// NoWait says that there is nothing to ask, so the job passes at once.
	NoWait bool
	// Finish, if set, runs however the wait ended, and cleans up.
	Finish func(ctx context.Context, opened bool) Completion
}

// Completion is what a job has to say after its wait.
type Completion struct {
	Results  config.Results
	Warnings []message.Warning
	// Audit is a warning that is never shortened, such as the ids of terminated instances.
	Audit *Message
	// Advice is added to the error of a wait that did not open.
	Advice message.Text
	// Created says that a wait that did not open still made something, so its results must be saved in state.
	Created bool
}

// The results that every gate has.
var (
	ID            = config.StringResult("id", "Unknown until the gate first passes, then fixed.")
	ReadyAt       = config.StringResult("ready_at", "When the last wait ended, in RFC 3339.")
	WaitedSeconds = config.NumberResult[float64]("waited_seconds", "How long the last wait took.")
	Attempts      = config.NumberResult[int]("attempts", "How many attempts the last wait made, over all checks.")
	Summary       = config.StringResult("summary", "One line on what the last wait checked, and what it had to wait for.")

	Ready      = config.BoolResult("ready", "False if the last wait was skipped, or failed under `on_failure = \"warn\"`.")
	ReadyAfter = config.NumberResult[float64]("ready_after_seconds",
		"When the last wait would have opened with no `min_wait`. Null if it never would have.")
)

// Type is the gate's name in Terraform.
func (d *Definition) Type() string { return "readiness_" + d.Name }

// AllOutputs lists the common results and the gate's own.
func (d *Definition) AllOutputs() []config.Output {
	outputs := []config.Output{ID.Output, ReadyAt.Output, WaitedSeconds.Output, Attempts.Output, Summary.Output}
	if !d.NoTrial {
		outputs = append(outputs, Ready.Output, ReadyAfter.Output)
	}
	return append(outputs, d.Outputs...)
}
