package gate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-readiness/wait"
)

const summaryItems = 4

// someOf joins the first few texts, and counts the rest.
func someOf(texts []string) string {
	if len(texts) <= summaryItems {
		return strings.Join(texts, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(texts[:summaryItems-1], ", "), len(texts)-summaryItems+1)
}

// A path or a query may hold something that its owner would not save.
var beforePath = regexp.MustCompile(`^([^/?#]*://)?[^/?#]*`)

// targetNames says what the checks ask, in a few words.
func targetNames(timelines []wait.Timeline) string {
	var targets []string
	for _, check := range timelines {
		if target := beforePath.FindString(check.Target); target != "" && !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	return someOf(targets)
}

// summarize gives one line on what was checked, and what had to be waited for. It quotes no Detail, and no target's path,
// so it is fit to save.
func summarize(r wait.Report) string { return strings.TrimSpace(checked(r) + " " + r.WithoutMinWait()) }

func checked(r wait.Report) string {
	if len(r.Timelines) == 0 {
		return "Nothing was checked."
	}
	var names, waitedFor []string
	for _, t := range r.Timelines {
		names = append(names, t.Check)
		for i, span := range slices.Backward(t.Spans) {
			if span.Ready {
				continue
			}
			until := span.To
			if i+1 < len(t.Spans) {
				until = t.Spans[i+1].From
			}
			waitedFor = append(waitedFor, fmt.Sprintf("%s for %s (%s)", wait.Round(until), t.Check, span.State))
			break
		}
	}

	line := "Checked " + someOf(names)
	if targets := targetNames(r.Timelines); targets != "" {
		line += " on " + targets
	}
	if len(waitedFor) == 0 {
		return line + ". No check had to be waited for."
	}
	line += ". Waited " + someOf(waitedFor)
	if growth := r.Growth(); growth != "" {
		line += "; " + growth
	}
	if r.CutShort {
		line += ", and the timeout cut it short"
	}
	return line + "."
}
