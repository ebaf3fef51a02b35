// Command readiness finds the sleeps in Terraform code, and runs the provider's gates without Terraform.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"terraform-provider-readiness/internal/httpcall"
)

// The GNUmakefile sets it.
var version = "dev"

// exitCode is an error that only sets the exit status. The command has said all there is to say.
type exitCode int

func (c exitCode) Error() string { return "exit status " + strconv.Itoa(int(c)) }

const exitBadInput exitCode = 2

func main() {
	os.Exit(execute(context.Background(), newRoot(httpcall.SystemNetwork())))
}

// newRoot builds the commands. They reach other machines only through the network.
func newRoot(network httpcall.Network) *cobra.Command {
	root := &cobra.Command{
		Use:           "readiness",
		Short:         "Find the sleeps in Terraform code, and wait until a cloud endpoint really answers",
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(newScan(), newWait(network), newApply(), newReport(), newVersion())
	root.SetFlagErrorFunc(explainFlag)
	return root
}

func newVersion() *cobra.Command {
	return &cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "readiness version", version)
			return err
		}}
}

// execute runs the command line, and returns the exit status.
func execute(ctx context.Context, root *cobra.Command) int {
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	code := exitBadInput
	if !errors.As(err, &code) {
		printStatus(root, "Error: "+explainCommand(root, err).Error())
	}
	return int(code)
}

// printStatus writes progress, a warning or an error to standard error.
func printStatus(cmd *cobra.Command, text string) {
	_, _ = fmt.Fprintln(statusColors.on(cmd.ErrOrStderr()), text) // There is nowhere else to say that it failed.
}
