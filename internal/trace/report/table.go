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
	rows := [][]string{{"Name", "Runs", "Ready after", "Sleep", "Saved per apply", "Verdict"}}
	for _, t := range targets {
		rows = append(rows, []string{quote(cmp.Or(shortened(t.Name), t.subject())) + t.when(), strconv.Itoa(t.Applies),
			medianAndMost(t.ReadyAfter), durationOrDash(t.Trial.Sleep), durationOrDash(t.Trial.Saved), t.Trial.Verdict})
	}
	return layOut(rows)
}

func medianAndMost(s *Spread) string {
	if s == nil {
		return "-"
	}
	median, most := duration(s.Median), duration(s.Most)
	if most == median {
		return median
	}
	return median + " (most " + most + ")"
}

// layOut takes the headings as the first row. With no other, it gives nothing.
func layOut(rows [][]string) string {
	if len(rows) == 1 {
		return ""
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
