package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/access"
	"terraform-provider-readiness/internal/gate/account"
	"terraform-provider-readiness/internal/gate/drain"
	"terraform-provider-readiness/internal/gate/endpoint"
	"terraform-provider-readiness/internal/gate/operation"
	"terraform-provider-readiness/internal/gate/workspace"
	"terraform-provider-readiness/internal/probe"
)

const exitNotReady exitCode = 1

// waiter is a gate as a subcommand of wait.
type waiter struct {
	definition          *gate.Definition
	use, short, example string
	// addresses, if set, turns the words that are not flags into arguments.
	addresses func(words []string, arguments map[string]cty.Value) error
}

// waiters has every gate but the mount cluster, which needs state to be deleted again.
var waiters = []waiter{
	{workspace.Definition, "workspace", "Wait until a Databricks workspace answers", "--host dbc-1234.cloud.databricks.com --checks jobs,clusters", nil},
	{account.Definition, "account", "Wait until a Databricks account accepts a role, a workspace or an endpoint",
		"--host accounts.cloud.databricks.com --workspace-id 1234", nil},
	{access.Definition, "access", "Wait until an Azure role has taken effect", `--key-vault '{ url = "https://mine.vault.azure.net" }'`, nil},
	{operation.Definition, "operation", "Wait until an Azure resource or operation is done", `--resource-id "$ID" --api-version 2023-11-01`, nil},
	{endpoint.Definition, "endpoint [URL...]", "Wait until HTTP, TCP and DNS checks pass", "https://host/health tcp://host:5432", addEndpoints},
	{drain.Definition, "drain", "Wait until a workspace's compute is gone", `--aws '{ subnet_ids = ["subnet-0123abcd"] }'`, nil},
}

const waitHelp = `Nested values are HCL or JSON, and in HCL env("NAME"), file("path") and jsonencode() work. A secret must come from
a variable or a file. Sign-in uses the same variables as the provider. Progress goes to standard error.
The exit status is 0 for ready, 1 for not ready and 2 for bad input.`

func newWait(network probe.Network) *cobra.Command {
	wait := &cobra.Command{Use: "wait", Short: "Run a gate without Terraform", Long: "Run a gate without Terraform.\n\n" + waitHelp}
	var names []string
	for _, w := range waiters {
		cmd := w.command(network)
		wait.AddCommand(cmd)
		names = append(names, cmd.Name())
	}
	// Left to itself, cobra answers a misspelled gate with help and status 0, which a script takes for ready.
	wait.RunE = func(_ *cobra.Command, words []string) error {
		if len(words) == 0 {
			return errors.New("name a gate: " + strings.Join(names, ", "))
		}
		_, err := config.OneOf(names...)(words[0])
		if err == nil {
			err = errors.New("write the gate's name in lower case, straight after wait")
		}
		return err
	}
	wait.SetFlagErrorFunc(withoutValue)
	return wait
}

func (w waiter) command(network probe.Network) *cobra.Command {
	cmd := &cobra.Command{Use: w.use, Short: w.short, ValidArgsFunction: cobra.NoFileCompletions,
		Long: fmt.Sprintf("%s. This is the wait of readiness_%s, whose page describes each nested key.\n\n%s", w.short, w.definition.Name, waitHelp)}
	cmd.Example = "  readiness wait " + cmd.Name() + " " + w.example
	cmd.Flags().SortFlags = false
	cmd.SetUsageFunc(wrappedUsage)
	own := addFlags(cmd, w.definition.Arguments(gate.AsCommand))
	asJSON := cmd.Flags().Bool("json", false, "Print the results as JSON, under their names in Terraform.")
	shared := addSettingFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		var found secrets
		arguments, argumentsErr := own.values(&found)
		settingValues, settingsErr := shared.values(&found)
		if err := errors.Join(argumentsErr, settingsErr, w.addWords(words, arguments)); err != nil {
			return err
		}
		settings, problems := gate.ReadSettings(cty.ObjectVal(settingValues))
		env := gate.NewEnvironment(settings, network, "readiness/"+version)
		found.register(env.Secrets)
		parsed := w.definition.Read(cty.ObjectVal(arguments), gate.AsCommand)
		out := console{cmd, env.Secrets}
		problems = slices.Concat(problems, parsed.Problems)
		if out.problems(problems); problems.Err() != nil {
			return exitBadInput
		}
		results, err := runGate(parsed, env, out)
		if err != nil || !*asJSON {
			return err
		}
		return out.results(w.definition, results)
	}
	return cmd
}

func (w waiter) addWords(words []string, arguments map[string]cty.Value) error {
	switch {
	case len(words) == 0:
		return nil
	case w.addresses == nil:
		return errors.New("this gate takes only flags. Put quotes around a value that has spaces, and turn a switch off with =false")
	}
	return w.addresses(words, arguments)
}

// addEndpoints adds a check for each address. An error counts them, since a stray word may be part of a secret.
func addEndpoints(words []string, arguments map[string]cty.Value) error {
	for i, word := range words {
		kind, key, value := "http", "url", word
		switch scheme, rest, _ := strings.Cut(word, "://"); strings.ToLower(scheme) {
		case "http", "https":
		case "tcp":
			kind, key, value = "tcp", "address", strings.TrimSuffix(rest, "/")
			if strings.ContainsAny(value, "@/?") {
				return fmt.Errorf("address %d must have only a host and a port, as in tcp://host:5432", i+1)
			}
		default:
			return fmt.Errorf("address %d must start with https://, http:// or tcp://", i+1)
		}
		var entries []cty.Value
		if given, has := arguments[kind]; has {
			entries = given.AsValueSlice()
		}
		arguments[kind] = cty.TupleVal(append(entries, cty.ObjectVal(map[string]cty.Value{key: cty.StringVal(value)})))
	}
	return nil
}

// runGate waits, says how it went, and returns the results or the exit status.
func runGate(parsed *gate.Config, env *gate.Environment, out console) (config.Results, error) {
	missing := env.MissingCredentials(parsed.Spec.Needs())
	out.warnings(missing)
	ctx, stop := untilSignal(out.cmd.Context())
	defer stop()
	outcome := parsed.Run(ctx, parsed.MainOperation(), gate.Request{Env: env}, out.line)
	out.warnings(outcome.Warnings)
	if outcome.Failure != nil {
		out.message("Error", *outcome.Failure)
	}
	switch {
	case ctx.Err() != nil:
		return nil, exitNotReady
	case outcome.Failure != nil && (outcome.NotStarted || len(missing) > 0):
		return nil, exitBadInput
	case outcome.Failure != nil:
		return nil, exitNotReady
	}
	if gate.Attempts.Get(outcome.Results) > 0 {
		out.line(fmt.Sprintf("Ready after %.1fs.", gate.WaitedSeconds.Get(outcome.Results)))
	}
	maps.Copy(outcome.Results, parsed.Spec.PlanTimeResults(nil))
	return outcome.Results, nil
}
