package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"terraform-provider-readiness/internal/apply"
)

const exitNotApplied exitCode = 1

func newApply() *cobra.Command {
	request := apply.Request{Program: "readiness/" + version}
	var patterns []string
	cmd := &cobra.Command{
		Use:   "apply [flags] [PLAN] [-- PLAN OPTIONS...]",
		Short: "Apply a plan, and finish it through errors that time clears",
		Long: `Applies a saved plan with terraform or tofu. Without one, it makes a plan, shows it and asks.
When every error is one that time can clear, it pauses and plans what is left.
It goes on only if the new plan is within the approved one.

The exit status is 0 for applied, 1 for not applied in full, 2 for bad input.`,
		Example:               "  readiness apply tfplan\n  readiness apply --cli tofu --auto-approve -- -var-file=prod.tfvars",
		DisableFlagsInUseLine: true,
	}
	flags := cmd.Flags()
	flags.StringVar(&request.CLI, "cli", "", "The `program` to run. Defaults to terraform, or to tofu if only that is installed.")
	flags.DurationVar(&request.Timeout, "timeout", 30*time.Minute, "How long to keep trying after the first failure. It never interrupts an apply.")
	flags.StringArrayVar(&patterns, "retry-on", nil, "Also try again after an error that matches this `regex`. Can be repeated.")
	flags.BoolVar(&request.ReplaceTainted, "replace-tainted", false, "Replace a resource that a failed create of this run left tainted.")
	flags.BoolVar(&request.AutoApprove, "auto-approve", false, "Apply the plan that it makes without asking.")
	flags.StringVar(&request.TraceFile, "trace-file", "", "Append the lags to this `file`, for readiness report. Defaults to READINESS_TRACE_FILE.")

	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			words, request.Options = words[:dash], words[dash:]
		}
		switch {
		case len(words) > 1:
			return errors.New("name one plan file, and put the options of plan after --")
		case len(words) == 1 && words[0] == "": // An unset variable must not turn a saved plan into a new one.
			return errors.New("the name of the plan file is empty")
		case len(words) == 1:
			request.PlanFile = words[0]
		}
		if request.Timeout <= 0 {
			return errors.New("--timeout must be above zero, such as 30m")
		}
		for _, pattern := range patterns {
			compiled, err := regexp.Compile(pattern)
			if err != nil {
				return fmt.Errorf("--retry-on: %w", err)
			}
			if pattern == "" {
				return errors.New("--retry-on is empty, and would match every error")
			}
			request.RetryOn = append(request.RetryOn, compiled)
		}
		request.CLI = cmp.Or(request.CLI, installedCLI())
		request.TraceFile = cmp.Or(request.TraceFile, os.Getenv("READINESS_TRACE_FILE"))
		request.In, request.Out, request.Err = cmd.InOrStdin(), cmd.OutOrStdout(), statusColors.on(cmd.ErrOrStderr())
		_, request.Color = statusColors.on(request.Out).(painter)
		ctx, stop := absorbSignals(cmd.Context())
		defer stop()
		err := apply.Run(ctx, request)
		if errors.Is(err, apply.ErrStopped) {
			return exitNotApplied
		}
		return err
	}
	return cmd
}

func installedCLI() string {
	for _, name := range []string{"terraform", "tofu"} {
		if _, err := exec.LookPath(name); err == nil {
			return name
		}
	}
	return "terraform"
}

// absorbSignals ends the context on the first signal, and outlives any more: if we exit, Terraform dies of a closed pipe with its state unsaved.
func absorbSignals(parent context.Context) (ctx context.Context, stop func()) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT}
	if !signal.Ignored(syscall.SIGHUP) { // Asking for it would undo nohup.
		signals = append(signals, syscall.SIGHUP)
	}
	brokenPipes := make(chan os.Signal, 1)
	signal.Notify(brokenPipes, syscall.SIGPIPE)
	ctx, cancel := signal.NotifyContext(parent, signals...)
	return ctx, func() {
		cancel()
		signal.Stop(brokenPipes)
	}
}
