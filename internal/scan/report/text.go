// Package report writes a scan's result for a terminal, or as JSON or SARIF for CI.
package report

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mitchellh/go-wordwrap"

	"terraform-provider-readiness/internal/redact"
	"terraform-provider-readiness/internal/scan/advice"
)

const width = 80

// Text writes each wait, then the problems, then the totals.
func Text(out io.Writer, result Result) error {
	var text strings.Builder
	for _, wait := range result.Waits {
		describe(&text, wait, result.IsTrial)
	}
	if len(result.Problems) > 0 {
		text.WriteString("Problems\n\n")
	}
	for _, problem := range result.Problems {
		fmt.Fprintf(&text, "%s:%d\n%s", Printable(problem.File), problem.Line, Wrap("  ", problem.Message))
		if problem.Rule != "" {
			text.WriteString(Wrap("  Rule:    ", problem.Rule))
		}
		text.WriteString("\n")
	}
	text.WriteString(totals(result))
	_, err := io.WriteString(out, text.String())
	return err
}

func describe(text *strings.Builder, wait *advice.Wait, isTrial bool) {
	fmt.Fprintf(text, "%s:%d\n", Printable(wait.File), wait.Line)
	text.WriteString(Wrap("  ", wait.Address+" "+durations(wait)))
	action := adviceOf(wait)
	if wait.Rewritable && isTrial {
		action += " (--trial --write can try it)"
	} else if wait.Rewritable {
		action += " (--write can do it)"
	}
	rows := [][2]string{
		{"Advice:", action}, {"Cause:", wait.Cause}, {"Reason:", wait.Reason}, {"Trial:", wait.Trial},
		{"By hand:", wait.Obstacle},
	}
	if wait.Ignored != "" {
		rows = [][2]string{{"Ignored:", wait.Ignored}}
	}
	rows = append(rows, [2]string{"Rule:", wait.Rule})
	for _, row := range rows {
		if row[1] != "" {
			text.WriteString(Wrap(fmt.Sprintf("  %-9s", row[0]), row[1]))
		}
	}
	text.WriteString("\n")
}

func adviceOf(wait *advice.Wait) string {
	if wait.Gate == "" {
		return string(wait.Advice)
	}
	if wait.Advice == advice.Keep {
		return "keep (" + wait.Gate + " could help, by hand)"
	}
	return string(wait.Advice) + " with " + wait.Gate
}

func durations(wait *advice.Wait) string {
	var parts []string
	if wait.CreateSeconds != nil {
		parts = append(parts, length(*wait.CreateSeconds)+" on create")
	}
	if wait.DestroySeconds != nil && (*wait.DestroySeconds > 0 || len(parts) == 0) {
		parts = append(parts, length(*wait.DestroySeconds)+" on destroy")
	} else if wait.WaitsOnDestroy {
		parts = append(parts, "for an unknown time on destroy")
	}
	if len(parts) == 0 {
		return "waits for an unknown time"
	}
	return "waits " + strings.Join(parts, " and ")
}

func length(seconds float64) string {
	if seconds >= 120 && math.Mod(seconds, 60) == 0 {
		return strconv.FormatFloat(seconds/60, 'f', -1, 64) + "m"
	}
	return strconv.FormatFloat(seconds, 'f', -1, 64) + "s"
}

func totals(result Result) string {
	if len(result.Waits) == 0 {
		return "Found no waits and " + count(len(result.Problems), "problem") + ".\n"
	}
	advised := map[advice.Advice]int{}
	var rewritable, trials, ignored int
	var deleted, replaced float64
	for _, wait := range result.Waits {
		if wait.Trial != "" {
			trials++
		}
		if wait.Ignored != "" {
			ignored++
			continue
		}
		advised[wait.Advice]++
		if wait.Rewritable {
			rewritable++
		}
		if wait.CreateSeconds != nil && wait.Advice == advice.Delete {
			deleted += *wait.CreateSeconds
		} else if wait.CreateSeconds != nil && wait.Advice == advice.Replace {
			replaced += *wait.CreateSeconds
		}
	}
	flags, apart := "--write", ""
	if result.IsTrial {
		flags = "--trial --write"
	}
	if ignored > 0 {
		apart = fmt.Sprintf(", %d ignored", ignored)
	}
	text := fmt.Sprintf("Found %s and %s.\n%d to replace (%d with %s), %d to delete, %d to keep%s.\n",
		count(len(result.Waits), "wait"), count(len(result.Problems), "problem"),
		advised[advice.Replace], rewritable, flags, advised[advice.Delete], advised[advice.Keep], apart)
	if deleted > 0 {
		text += "Deleting would save " + length(deleted) + ".\n"
	}
	if replaced > 0 {
		text += "Gates would replace " + length(replaced) + " of sleep. A trial shows how much of that they save.\n"
	}
	if trials > 0 {
		text += count(trials, "trial") + " running: readiness report says when one can end.\n"
	} else if advised[advice.Replace] > 0 && !result.IsTrial {
		text += "Start with --trial --write: it only adds files, and never fails an apply.\n"
	}
	return text
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Wrap makes the text printable and folds it after the heading, with the later lines indented as far.
func Wrap(heading, text string) string {
	line := Printable(strings.Join(strings.Fields(text), " "))
	folded := wordwrap.WrapString(line, uint(max(width-len(heading), 1)))
	return heading + strings.ReplaceAll(folded, "\n", "\n"+strings.Repeat(" ", len(heading))) + "\n"
}

// Printable spells out whatever a terminal would act on or hide: control characters, direction marks and invalid bytes.
// It also breaks up CI commands.
func Printable(text string) string { return spellOut(text, "") }

// PrintableLines is Printable for code, which keeps its line breaks and tabs.
func PrintableLines(text string) string {
	return spellOut(strings.ReplaceAll(text, "\r\n", "\n"), "\n\t")
}

func spellOut(text, kept string) string {
	var printable strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		character := text[:size]
		if r == utf8.RuneError || !unicode.IsGraphic(r) && !strings.ContainsRune(kept, r) {
			character = strings.Trim(strconv.QuoteToASCII(character), `"`)
		}
		printable.WriteString(character)
		text = text[size:]
	}
	return redact.Inert(printable.String())
}
