package wait

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// Outcome is how a wait ended. The zero value is not success.
type Outcome int

const (
	// TimedOut means that the deadline passed.
	TimedOut Outcome = iota
	// Opened means that all checks passed together for the whole window.
	Opened
	// Refused means that a check failed, or outlasted its grace.
	Refused
	// Cancelled means that the caller's context ended.
	Cancelled
)

// Report is the account of a wait, from which errors and progress are rendered.
type Report struct {
	Outcome    Outcome
	Policy     Policy
	Elapsed    time.Duration
	Attempts   int
	AllPassing bool
	PassingFor time.Duration
	Timelines  []Timeline
}

// Round shortens a duration for reading.
func Round(d time.Duration) time.Duration {
	if d < 10*time.Second {
		return d.Round(100 * time.Millisecond)
	}
	return d.Round(time.Second)
}

// Headline is the first line of the error for a wait that did not open. The complaint reads like "Workspace not ready".
func (r Report) Headline(complaint string) string {
	if r.Outcome == Cancelled {
		return fmt.Sprintf("%s: cancelled after %s", complaint, Round(r.Elapsed))
	}
	return fmt.Sprintf("%s after %s", complaint, Round(r.Elapsed))
}

// Detail is the timeline of each check, followed by what to do about it.
func (r Report) Detail() string {
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	for _, timeline := range r.Timelines {
		name := timeline.Check
		for _, row := range timeline.rows() {
			// The indent keeps Terraform from reflowing the table. A Builder cannot fail.
			_, _ = fmt.Fprintf(columns, "  %s\t%s\n", name, row)
			name = ""
		}
	}
	_ = columns.Flush()

	var lines []string
	for line := range strings.Lines(table.String()) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	paragraphs := []string{strings.Join(lines, "\n")}
	for _, timeline := range r.Timelines {
		for _, paragraph := range r.advice(timeline) {
			if paragraph != "" && !slices.Contains(paragraphs, paragraph) {
				paragraphs = append(paragraphs, paragraph)
			}
		}
	}
	if ending := r.ending(); ending != "" {
		paragraphs = append(paragraphs, ending)
	}
	return strings.Join(paragraphs, "\n\n")
}

func (t *Timeline) rows() []string {
	switch {
	case len(t.Spans) == 0:
		return []string{"no answer yet\t"}
	case len(t.Spans) == 1 && t.passing():
		return []string{"ready\t"}
	}
	var rows []string
	for i, span := range t.Spans {
		if i == firstSpans && t.Dropped > 0 {
			rows = append(rows, fmt.Sprintf("...\t%d more changes", t.Dropped))
		}
		period, text := Round(span.From).String(), span.text()
		if to := Round(span.To).String(); to != period {
			period += "-" + to
		}
		if span.Count > 1 {
			text += fmt.Sprintf(" (x%d)", span.Count)
		}
		rows = append(rows, period+"\t"+text)
	}
	return rows
}

func (r Report) advice(t Timeline) []string {
	// A passing check needs no advice, unless time ran out while all were passing: then its last miss is the cause.
	if t.passing() && (r.Outcome != TimedOut || !r.AllPassing) {
		return nil
	}
	var items string
	if len(t.LastMiss.Items) > 0 && !t.passing() {
		items = "  " + strings.Join(t.LastMiss.Items, "\n  ")
	}
	return []string{items, t.LastMiss.Hint}
}

func (r Report) ending() string {
	for _, t := range r.Timelines {
		if t.Failed && t.Last.Verdict == Doubtful {
			return fmt.Sprintf("The reply to %s did not change within its grace of %s. "+
				"If it only needs longer, raise grace or add a rule.", t.Check, t.Last.Grace)
		}
	}
	switch {
	case r.Outcome != TimedOut:
		return ""
	case r.AllPassing:
		return fmt.Sprintf("All checks were passing at the end, but only for %s of the %s that stable_for asks. "+
			"Raise the time-out.", Round(r.PassingFor), r.Policy.StableFor)
	default:
		return fmt.Sprintf("The time-out of %s ran out. If it only needs longer, raise it in the timeouts block.", r.Policy.Timeout)
	}
}

func (r Report) heartbeat() string {
	var waiting []string
	for _, t := range r.Timelines {
		switch {
		case t.Attempts == 0:
			waiting = append(waiting, t.Check+" (no answer yet)")
		case !t.passing():
			waiting = append(waiting, fmt.Sprintf("%s (%s)", t.Check, t.Last.State))
		}
	}
	status := "waiting for " + strings.Join(waiting, ", ")
	if len(waiting) == 0 {
		status = fmt.Sprintf("all passing for %s of %s", Round(r.PassingFor), r.Policy.StableFor)
	}
	return fmt.Sprintf("[%s] %s; %s left", Round(r.Elapsed), status, Round(max(r.Policy.Timeout-r.Elapsed, 0)))
}
