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
func summarize(r wait.Report) string {
	alone := r.WithoutMinWait()
	for _, t := range r.Timelines {
		if t.Label != "" {
			alone = strings.Replace(alone, " "+t.Label+" ", " "+savedName(t)+" ", 1)
		}
	}
	return strings.TrimSpace(checked(r) + " " + alone)
}

// savedName has no path, as a label may.
func savedName(t wait.Timeline) string {
	if t.Label == "" {
		return t.Check
	}
	return beforePath.FindString(t.Target)
}

func checked(r wait.Report) string {
	if len(r.Timelines) == 0 {
		return "Nothing was checked."
	}
	var names, waitedFor []string
	var named []wait.Timeline // The others go by their targets.
	for _, t := range r.Timelines {
		name := savedName(t)
		if t.Label == "" {
			named = append(named, t)
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
		for i, span := range slices.Backward(t.Spans) {
			if span.Ready {
				continue
			}
			until := span.To
			if i+1 < len(t.Spans) {
				until = t.Spans[i+1].From
			}
			waitedFor = append(waitedFor, fmt.Sprintf("%s for %s (%s)", wait.Round(until), name, span.State))
			break
		}
	}

	line := "Checked " + someOf(names)
	if targets := targetNames(named); targets != "" {
		line += " on " + targets
	}
	if len(waitedFor) == 0 {
		return line + "."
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
