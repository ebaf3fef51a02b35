package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A longer name is not padded for, so that it does not widen every row.
const maxColumnWidth = 60

// table has a row for each gate, and reads as text and as Markdown. quote wraps the text that comes from a trace.
func table(targets []Target, quote func(string) string) string {
	if len(targets) == 0 {
		return ""
	}
	rows := [][]string{{"Name", "Runs", "Ready after", "Sleep", "Saved per apply", "Verdict"}}
	for _, t := range targets {
		ready := "-"
		if s := t.ReadyAfter; s != nil {
			ready = duration(s.Median)
			if most := duration(s.Most); most != ready {
				ready += " (most " + most + ")"
			}
		}
		rows = append(rows, []string{quote(cmp.Or(shortened(t.Name), t.subject())) + t.when(), strconv.Itoa(t.Applies), ready,
			durationOrDash(t.Trial.Sleep), durationOrDash(t.Trial.Saved), t.Trial.Verdict})
	}
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], min(utf8.RuneCountInString(cell), maxColumnWidth))
		}
	}
	var text strings.Builder
	for n, row := range rows {
		for i, cell := range row {
			fmt.Fprintf(&text, "| %-*s ", widths[i], cell)
		}
		text.WriteString("|\n")
		if n == 0 {
			for _, width := range widths {
				text.WriteString("|" + strings.Repeat("-", width+2))
			}
			text.WriteString("|\n")
		}
	}
	return text.String() + "\n"
}

func durationOrDash(seconds float64) string {
	if seconds == 0 {
		return "-"
	}
	return duration(seconds)
}
