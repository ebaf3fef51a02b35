package gate

import (
	"os"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/usertext"
)

const onFailureVariable = "READINESS_ON_FAILURE"

type onFailure = string

const (
	fail onFailure = "fail"
	warn onFailure = "warn"
)

var parseOnFailure = config.OneOf(fail, warn)

// trial is the common arguments that together make a gate as safe as the sleep that it replaces.
type trial struct {
	minWait   duration
	onFailure config.Value[onFailure]
}

func (t *trial) arguments() []config.Argument {
	return []config.Argument{
		config.String(&t.minWait, "min_wait", config.Duration,
			"The gate ends no sooner than this, whether it passes or not, and keeps checking meanwhile. "+
				"It does not apply to an update or a move.").Changing(config.HowToWait),
		config.String(&t.onFailure, "on_failure", parseOnFailure,
			"`fail`, or `warn` to go on with a warning when the wait fails. Defaults to the provider's, "+
				"or else `fail`.").Changing(config.HowToWait),
	}
}

// onFailure is the gate's own, or else the provider's.
func (c *Config) onFailure(env *Environment) (onFailure, error) {
	if c.trial.onFailure.IsKnown() || c.Spec.Produces() {
		return c.trial.onFailure.Or(fail), nil
	}
	setting, variable := env.settings.onFailure, usertext.Trim(os.Getenv(onFailureVariable))
	switch {
	case setting.Get() != "":
		return setting.Get(), nil
	case setting.IsUnknown() || variable == "":
		return fail, nil
	}
	choice, err := parseOnFailure(variable)
	if err != nil {
		return fail, message.Errorf("%s is not valid: %v", onFailureVariable, err)
	}
	return choice, nil
}

// AddedResults gives the results that a state from an earlier release lacks, as far as they follow from the rest of it.
func (c *Config) AddedResults() config.Results {
	results := c.Spec.PlanTimeResults(c)
	if !c.Definition.NoTrial && !c.JustMoved() { // Such a gate could only get into state by opening.
		Ready.Set(results, true)
		ReadyAfter.Set(results, WaitedSeconds.Get(c.Results))
	}
	return results
}
