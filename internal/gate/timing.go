package gate

import (
	"time"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/wait"
)

// Operation is the reason for a wait.
type Operation int

// Each operation has its own timeout.
const (
	Create Operation = iota
	Update
	Delete
	// Invoke is the one wait of a form that has no state.
	Invoke
)

func (op Operation) String() string { return [...]string{"create", "update", "delete", "invoke"}[op] }

type duration = config.Value[time.Duration]

// timing is the common arguments that say how long and how often to ask.
type timing struct {
	stableFor                                duration
	polling, timeouts                        config.Node
	minInterval, maxInterval, attemptTimeout duration
	create, update, destroy, invoke          duration
	// only is the command's timeout, whatever the operation.
	only duration
	// needed is a time that the user set, and that the main wait must outlast.
	needed time.Duration
}

func (t *timing) arguments(d *Definition, form Form) []config.Argument {
	timeout := config.FormatDuration(d.Timeout)
	timeouts := []config.Argument{
		config.String(&t.create, "create", config.PositiveDuration, "Defaults to `"+timeout+"`.").Changing(config.HowToWait),
		config.String(&t.update, "update", config.PositiveDuration, "Defaults to `create`.").Changing(config.HowToWait),
		config.String(&t.destroy, "delete", config.PositiveDuration,
			"For resources that wait on destroy. Defaults to `"+timeout+"`.").Changing(config.HowToDelete),
	}
	if form != AsResource {
		timeouts = []config.Argument{
			config.String(&t.invoke, map[Form]string{AsAction: "invoke", AsEphemeral: "open"}[form],
				config.PositiveDuration, "Defaults to `create`, or else `"+timeout+"`."),
			config.String(&t.create, "create", config.PositiveDuration, "The same, so that a resource's block can be copied."),
		}
	}
	limit := config.Block(&t.timeouts, "timeouts", "How long to wait.", timeouts...)
	if form == AsCommand {
		limit = config.String(&t.only, "timeout", config.PositiveDuration, "How long to wait. Defaults to `"+timeout+"`.")
	}
	pace := func(target *duration, name, description string) config.Argument {
		return config.String(target, name, config.PositiveDuration, description).Changing(config.HowToDelete)
	}
	return []config.Argument{
		config.String(&t.stableFor, "stable_for", config.Duration, describeStableFor(d)).Changing(config.HowToWait),
		config.Block(&t.polling, "polling", "How often to ask.",
			pace(&t.minInterval, "min_interval", "The first pause. Defaults to `500ms`."),
			pace(&t.maxInterval, "max_interval", "The longest pause. Defaults to `5s`."),
			pace(&t.attemptTimeout, "attempt_timeout", "The time limit of one attempt. Defaults to `30s`."),
		).Changing(config.HowToWait),
		limit.Changing(config.HowToWait),
	}
}

func describeStableFor(d *Definition) string {
	text := "How long every check must keep passing. Defaults to `" + config.FormatDuration(d.StableFor) + "`" + d.StableForNote + "."
	return text + " It grows if the service flaps. `0s` means one pass."
}

// timeout is the argument that limits an operation.
func (t *timing) timeout(op Operation) duration {
	switch {
	case t.only.Path() != nil:
		return t.only
	case op == Delete:
		return t.destroy
	case op == Update && !t.update.IsNull():
		return t.update
	case op == Invoke && !t.invoke.IsNull():
		return t.invoke
	}
	return t.create
}

// hasWindow says whether stable_for applies to an operation: to destroy if the gate waits then, and otherwise to all the others.
func (c *Config) hasWindow(op Operation) bool {
	return (op == Delete) == (c.Lifecycle() == WaitsOnDestroy)
}

// window is stable_for, or else its default. A default that does not fit in the timeout becomes half of the timeout.
func (c *Config) window(op Operation) time.Duration {
	if !c.hasWindow(op) {
		return 0
	}
	usual := c.defaultWindow()
	if limit, _ := c.Timeout(op); usual >= limit {
		usual = limit / 2
	}
	return c.timing.stableFor.Or(usual)
}

