package wait

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Names wider than this get a line of their own, so that they do not push the replies off the screen.
const maxNameWidth = 32

// group is checks that are printed as one. The first stands for all.
type group []Timeline

func groupBy(timelines []Timeline, same func(a, b Timeline) bool) []group {
	var groups []group
	for _, timeline := range timelines {
		if i := slices.IndexFunc(groups, func(g group) bool { return same(g[0], timeline) }); i >= 0 {
			groups[i] = append(groups[i], timeline)
		} else {
			groups = append(groups, group{timeline})
		}
	}
	return groups
}

func (g group) names() string {
	var names []string
	for _, timeline := range g {
		names = append(names, timeline.name())
	}
	return strings.Join(names, ", ")
}

// alike says whether two checks saw the same replies at about the same times.
func (r Report) alike(a, b Timeline) bool {
	if a.alwaysPassed() && b.alwaysPassed() {
		return true
	}
	slack := r.Policy.MaxInterval + r.Elapsed/20
	return (a.Dropped > 0) == (b.Dropped > 0) && slices.EqualFunc(a.Spans, b.Spans, func(x, y Span) bool {
		return x.State == y.State && x.Detail == y.Detail && x.Ready == y.Ready && (x.From-y.From).Abs() <= slack
	})
}

type row struct{ period, text string }

func table(groups []group) string {
	var nameWidth, periodWidth int
	for _, g := range groups {
		if width := len(g.names()); width <= maxNameWidth {
			nameWidth = max(nameWidth, width)
		}
		for _, row := range g[0].rows() {
			periodWidth = max(periodWidth, len(row.period))
		}
	}
	// The indent keeps Terraform from reflowing the table.
	var lines []string
	for _, g := range groups {
		name := g.names()
		if len(name) > maxNameWidth && g[0].Label != "" { // Labels are long, so each gets a line.
			for _, timeline := range g {
				lines, name = append(lines, "  "+timeline.name()), ""
			}
		} else if len(name) > maxNameWidth {
			lines, name = append(lines, "  "+name), ""
		}
		for _, row := range g[0].rows() {
			line := fmt.Sprintf("  %-*s  %-*s  %s", nameWidth, name, periodWidth, row.period, row.text)
			lines, name = append(lines, strings.TrimRight(line, " ")), ""
		}
	}
	return strings.Join(lines, "\n")
}

func (t *Timeline) rows() []row {
	switch {
	case len(t.Spans) == 0:
		return []row{{period: "no answer yet"}}
	case t.alwaysPassed():
		return []row{{period: "ready"}}
	}
	var rows []row
	for i, span := range t.Spans {
		if i == firstSpans && t.Dropped > 0 {
			rows = append(rows, row{"...", fmt.Sprintf("%d more changes", t.Dropped)})
		}
		text := span.text()
		if span.Count > 1 {
			text += fmt.Sprintf(" (x%d)", span.Count)
		}
		rows = append(rows, row{between(span.From, span.To), text})
	}
	return rows
}

func between(from, to time.Duration) string {
	if Round(from) == Round(to) {
		return Round(from).String()
	}
	return fmt.Sprintf("%s-%s", Round(from), Round(to))
}

// targets says what each check asked about. It stands apart from the table, because a target can be very long.
func targets(timelines []Timeline) string {
	groups := groupBy(timelines, func(a, b Timeline) bool { return a.Target == b.Target })
	var lines []string
	for _, g := range groups {
		switch target := g[0].Target; {
		case target == "", !slices.ContainsFunc(g, func(t Timeline) bool { return t.Label == "" }):
		case len(groups) == 1:
			lines = append(lines, "  Target: "+target)
		default:
			lines = append(lines, fmt.Sprintf("  Target of %s: %s", g.names(), target))
		}
	}
	return strings.Join(lines, "\n")
}
