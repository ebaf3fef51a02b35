package gate

import (
	"os"
	"slices"
	"time"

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

// setupLimit is the most that a trial of a wait on destroy adds to a create, where the drain looks up its account.
const setupLimit = 10 * time.Second

// trial is the common arguments with which a gate is tried beside a sleep, or in its place.
type trial struct {
	length    duration
	minWait   duration
	onFailure config.Value[onFailure]
}

func (t *trial) arguments() []config.Argument {
	return []config.Argument{
		config.String(&t.length, "trial_for", config.Duration,
			"Makes the gate a trial beside a sleep of this length. It checks for exactly this long, and then ends whatever it saw. "+
				"It only warns, even of an invalid argument. It overrides `min_wait` and `on_failure`.").
			Changing(config.HowToWait).ResourceOnly(),
		config.String(&t.minWait, "min_wait", config.Duration,
			"The gate ends no sooner than this, whether it passes or not, and keeps checking meanwhile. "+
				"It does not apply to an update or a move.").Changing(config.HowToWait),
		config.String(&t.onFailure, "on_failure", parseOnFailure,
			"`fail`, or `warn` to go on with a warning when the wait fails. Defaults to the provider's, "+
				"or else `fail`.").Changing(config.HowToWait),
	}
}

// isTrial is true even if trial_for is unknown or invalid. An invalid one counts as 0s.
func (c *Config) isTrial() bool { return !c.trial.length.IsNull() && !c.MustRun() }

func (c *Config) validateTrial() {
	if c.trial.length.IsKnown() && c.MustRun() {
		c.trial.length.Errorf("this gate makes or returns something, which a trial may leave undone. Remove it")
	}
}

// trialTimes are the least and the most that an operation of a trial takes.
func (c *Config) trialTimes(op Operation) (least, most time.Duration) {
	length := c.trial.length.Get()
	switch {
	case !c.hasWindow(op):
		return 0, min(length, setupLimit)
	case op == Update: // A sleep does not wait then.
		return 0, 0
	}
	return length, length
}

// ShownProblems are the problems as the user is told of them. Those of a trial are all warnings.
func (c *Config) ShownProblems() config.Problems {
	shown := slices.Clone(c.Problems)
	for i, problem := range shown {
		if c.isTrial() && !problem.Warning {
			shown[i].Warning, shown[i].Detail = true, problem.Detail+" Until that is fixed, this trial checks nothing."
		}
	}
	return shown
}

// onFailure is the gate's own, or else the provider's.
func (c *Config) onFailure(env *Environment) (onFailure, error) {
	if c.isTrial() {
		return warn, nil
	}
	if c.trial.onFailure.IsKnown() || c.MustRun() {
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
	results := c.PlanTimeResults(c)
	if !c.Definition.NoTrial && !c.JustMoved() { // In those releases, a gate was saved in state only if it opened.
		Ready.Set(results, true)
		ReadyAfter.Set(results, WaitedSeconds.Get(c.Results))
	}
	return results
}
