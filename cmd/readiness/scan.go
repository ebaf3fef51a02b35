package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"terraform-provider-readiness/internal/scan"
	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/module"
	"terraform-provider-readiness/internal/scan/report"
	"terraform-provider-readiness/internal/scan/write"
)

const exitFindings exitCode = 1

type scanOptions struct {
	scan.Options
	formats                   *formatFlags
	check, diff, write, quiet bool
}

func newScan() *cobra.Command {
	var options scanOptions
	command := &cobra.Command{
		Use:   "scan [DIR...]",
		Short: "Find the sleeps in Terraform code, and say which a gate can replace",
		Long: fmt.Sprintf(`Finds every time_sleep, and every local-exec that sleeps or polls, and advises
whether to replace, delete or keep it. It also finds mistakes in the use of gates.

Start with --trial --diff, and then --trial --write. That only adds files: a
gate beside each sleep, which ends when the sleep does, never fails the apply,
and records how long the wait had to be. Later, --write ends the trials.

It reads the .tf, .tofu, .tf.json and .tofu.json files under the folders, or under
the current one, and needs no credentials, init or network. After init it also
reads remote modules, but never reports on or changes them. It skips caches, and
follows a link to a folder only if you name it or a module calls it. A file over
%d MiB, or nested over %d levels deep, is a problem.

To keep a block out of --check and --write, put this on the line above it:
  # readiness:ignore REASON

--exclude takes a pattern as in .gitignore, from the current folder or one that
you name: examples, 'examples/**' or '**/test/*.tf'.

The exit status is 0, or 1 if --check finds something, or 2 for bad input.`,
			module.MaxFileBytes>>20, module.MaxNesting),
		Example: "  readiness scan --trial --diff\n  readiness scan --trial --write modules\n" +
			"  readiness scan --check --exclude examples --format sarif > readiness.sarif",
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(command *cobra.Command, dirs []string) error {
			err := options.run(command.OutOrStdout(), command.ErrOrStderr(), dirs)
			if err == nil || errors.Is(err, exitFindings) {
				return err
			}
			return errors.New(report.Printable(err.Error())) // It can hold a file's name.
		},
	}
	flags := command.Flags()
	options.formats = addFormatFlags(command, "text, json or sarif", "text", "json", "sarif")
	flags.BoolVarP(&options.quiet, "quiet", "q", false, "leave out the text report, but not warnings and errors")
	flags.BoolVar(&options.check, "check", false, "exit 1 if there is a problem, or any advice but keep")
	flags.BoolVar(&options.diff, "diff", false, "print a patch, with the text report on standard error")
	flags.BoolVar(&options.write, "write", false, "write the files")
	flags.BoolVar(&options.Trial, "trial", false, "add gates beside the sleeps, and change no file")
	flags.StringArrayVar(&options.Exclude, "exclude", nil,
		"never report on or change what matches this `GLOB` (repeatable)")
	return command
}

func (o scanOptions) run(stdout, stderr io.Writer, dirs []string) error {
	format, err := o.formats.chosen()
	if err != nil {
		return err
	}
	if len(dirs) == 0 {
		dirs = []string{"."}
	}
	result, err := scan.Run(dirs, o.Options)
	if err != nil {
		return err
	}
	// Standard output holds one thing: the JSON or SARIF, or else the patch, or else the text.
	patch, text := stdout, stdout
	if o.diff || o.quiet {
		text = stderr
	}
	switch format {
	case "json":
		patch, text, err = stderr, stderr, report.JSON(stdout, result)
	case "sarif":
		patch, text, err = stderr, stderr, report.SARIF(stdout, result, version)
	default:
		if !o.quiet {
			err = report.Text(scanColors.on(text), result)
		}
	}
	if err == nil && (o.diff || o.write) {
		err = o.change(patch, statusColors.on(text), result.Plan)
	}
	hasRemovableWait := slices.ContainsFunc(result.Waits, func(wait *advice.Wait) bool {
		return wait.Advice != advice.Keep && wait.Ignored == ""
	})
	if err == nil && o.check && (hasRemovableWait || len(result.Problems) > 0) {
		return exitFindings
	}
	return err
}

// change prints the patch or applies it, or both.
func (o scanOptions) change(patch, text io.Writer, plan write.Plan) error {
	edits := plan.Edits
	if o.diff {
		if err := printPatch(patch, edits); err != nil {
			return err
		}
	}
	notes := []string{"\n"}
	if len(edits) == 0 {
		notes = append(notes, "There is nothing to rewrite.\n")
	}
	if o.write {
		if err := write.Apply(edits); err != nil {
			return err
		}
		for _, edit := range edits {
			verb := "Wrote "
			if edit.After == nil {
				verb = "Removed "
			}
			notes = append(notes, verb+report.Printable(edit.Path)+"\n")
		}
		for _, step := range plan.NextSteps {
			notes = append(notes, report.Wrap("Next: ", step))
		}
	}
	if o.quiet {
		notes = nil
	}
	for _, warning := range plan.Cautions {
		notes = append(notes, report.Wrap("Warning: ", warning))
	}
	_, err := io.WriteString(text, strings.Join(notes, ""))
	return err
}

// printPatch keeps every byte for git apply, unless a terminal would act on them.
func printPatch(out io.Writer, edits []write.Edit) error {
	var onTerminal bool
	if file, isFile := out.(*os.File); isFile {
		info, err := file.Stat()
		onTerminal = err == nil && info.Mode()&fs.ModeCharDevice != 0
	}
	for _, edit := range edits {
		diff := edit.Diff()
		if onTerminal {
			diff = report.PrintableLines(diff)
		}
		if _, err := io.WriteString(patchColors.on(out), diff); err != nil {
			return err
		}
	}
	return nil
}