// Policy is the timing of an operation's wait.
func (c *Config) Policy(op Operation) wait.Policy {
	t := &c.timing
	limit, _ := c.Timeout(op)
	policy := wait.DefaultPolicy(limit, c.window(op))
	if c.isTrial() {
		policy.MinWait, policy.MaxWait = c.trialTimes(op)
	} else if c.hasWindow(op) && op != Update {
		policy.MinWait = c.trial.minWait.Get()
	}
	policy.Paired = c.Definition.Paired
	// If the user set only one interval, the other's default is moved so that min <= max.
	policy.MaxInterval = t.maxInterval.Or(max(policy.MaxInterval, t.minInterval.Get()))
	policy.MinInterval = t.minInterval.Or(min(policy.MinInterval, policy.MaxInterval))
	policy.AttemptTimeout = t.attemptTimeout.Or(policy.AttemptTimeout)
	return policy
}

// Timeout is an operation's time limit. It is not known while the argument is unknown or invalid.
func (c *Config) Timeout(op Operation) (limit time.Duration, known bool) {
	timeout, usual := c.timing.timeout(op), c.Definition.Timeout
	// If the user set a time, such as stable_for, that the default timeout would cut short, the default is added to it.
	if needed := max(c.timing.stableFor.Get(), c.timing.needed); c.hasWindow(op) && needed >= usual {
		usual += needed
	}
	return timeout.Or(usual), !timeout.IsUnknown() && !timeout.IsInvalid()
}

// MakeRoomFor makes the default timeout longer than a time that the user set. Call it from Validate.
func (c *Config) MakeRoomFor(needed time.Duration) { c.timing.needed = needed }

// TimeoutArgument names the argument that sets an operation's time limit.
func (c *Config) TimeoutArgument(op Operation) message.Text {
	return c.timing.timeout(op).Path().Text()
}

func (c *Config) validateTiming() {
	t := &c.timing
	if longest := t.maxInterval.Get(); longest > 0 && t.minInterval.Get() > longest {
		t.minInterval.Errorf("it is longer than max_interval. Lower it, or raise max_interval")
	}
	c.warnOfUnusedTimeouts()
	if t.stableFor.IsUnknown() || t.stableFor.IsInvalid() || c.Lifecycle() == Undecided {
		return
	}
	operations := []Operation{Create, Update, Delete}
	if c.form != AsResource {
		operations = []Operation{c.MainOperation()}
	}
	for _, op := range operations {
		limit, known := c.Timeout(op)
		switch window := c.window(op); {
		case !known || !c.hasWindow(op):
		case window >= limit:
			t.stableFor.Errorf("stable_for (%s) is not below the timeout (%s), so the gate could never open. "+
				"Lower ${stable_for} or raise %s",
				config.FormatDuration(window), config.FormatDuration(limit), c.TimeoutArgument(op))
		case t.stableFor.IsNull() && window < c.defaultWindow():
			t.timeout(op).Warn("The timeout shortens the window", message.Format(
				"The checks must keep passing for only %s, since the default of %s does not fit in %s. "+
					"Raise %s, or set ${stable_for} to choose the window yourself.", config.FormatDuration(window),
				config.FormatDuration(c.defaultWindow()), config.FormatDuration(limit), c.TimeoutArgument(op)))
		}
	}
}

// warnOfUnusedTimeouts catches a limit that is meant for the gate's one wait, but names another operation.
func (c *Config) warnOfUnusedTimeouts() {
	t := &c.timing
	if !c.Definition.HasWhen || c.Lifecycle() != WaitsOnDestroy || !t.destroy.IsNull() {
		return
	}
	for _, unused := range []duration{t.create, t.update} {
		if unused.IsKnown() {
			unused.Warn("This timeout has no effect", message.Format(
				`With ${when = "destroy"}, the gate waits only on destroy, for up to ${timeouts.delete}, which is %s. Set that instead.`,
				config.FormatDuration(c.Policy(Delete).Timeout)))
		}
	}
}
