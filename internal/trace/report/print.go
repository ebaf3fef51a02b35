package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/mitchellh/go-wordwrap"

	"terraform-provider-readiness/internal/redact"
	"terraform-provider-readiness/internal/trace"
)

const (
	maxCauses       = 10
	maxTargetsShown = 4
	maxTextRunes    = 300
	// GitHub refuses a step's summary of over 1 MiB. This leaves room for what else the step writes.
	maxMarkdownBytes = 900 << 10
	maxMarkdownRows  = 500
	maxMarkdownLags  = 100

	leftOut = "Left out for lack of room: %s. `--format text` shows all.\n\n"
	noWaits = "No waits were found.\n"
)

// JSON writes the report without its bars.
func JSON(out io.Writer, report Report) error { return redact.WriteJSON(out, report) }

// Text writes the report for a terminal or a log. No line starts with text from a trace, which CI could take for a command.
func Text(out io.Writer, report Report) error {
	var text strings.Builder
	asIs := func(name string) string { return name }
	text.WriteString(table(report.Targets, asIs) + lagTable(report.Lags, asIs))
	for _, t := range report.Targets {
		fmt.Fprintf(&text, "Gate %s\n%s\n\n%s\n\n", t.title(), t.details("  "),
			"  "+strings.ReplaceAll(wordwrap.WrapString(t.Trial.Sentence, 100), "\n", "\n  "))
	}
	return finish(out, report, text.String(), legend+"\n")
}

// Markdown writes the report for a pull request or a job's summary. Text from a trace is only ever inside code.
func Markdown(out io.Writer, report Report) error {
	var text strings.Builder
	// Even in code, a bar ends a cell, and a backslash can undo its escape.
	inCell := func(name string) string { return asCode(strings.ReplaceAll(name, "|", "%7C")) }
	text.WriteString(table(report.Targets[:min(len(report.Targets), maxMarkdownRows)], inCell))
	text.WriteString(lagTable(report.Lags[:min(len(report.Lags), maxMarkdownLags)], inCell))
	if more := len(report.Lags) - maxMarkdownLags; more > 0 {
		fmt.Fprintf(&text, leftOut, count(more, "row of lags", "rows of lags"))
	}
	for i, t := range report.Targets {
		section := fmt.Sprintf("### %s\n\n%s\n\n```text\n%s\n```\n\n", asCode(t.title()), t.Trial.Sentence, t.details(""))
		if text.Len()+len(section) > maxMarkdownBytes {
			fmt.Fprintf(&text, leftOut, count(len(report.Targets)-i, "target", "targets"))
			break
		}
		text.WriteString(section)
	}
	return finish(out, report, text.String(), "```text\n"+legend+"\n```\n")
}

func asCode(text string) string { return "` " + strings.ReplaceAll(text, "`", "'") + " `" }

func finish(out io.Writer, report Report, sections, footer string) error {
	switch {
	case sections == "":
		footer = noWaits
	case len(report.Targets) == 0: // There are no bars to explain.
		footer = ""
	}
	_, err := io.WriteString(out, sections+footer)
	return err
}

func (t Target) title() string {
	if t.Name != "" {
		return shortened(t.Name) + ": " + t.subject() + t.when()
	}
	return t.subject() + t.when()
}

func (t Target) when() string {
	if t.OnDestroy {
		return " (on destroy)"
	}
	return ""
}

func (t Target) subject() string {
	shown := t.Targets[:min(len(t.Targets), maxTargetsShown)]
	title := strings.TrimSpace(shortened(t.Gate + " " + strings.Join(shown, ", ")))
	if more := len(t.Targets) - len(shown); more > 0 {
		title += fmt.Sprintf(" and %d more", more)
	}
	return title
}

func (t Target) details(indent string) string {
	var lines, outcomes []string
	row := func(name, value string) { lines = append(lines, fmt.Sprintf("%-19s  %s", name, value)) }
	for _, outcome := range slices.Sorted(maps.Keys(t.Outcomes)) {
		outcomes = append(outcomes, fmt.Sprint(t.Outcomes[outcome], " ", inWords(outcome)))
	}
	if len(t.Checks) > 0 {
		row("Checks", shortened(strings.Join(t.Checks, ", ")))
	}
	if len(t.Trial.IndirectChecks) > 0 {
		row("Indirect", shortened(strings.Join(t.Trial.IndirectChecks, ", ")))
	}
	row("Waits", fmt.Sprintf("%d: %s", t.Runs, strings.Join(outcomes, ", ")))
	if s := t.ReadyAfter; s != nil {
		row("Time until ready", fmt.Sprintf("least %s, median %s, most %s", duration(s.Least), duration(s.Median), duration(s.Most)))
	}
	for _, failure := range t.Failures[:min(len(t.Failures), maxCauses)] {
		row("Failure", strings.TrimSuffix(fmt.Sprintf("%d %s: %s", failure.Runs, inWords(failure.Outcome),
			shortened(failure.Cause)), ": "))
	}
	if more := len(t.Failures) - maxCauses; more > 0 {
		row("Failure", count(more, "more cause", "more causes")+", which --format json lists")
	}
	row("Misses after ready", strconv.Itoa(t.MissesAfterReady))
	return indent + strings.Join(lines, "\n"+indent) + "\n\n" + indent + strings.Join(bars(t.runs), "\n"+indent)
}

func inWords(outcome trace.Outcome) string { return strings.ReplaceAll(string(outcome), "_", " ") }

func duration(seconds float64) string {
	d := time.Duration(seconds * float64(time.Second))
	switch {
	case d >= time.Minute:
		return d.Round(time.Second).String()
	case d >= time.Second:
		return d.Round(100 * time.Millisecond).String()
	}
	return d.Round(time.Millisecond).String()
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.Itoa(n) + " " + many
}

func shortened(text string) string {
	if runes := []rune(text); len(runes) > maxTextRunes {
		return string(runes[:maxTextRunes]) + "..."
	}
	return text
}

// Printable makes one line of the text, on which neither a terminal nor a CI runner acts.
func Printable(text string) string {
	return redact.Inert(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return '?'
		}
		return r
	}, text))
}
