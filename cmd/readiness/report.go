package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"terraform-provider-readiness/internal/trace/report"
)

var reportFormats = map[string]func(io.Writer, report.Report) error{
	"text": report.Text, "markdown": report.Markdown, "json": report.JSON,
}

func newReport() *cobra.Command {
	var formats *formatFlags
	var mergeTargets bool
	command := &cobra.Command{
		Use:   "report TRACE...",
		Short: "Sum up traces, and say whether each gate's trial can end",
		Long: fmt.Sprintf(`Reads the files that trace_file or --trace-file wrote, or standard input for -.
A table gives each gate's runs, time until ready, sleep, time saved and verdict,
and the details follow. A trial can end after %d runs, if its checks are direct,
were seen to turn from not ready to ready, and no run went wrong.
The lags that readiness apply met are summed up by resource and cause.

The exit status is 0 whatever the traces show, or 2 for bad input.`, report.RunsNeeded),
		Example: "  readiness report trace.jsonl\n  readiness report --format markdown traces/*.jsonl >> \"$GITHUB_STEP_SUMMARY\"",
		RunE: func(command *cobra.Command, paths []string) error {
			if err := runReport(command, formats, mergeTargets, paths); err != nil {
				return errors.New(report.Printable(err.Error())) // It can hold a file's name.
			}
			return nil
		},
	}
	formats = addFormatFlags(command, "text, markdown or json", "text", "markdown", "json")
	command.Flags().BoolVar(&mergeTargets, "merge-targets", false,
		"report unnamed gates of one type and the same checks together, whatever their targets")
	return command
}

func runReport(command *cobra.Command, formats *formatFlags, mergeTargets bool, paths []string) error {
	format, err := formats.chosen()
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		return errors.New("name at least one trace file, or - for standard input")
	}
	collector := report.NewCollector(func(text string) { printStatus(command, "Warning: "+text) })
	collector.MergeTargets = mergeTargets
	for _, path := range paths {
		if err := readTrace(collector, path, command.InOrStdin()); err != nil {
			return err
		}
	}
	result := collector.Report()
	out := command.OutOrStdout()
	if format == "text" {
		out = reportColors.on(out)
	}
	if err := reportFormats[format](out, result); err != nil {
		return err
	}
	if result.BadLines > 0 {
		return fmt.Errorf("the report is incomplete. Lines that could not be read: %d", result.BadLines)
	}
	return nil
}

func readTrace(collector *report.Collector, path string, stdin io.Reader) error {
	if path == "-" {
		return collector.Read("standard input", stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(collector.Read(path, file), file.Close())
}
