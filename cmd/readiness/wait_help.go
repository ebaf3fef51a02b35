package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// unusedSettings are the provider's settings that a gate never reads. It has no flags for them.
var unusedSettings = map[string][]string{
	"workspace": {"aws"},
	"account":   {"aws"},
	"endpoint":  {"aws"},
	"access":    {"aws", "databricks"},
	"operation": {"aws", "databricks"},
	"command":   {"aws", "databricks", "azure", "ca_file"},
}

// commandWording stands in for descriptions that speak of Terraform, or that would list dozens of keys.
var commandWording = map[string]string{
	"min_wait":            "End no sooner than this, whether the gate passes or not, and keep checking meanwhile.",
	"on_failure":          "fail, or warn to exit with 0 when the wait fails. Defaults to READINESS_ON_FAILURE, or else fail.",
	"provider.databricks": "Databricks sign-in, with the keys of the provider block. Defaults to DATABRICKS_*.",
	"provider.azure":      "Azure sign-in, with the keys of the provider block. Defaults to ARM_*.",
	"provider.aws":        "AWS sign-in, with the keys of the provider block. Defaults to AWS_*.",
	"provider.ca_file":    "A PEM file of root certificates to trust beside the system's.",

	"provider.progress_file": "Append progress to this file. Defaults to READINESS_PROGRESS_FILE.",
	"provider.trace_file":    "Append what the wait saw, for readiness report. Defaults to READINESS_TRACE_FILE.",
}

const (
	commonFlags  = "Common flags"
	gateFlags    = "More flags of this gate"
	retryFlags   = "Retries"
	trialFlags   = "Trials and logs"
	settingFlags = "Sign-in"
)

// headingOf is where a flag stands in the help. Those in the gate's example count as common.
func headingOf(cmd *cobra.Command, name string, settings inputs) string {
	switch name {
	case "timeout", "stable-for", "status", "header", "format", "json", "quiet", "help":
		return commonFlags
	case "polling", "grace", "rules":
		return retryFlags
	case "name", "min-wait", "on-failure", "trace-file", "progress-file":
		return trialFlags
	}
	switch {
	case slices.Contains(strings.Fields(cmd.Example), "--"+name):
		return commonFlags
	case strings.HasPrefix(name, "token-"), slices.ContainsFunc(settings, func(in *input) bool { return in.flag == name }):
		return settingFlags
	}
	return gateFlags
}

// groupedUsage is no template, which would keep the linker from dropping the unused methods of the cloud SDKs.
func groupedUsage(cmd *cobra.Command, settings inputs) error {
	text := fmt.Sprintf("Usage:\n  %s\n\nExample:\n%s\n", cmd.UseLine(), cmd.Example)
	for _, heading := range []string{commonFlags, gateFlags, settingFlags, trialFlags, retryFlags} {
		var group pflag.FlagSet
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if headingOf(cmd, flag.Name, settings) == heading {
				group.AddFlag(flag)
			}
		})
		if group.HasAvailableFlags() {
			text += "\n" + heading + ":\n" + group.FlagUsagesWrapped(120)
		}
	}
	_, err := io.WriteString(cmd.OutOrStderr(), text)
	return err
}
