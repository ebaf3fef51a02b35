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
	"terraform-provider-readiness/internal/scan/rewrite"
)

const width = 80

// Text writes each wait, then the problems, then the totals. draft gives the gate for a wait that cannot be rewritten.
func Text(out io.Writer, result Result, draft func(*advice.Wait) string) error {
	var text strings.Builder
	for _, wait := range result.Waits {
		describe(&text, wait, draft)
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

func describe(text *strings.Builder, wait *advice.Wait, draft func(*advice.Wait) string) {
	fmt.Fprintf(text, "%s:%d\n", Printable(wait.File), wait.Line)
	text.WriteString(Wrap("  ", wait.Address+" "+durations(wait)))
	action := adviceOf(wait)
	obstacle := [2]string{"By hand:", wait.Obstacle}
	if wait.Rewritable {
		action += " (--write can do it)"
	} else if rewrite.Needs(wait) != (rewrite.Options{}) {
		obstacle[0] = "Caution:"
	}
	rows := [][2]string{{"Advice:", action}, {"Cause:", wait.Cause}, {"Reason:", wait.Reason}, obstacle}
	if wait.Ignored != "" {
		rows = [][2]string{{"Ignored:", wait.Ignored}}
	}
	rows = append(rows, [2]string{"Rule:", wait.Rule})
	for _, row := range rows {
		if row[1] != "" {
			text.WriteString(Wrap(fmt.Sprintf("  %-9s", row[0]), row[1]))
		}
	}
	if wait.Advice == advice.Replace && !wait.Rewritable && wait.Ignored == "" {
		if gate := strings.TrimSpace(draft(wait)); gate != "" {
			text.WriteString("  Draft:\n")
			for line := range strings.Lines(PrintableLines(gate)) {
				text.WriteString(strings.TrimRight("    "+line, " \n") + "\n")
			}
		}
	}
	text.WriteString("\n")
}

func adviceOf(wait *advice.Wait) string {
	if wait.Gate == "" {
		return string(wait.Advice)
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
	var rewritable, unknown, ignored int
	var onCreate, onDestroy float64
	for _, wait := range result.Waits {
		if wait.Ignored != "" {
			ignored++
			continue
		}
		advised[wait.Advice]++
		if wait.Rewritable {
			rewritable++
		}
		if wait.Advice == advice.Keep {
			continue
		}
		// A gate takes over one of a sleep's two waits, and the other stays.
		seconds, total := wait.CreateSeconds, &onCreate
		if wait.Proposal != nil && wait.Proposal.OnDestroy ||
			wait.Advice == advice.Delete && seconds == nil && wait.WaitsOnDestroy {
			seconds, total = wait.DestroySeconds, &onDestroy
		}
		if seconds == nil {
			unknown++
		} else {
			*total += *seconds
		}
	}
	gone := fmt.Sprintf("%.1f minutes of sleep would go", (onCreate+onDestroy)/60)
	if onDestroy > 0 {
		gone += fmt.Sprintf(" (%.1f of them on destroy)", onDestroy/60)
	}
	if unknown > 0 {
		gone += ", plus " + count(unknown, "wait") + " of unknown length"
	}
	apart := ""
	if ignored > 0 {
		apart = fmt.Sprintf(", %d ignored", ignored)
	}
	return fmt.Sprintf("Found %s and %s.\n%d to replace (%d with --write), %d to delete, %d to keep%s.\n%s%s",
		count(len(result.Waits), "wait"), count(len(result.Problems), "problem"),
		advised[advice.Replace], rewritable, advised[advice.Delete], advised[advice.Keep], apart,
		Wrap("", gone+"."), nextStep(result.Waits))
}

// nextStep recommends a trial, and says what each flag that was not given would add.
func nextStep(waits []*advice.Wait) string {
	var rewritable, withTrial, withDeferral int
	for _, wait := range waits {
		switch needs := rewrite.Needs(wait); {
		case wait.Rewritable:
			rewritable++
		case needs.AllowDeferral:
			withDeferral++
		case needs.Trial:
			withTrial++
		}
	}
	if rewritable+withTrial+withDeferral == 0 {
		return ""
	}
	text := "Start with --write --trial: a trial never opens sooner than its sleep, and only warns if it fails."
	if withTrial > 0 {
		text += fmt.Sprintf(" --trial writes %d more.", withTrial)
	}
	if withDeferral > 0 {
		text += fmt.Sprintf(" Adding --allow-deferral writes %d more.", withDeferral)
	}
	return Wrap("", text)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Wrap makes the text printable and folds it after the heading, with the later lines indented as far.
// From the first line that begins with a tab, the text is code, which is indented but not folded.
func Wrap(heading, text string) string {
	text, code, hasCode := strings.Cut(text, "\n\t")
	if hasCode {
		wrapped := Wrap(heading, text)
		for line := range strings.SplitSeq(code, "\n\t") {
			wrapped += strings.TrimRight("    "+Printable(line), " ") + "\n"
		}
		return wrapped
	}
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
