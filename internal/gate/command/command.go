// Package command is the gate that waits until a program succeeds.
package command

import (
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/jsonpath"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/redact"
	program "terraform-provider-readiness/internal/service/command"
)

// Definition is readiness_command_gate.
var Definition = &gate.Definition{
	Name: "command_gate", NotReady: "Command did not pass", Timeout: 20 * time.Minute, StableFor: 3 * time.Second,
	NotDestroyed: "Command did not pass for the destroy", HasWhen: true,
	Description: "Runs a program again and again, until it has kept passing for a while. A change of the program or of what " +
		"is expected waits again in place, and a change of `triggers` replaces the gate. Validate, plan, refresh and a change " +
		"of timing run nothing, and nor does destroy unless `when` says so.",
	HasAction: true,
	Subcommand: &gate.Subcommand{Use: "command [flags] -- PROGRAM [ARG...]", Short: "Wait until a program succeeds",
		Example: `-- psql -c "select 1"`, Words: setCommand, WordsEndFlags: true},
	New: func() gate.Spec { return &spec{} },
}

func setCommand(words []string, arguments map[string]cty.Value) error {
	if _, given := arguments["command"]; given {
		return errors.New("give the program once, after --")
	}
	var values []cty.Value
	for _, word := range words {
		values = append(values, config.Exact(word))
	}
	arguments["command"] = cty.TupleVal(values)
	return nil
}

type spec struct {
	command                 config.List[string]
	dir                     config.Value[string]
	env, secretEnv          config.Map[string]
	readyCodes, failedCodes config.List[int]
	stdoutRegex             config.Value[*regexp.Regexp]
	statePath, errorPath    config.Value[*jsonpath.Path]
	states                  gate.States
}

var (
	_ gate.Validator = (*spec)(nil)
)

func (s *spec) Arguments() []config.Argument {
	return []config.Argument{
		config.Strings(&s.command, "command", withoutNUL,
			"The program and its arguments. No shell reads them. Keep secrets out of them.").Required().NonEmpty(),
		config.String(&s.dir, "working_dir", withoutNUL, "Where it runs, and where a relative path to it starts."),
		config.StringMap(&s.env, "env", withoutNUL, "Variables to add to those that it inherits, if they are not secret."),
		config.StringMap(&s.secretEnv, "env_wo", withoutNUL, "Secret variables to add.").WriteOnly(),
		config.Ints(&s.readyCodes, "ready_exit_codes", exitCode, "The exit codes that pass. Defaults to `[0]`.").NonEmpty(),
		config.Ints(&s.failedCodes, "failed_exit_codes", exitCode, "The exit codes that fail at once. Any other is pending."),
		config.String(&s.stdoutRegex, "stdout_regex", config.Regexp,
			"A pattern that the output must match too, in RE2 syntax. Line breaks at its end are dropped first."),
		config.String(&s.statePath, "state_path", jsonpath.Parse,
			"Where JSON output keeps its state, in JMESPath. It needs `states`."),
		s.states.Argument("In a list, every element must be ready."),
		config.String(&s.errorPath, "error_path", jsonpath.Parse, "Where JSON output says why it is not ready, in JMESPath.").
			Changing(config.HowToWait),
	}
}

func withoutNUL(text string) (string, error) {
	if strings.Contains(text, "\x00") {
		return "", errors.New("it holds a NUL character, which cannot be passed to a program")
	}
	return text, nil
}

func exitCode(code int) error {
	if code < 0 {
		return errors.New("an exit code cannot be negative")
	}
	return nil
}

func (s *spec) ready() []int {
	if s.readyCodes.IsNull() {
		return []int{0}
	}
	return s.readyCodes.Values()
}

func (s *spec) Validate(c *gate.Config) {
	c.When.RefuseWriteOnly(s.Arguments(), "Let the program inherit the variable, or read it from a file")
	s.states.Validate()
	s.states.GoWith(s.statePath.Node)
	if s.errorPath.IsKnown() && s.statePath.IsNull() {
		s.errorPath.Errorf("it is read only beside ${state_path}")
	}
	if words := s.command.Items; len(words) > 0 && words[0].IsKnown() && !words[0].IsInvalid() && strings.TrimSpace(words[0].Get()) == "" {
		words[0].Errorf("it is blank. Name the program")
	}
	for _, code := range s.failedCodes.Items {
		if code.Pointer() != nil && !s.readyCodes.HasUnknown() && slices.Contains(s.ready(), code.Get()) {
			code.Errorf("%d is in ${ready_exit_codes} too, whose default is 0. Keep it in one list", code.Get())
		}
	}
	s.validateVariables(c.When.OnDestroy())
}

func (s *spec) validateVariables(onDestroy bool) {
	for _, variables := range []config.Map[string]{s.env, s.secretEnv} {
		for _, name := range slices.Sorted(maps.Keys(variables.Entries)) {
			if name == "" || strings.ContainsAny(name, "=\x00") {
				variables.Entries[name].Errorf("a variable's name may not be empty, or hold =")
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.env.Entries)) {
		if _, twice := s.secretEnv.Entries[name]; twice {
			s.env.Entries[name].Errorf("it is in ${env_wo} too. Keep one")
		} else if redact.IsSecretVariable(name, s.env.Entries[name].Get()) && !onDestroy {
			s.env.Entries[name].WarnInTerraform("A secret may be saved in state",
				message.Format("If %s is a secret, move it from ${env} to ${env_wo}.", name))
		}
	}
}

const checkName = "command"

func (*spec) CheckNames() []string { return []string{checkName} }

func (s *spec) programName() string { return filepath.Base(append(s.command.Values(), "")[0]) }

// Targets leaves out the arguments, which may hold a secret. A checksum that is too short to give one away tells two gates apart.
func (s *spec) Targets() []string {
	if len(s.command.Items) == 0 {
		return nil
	}
	sum := crc32.ChecksumIEEE(fmt.Appendf(nil, "%q %q", s.command.Values(), s.env.Values()))
	return []string{fmt.Sprintf("%s-%04x", s.programName(), sum>>16), s.programName()}
}

func (s *spec) Prepare(request gate.Request) (gate.Job, error) {
	secrets := request.Env.Secrets
	variables := s.env.Values()
	for _, inherited := range program.Inherited() {
		name, value, _ := strings.Cut(inherited, "=")
		secrets.AddVariable(name, value)
	}
	for name, value := range variables {
		secrets.AddVariable(name, value)
	}
	for name, value := range s.secretEnv.Values() {
		variables[name] = value
		secrets.AddSecretVariable(value)
	}
	secrets.AddArguments(s.command.Values())
	check := program.Check{
		Program:    program.Program{Args: s.command.Values(), Dir: s.dir.Get(), Env: variables},
		ReadyCodes: s.ready(), FailedCodes: s.failedCodes.Values(), StdoutRegex: s.stdoutRegex.Get(),
		StatePath: s.statePath.Get(), ErrorPath: s.errorPath.Get(), States: s.states.Table(), Secrets: secrets,
	}
	return gate.Job{Checks: []observe.Check{{Name: checkName, Target: s.programName(), Probe: check.Probe}}}, nil
}
