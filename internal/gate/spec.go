package gate

import (
	"time"

	"terraform-provider-readiness/internal/config"
)

// Spec is one gate's arguments as Go types, and the checks that follow from them.
// A gate that needs more also implements the optional interfaces below, and asserts each one at compile time.
type Spec interface {
	// Arguments declares the arguments, bound to the spec's fields.
	Arguments() []config.Argument
	// CheckNames lists what the user's rules may name.
	CheckNames() []string
	// Targets lists what the checks ask about, as addresses or ids with no query, for READINESS_SKIP and the trace.
	Targets() []string
	// Prepare builds the checks of a wait. It makes no request.
	Prepare(Request) (Job, error)
}

// Validator is a Spec with constraints that involve more than one argument.
type Validator interface {
	// Validate may see unknown values. The Config has the common arguments.
	Validate(*Config)
}

// CredentialUser is a Spec that signs in with the provider's credentials.
type CredentialUser interface {
	// Needs says which ones. It may see unknown values.
	Needs() Needs
}

// WindowChooser is a Spec whose default stable_for depends on its arguments.
type WindowChooser interface {
	DefaultStableFor(usual time.Duration) time.Duration
}

// Writer is a Spec with arguments that make its wait change something. An ephemeral gate refuses them.
type Writer interface {
	// Writes lists those that are set.
	Writes() []config.Node
}

// Unskippable is a Spec whose wait can create or return something that other resources need.
type Unskippable interface {
	// MustRun is true if it does. READINESS_SKIP and the provider's on_failure then do not apply.
	MustRun() bool
}

// Destroyer is a Spec whose destroy has other checks than its create. To run the same ones, set Definition.HasWhen instead.
type Destroyer interface {
	Lifecycle() Lifecycle
	// PrepareDestroy takes the place of Prepare on destroy. It is not called for WaitsOnCreate.
	PrepareDestroy(Request) (Job, error)
}

// ChangePlanner is a Spec that can overrule what the arguments' declarations say about a change.
type ChangePlanner interface {
	PlanChange(usual Change, prior *Config) Change
}

// ResultPlanner is a Spec that knows some results before its wait. An unknown one would spread through the plan.
type ResultPlanner interface {
	// PlanTimeResults is given a nil prior on create and replace.
	PlanTimeResults(prior *Config) config.Results
}

// Lifecycle says when a gate waits. Its stable_for applies to that wait alone.
type Lifecycle int

const (
	// WaitsOnCreate waits on create and update, and does nothing on destroy.
	WaitsOnCreate Lifecycle = iota
	// WaitsOnDestroy holds a destroy, unless the user skips it.
	WaitsOnDestroy
	// OwnsTarget waits on create and update, and deletes what it made on destroy.
	OwnsTarget
	// Undecided is the lifecycle while the when argument is unknown or invalid.
	Undecided
)

// Lifecycle says when the gate waits.
func (c *Config) Lifecycle() Lifecycle {
	if spec, ok := c.Spec.(Destroyer); ok {
		return spec.Lifecycle()
	}
	return c.When.lifecycle()
}

// PlanTimeResults gives the results that are known before the wait. prior is nil on create and replace.
func (c *Config) PlanTimeResults(prior *Config) config.Results {
	if spec, ok := c.Spec.(ResultPlanner); ok {
		return spec.PlanTimeResults(prior)
	}
	return config.Results{}
}

// MustRun says that the wait creates or returns something, so it cannot be skipped or be a trial.
func (c *Config) MustRun() bool {
	spec, ok := c.Spec.(Unskippable)
	return ok && spec.MustRun()
}

func (c *Config) defaultWindow() time.Duration {
	if spec, ok := c.Spec.(WindowChooser); ok {
		return spec.DefaultStableFor(c.Definition.StableFor)
	}
	return c.Definition.StableFor
}

func (c *Config) prepare(request Request) (Job, error) {
	if spec, ok := c.Spec.(Destroyer); ok && request.Operation == Delete {
		return spec.PrepareDestroy(request)
	}
	// With when = "destroy", a create still prepares the wait, so that a setting that cannot work shows today.
	job, err := c.Spec.Prepare(request)
	job.NoWait = job.NoWait || (c.When.OnDestroy() && request.Operation != Delete)
	return job, err
}

// Writes lists the arguments that make the wait change something.
func (c *Config) Writes() []config.Node {
	if spec, ok := c.Spec.(Writer); ok {
		return spec.Writes()
	}
	return nil
}
