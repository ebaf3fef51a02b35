package gate

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/config"
)

// Form is the way in which a gate is used. It decides some of the common arguments.
type Form int

const (
	// AsResource has state, and so triggers and a timeout for each operation.
	AsResource Form = iota
	// AsAction runs one wait, with no state.
	AsAction
	// AsEphemeral waits on every plan and apply, so it may change nothing.
	AsEphemeral
	// AsCommand runs the wait that the gate is for, with no state, and has one timeout in place of the block.
	AsCommand
)

// Config is a gate's configuration or state, parsed.
type Config struct {
	Definition *Definition
	Spec       Spec
	// When is null unless the definition has HasWhen.
	When When
	// Results are those in state.
	Results  config.Results
	Problems config.Problems

	form     Form
	object   cty.Value
	name     config.Value[string]
	triggers config.Map[string]
	timing   timing
	trial    trial
	rules    rules
}

// Arguments declares all the arguments of a form of the gate.
func (d *Definition) Arguments(form Form) []config.Argument {
	return (&Config{Definition: d, Spec: d.New(), form: form}).arguments()
}

func (c *Config) arguments() []config.Argument {
	all := slices.Concat(c.Spec.Arguments(), c.timing.arguments(c.Definition, c.form), c.rules.arguments())
	if c.Definition.HasWhen {
		all = slices.Insert(all, 0, c.When.argument())
	}
	all = append(all, config.String(&c.name, "name", parseName,
		"Names the gate in progress lines, traces and reports, and for `READINESS_SKIP`.").Changing(config.HowToWait))
	if !c.Definition.NoTrial {
		all = append(append(all, triggersArgument(&c.triggers, c.Definition)), c.trial.arguments()...)
	}
	return slices.DeleteFunc(all, func(a config.Argument) bool { return c.form != AsResource && a.IsResourceOnly })
}

func parseName(given string) (string, error) {
	name, err := config.NonBlank(given)
	if err == nil && (len(name) > 200 || strings.ContainsFunc(name, unicode.IsControl)) {
		err = errors.New("it must be one line of at most 200 characters")
	}
	return name, err
}

// Read parses and validates an object, which may hold unknown values and results. It makes no request.
func (d *Definition) Read(object cty.Value, form Form) *Config {
	c := &Config{Definition: d, Spec: d.New(), Results: config.Results{}, form: form, object: object}
	values := object.AsValueMap()
	for _, output := range d.AllOutputs() {
		if value, found := values[output.Name]; found {
			c.Results[output.Name] = value
			delete(values, output.Name)
		}
	}
	root := config.Read(cty.ObjectVal(values), c.arguments(), &c.Problems)
	if spec, ok := c.Spec.(Validator); ok {
		spec.Validate(c)
	}
	if form == AsEphemeral {
		for _, argument := range c.Writes() {
			argument.Errorf("it writes, and an ephemeral gate also runs during every plan. "+
				"Remove it, or use the readiness_%s resource", d.Name)
		}
	}
	if form == AsCommand {
		c.Problems = slices.DeleteFunc(c.Problems, func(p config.Problem) bool { return p.AboutTerraform })
	}

	var checkNames []string
	if !root.HasUnknown() && c.Problems.Err() == nil {
		checkNames = c.Spec.CheckNames()
	}
	c.validateTiming()
	c.validateTrial()
	c.rules.validate(checkNames)
	return c
}

// MainOperation is the one wait that a form with no state runs.
func (c *Config) MainOperation() Operation {
	if c.Lifecycle() == WaitsOnDestroy {
		return Delete
	}
	return Invoke
}

// JustMoved is true of a gate's state from its move from a time_sleep until its first wait has passed.
func (c *Config) JustMoved() bool {
	return c != nil && c.Lifecycle() != OwnsTarget && !Attempts.IsSet(c.Results)
}
