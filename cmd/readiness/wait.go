package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/all"
	"terraform-provider-readiness/internal/httpcall"
)

const exitNotReady exitCode = 1

const waitHelp = `Nested values are HCL or JSON, and in HCL env("NAME"), file("path") and jsonencode() work. A secret must come from
a variable or a file. Progress goes to standard error. The exit status is 0 for ready, 1 for not ready, 2 for bad input.`

func newWait(network httpcall.Network) *cobra.Command {
	parent := &cobra.Command{Use: "wait", Short: "Run a gate without Terraform",
		Long: "Run a gate without Terraform. Sign-in uses the same variables as the provider.\n\n" + waitHelp}
	for _, definition := range all.Definitions {
		if definition.Subcommand != nil {
			parent.AddCommand(newGateCommand(definition, network))
		}
	}
	// Left to itself, cobra answers a misspelled gate with help and status 0, which a script takes for ready.
	asksForHelp := addHelpFlags(parent)
	parent.RunE = func(cmd *cobra.Command, words []string) error {
		if *asksForHelp {
			return shortHelp(cmd, words)
		}
		if len(words) == 0 {
			return errors.New("name a gate: " + strings.Join(subcommandNames(cmd), ", "))
		}
		return unknownSubcommand(cmd, words[0])
	}
	return parent
}

func newGateCommand(definition *gate.Definition, network httpcall.Network) *cobra.Command {
	w := definition.Subcommand
	cmd := &cobra.Command{Use: w.Use, Short: w.Short, ValidArgsFunction: cobra.NoFileCompletions,
		Long: fmt.Sprintf("%s.\nThis is the wait of readiness_%s, whose page describes each nested key.\n\n%s", w.Short,
			definition.Name, waitHelp)}
	if !w.WordsEndFlags {
		cmd.Long += "\nA program after -- runs where the status would be 0, and gives its own."
	}
	cmd.Example = "  readiness wait " + cmd.Name() + " " + w.Example
	cmd.Flags().SortFlags = false
	cmd.Flags().SetInterspersed(!w.WordsEndFlags)
	own := addFlags(cmd, definition.Arguments(gate.AsCommand))
	forURLs := addURLFlags(cmd)
	formats := addFormatFlags(cmd, "text, or json for the results, any error and the timelines.", "text", "json")
	quiet := cmd.Flags().BoolP("quiet", "q", false, "Leave out progress, but not warnings and errors.")
	shared := addSettingFlags(cmd)
	asksForHelp := addHelpFlags(cmd)
	cmd.SetUsageFunc(func(*cobra.Command) error { return groupedUsage(cmd, shared) })

	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		if *asksForHelp {
			return shortHelp(cmd, words)
		}
		var found secrets
		arguments, argumentsErr := own.values(&found)
		settingValues, settingsErr := shared.values(&found)
		format, formatErr := formats.chosen()
		words, next, programErr := splitProgram(cmd, w, words)
		blocks := len(httpChecks(arguments))
		if err := errors.Join(argumentsErr, settingsErr, formatErr, programErr, addWords(w, words, arguments)); err != nil {
			return err
		}
		if err := forURLs.addTo(arguments, blocks); err != nil {
			return err
		}
		settings, problems := gate.ReadSettings(cty.ObjectVal(settingValues))
		env := gate.NewEnvironment(settings, network, "readiness/"+version)
		env.Spelling = flagSpelling(own, shared)
		found.register(env.Secrets)
		parsed := definition.Read(cty.ObjectVal(arguments), gate.AsCommand)
		out := console{cmd, env, *quiet}
		problems = slices.Concat(problems, parsed.Problems)
		if out.problems(problems); problems.Err() != nil {
			return exitBadInput
		}
		account, status := runGate(parsed, env, out)
		if account.Results != nil && format == "json" {
			maps.Copy(account.Results, parsed.PlanTimeResults(nil))
			status = cmp.Or(out.account(account), status)
		}
		if status == nil && next != nil {
			return next.run()
		}
		return status
	}
	return cmd
}

// addHelpFlags separates -h from --help. Cobra answers both with status 0, and a script that meant -h HOST takes that for ready.
func addHelpFlags(cmd *cobra.Command) (short *bool) {
	cmd.Flags().Bool("help", false, "Show this help.")
	short = cmd.Flags().BoolP("h", "h", false, "")
	cmd.Flags().Lookup("h").Hidden = true
	return short
}

func shortHelp(cmd *cobra.Command, words []string) error {
	if len(words) > 0 || cmd.Flags().NFlag() > 1 {
		return errors.New("-h asks for help, and stands alone. Write --help for that, or the flag's full name, such as --host")
	}
	return cmd.Help()
}

func addWords(w *gate.Subcommand, words []string, arguments map[string]cty.Value) error {
	switch {
	case len(words) == 0:
		return nil
	case w.Words == nil:
		return errors.New("this gate takes only flags. Put quotes around a value that has spaces, and turn a " +
			"switch off with =false")
	}
	return w.Words(words, arguments)
}

// runGate waits, and says how it went. Its error is the exit status.
func runGate(parsed *gate.Config, env *gate.Environment, out console) (gate.Account, error) {
	missing := parsed.MissingCredentials(env)
	out.warnings(missing)
	ctx, stop := untilSignal(out.cmd.Context())
	defer stop()
	request, progress := gate.Request{Env: env}, out.progress
	live := out.live()
	if live != nil {
		request.Show, progress = live.show, nil
	}
	response := parsed.Run(ctx, parsed.MainOperation(), request, progress)
	if live != nil {
		live.draw(nil)
	}
	out.warnings(response.Warnings)
	if response.Failure != nil {
		out.message("Error", *response.Failure)
	}
	switch {
	case ctx.Err() != nil:
		return response.Account, exitNotReady
	case response.Failure != nil && (response.NotStarted || len(missing) > 0):
		return response.Account, exitBadInput
	case response.Failure != nil:
		return response.Account, exitNotReady
	case gate.Ready.Get(response.Results):
		out.progress(fmt.Sprintf("Ready after %.1fs. %s", gate.WaitedSeconds.Get(response.Results), gate.Summary.Get(response.Results)))
	}
	return response.Account, nil
}
