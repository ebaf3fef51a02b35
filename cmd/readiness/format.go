package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"terraform-provider-readiness/internal/config"
)

// formatFlags are --format and --json.
type formatFlags struct {
	choices []string
	given   string
	asJSON  bool
}

func addFormatFlags(cmd *cobra.Command, usage string, choices ...string) *formatFlags {
	f := &formatFlags{choices: choices}
	cmd.Flags().StringVar(&f.given, "format", "text", usage)
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "The same as --format json.")
	// This fails only if the flag is missing.
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	return f
}

func (f *formatFlags) chosen() (string, error) {
	format, err := config.OneOf(f.choices...)(f.given)
	switch {
	case err != nil:
		return "", fmt.Errorf("--format: %w", err)
	case !f.asJSON:
		return format, nil
	case format != "text" && format != "json":
		return "", fmt.Errorf("--json cannot be set together with --format %s. Keep one", format)
	}
	return "json", nil
}
