package report

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/trace"
)

const (
	barWidth = 50
	maxBars  = 20

	notReady, inWindow, heldBack, missed = '.', '=', '-', '!'

	legend = "Bars:  . not ready   = passing, in the window   - ready, time the sleep wastes   ! miss after ready"
)

// bars draws the runs on one scale, oldest first.
func bars(runs []*run) []string {
	drawn := chosen(runs)
	longest := 0.001
	for _, r := range drawn {
		longest = max(longest, r.WaitedSeconds)
	}
	lines := []string{fmt.Sprintf("%-19s  0%*s", "Started (UTC)", barWidth+1, duration(longest))}
	for _, r := range drawn {
		lines = append(lines, fmt.Sprintf("%s  |%-*s| %s", r.began.UTC().Format("2006-01-02 15:04:05"), barWidth,
			r.bar(longest/barWidth), r.label()))
	}
	if left := len(runs) - len(drawn); left > 0 {
		lines = append(lines, "Not drawn: "+count(left, "earlier or uneventful run", "earlier or uneventful runs"))
	}
	return lines
}

// chosen gives up to three quarters of the room to the latest runs that went wrong, and the rest to the latest of all.
func chosen(runs []*run) (drawn []*run) {
	take := func(limit int, wanted func(*run) bool) {
		for i := len(runs) - 1; i >= 0 && len(drawn) < limit; i-- {
			if wanted(runs[i]) && !slices.Contains(drawn, runs[i]) {
				drawn = append(drawn, runs[i])
			}
		}
	}
	take(maxBars*3/4, (*run).troubled)
	take(maxBars, func(*run) bool { return true })
	slices.SortStableFunc(drawn, func(a, b *run) int { return a.began.Compare(b.began) })
	return drawn
}

// bar has a character for each step of time. A miss after ready gets one however short it was.
func (r *run) bar(step float64) string {
	cell := func(seconds float64) int { return int(math.Round(min(seconds, r.WaitedSeconds) / step)) }
	cells := bytes.Repeat([]byte{inWindow}, max(cell(r.WaitedSeconds), 1))
	fill := func(from, to int, mark byte) {
		for i := from; i < to; i++ {
			cells[i] = mark
		}
	}
	if r.lastPass == 0 && r.ReadyAfterSeconds == nil {
		fill(0, len(cells), notReady)
	}
	for _, outage := range r.outages {
		fill(cell(outage.from), cell(outage.to), notReady)
	}
	if r.ReadyAfterSeconds == nil {
		return string(cells)
	}
	ready := *r.ReadyAfterSeconds
	if r.held() > 0 {
		fill(cell(ready), len(cells), heldBack)
	}
	for _, outage := range r.outages {
		if r.MissesAfterReady > 0 && outage.to > ready {
			from := min(cell(max(outage.from, ready)), len(cells)-1)
			fill(from, max(cell(outage.to), from+1), missed)
		}
	}
	return string(cells)
}

func (r *run) label() string {
	var parts []string
	if r.update {
		parts = append(parts, "update")
	}
	if r.ReadyAfterSeconds != nil {
		parts = append(parts, "ready after "+duration(*r.ReadyAfterSeconds))
	}
	if r.MissesAfterReady > 0 {
		parts = append(parts, count(r.MissesAfterReady, "miss", "misses"))
	}
	switch {
	case r.rescued():
		parts = append(parts, "ready only after its timeout or grace")
	case r.shownOutcome() == stillInWindow:
		parts = append(parts, "passing after "+duration(*r.PassingSinceSeconds)+", still in its window of "+duration(r.stableFor))
	case r.Outcome != trace.Opened:
		parts = append(parts, inWords(r.Outcome))
	}
	return strings.Join(parts, ", ")
}
