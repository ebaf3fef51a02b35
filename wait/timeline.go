package wait

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// A timeline longer than maxSpans keeps its first and its latest spans, and drops those between.
const (
	firstSpans = 2
	maxSpans   = 8
)

// Span is a run of attempts that saw the same state.
type Span struct {
	From, To      time.Duration
	State, Detail string
	Ready         bool
	Count         int
}

func (s Span) text() string {
	text := s.State
	if text == "" && s.Ready {
		text = "ready"
	}
	if s.Detail != "" {
		text += ": " + s.Detail
	}
	return text
}

// Timeline is the bounded history of one check.
type Timeline struct {
	Check  string
	Label  string
	Target string
	// Spans has the first two and the latest ones, and Dropped counts those between.
	Spans    []Span
	Dropped  int
	Attempts int
	// Last is the latest observation, except that a timeout does not replace an earlier miss, which says more.
	Last Observation
	// LastMiss is the latest value of Last that was not ready.
	LastMiss Observation
	// Failed says that this check ended the wait.
	Failed bool

	doubt doubt
	pause pause // the longest that a server asked for
}

func (t *Timeline) add(seen Observation, at time.Duration) (changed bool) {
	seen.Evidence = Evidence{}
	t.doubt.add(seen, at)
	ready := seen.Verdict == Ready
	if !seen.TimedOut || t.Attempts == 0 || t.Last.Verdict == Ready {
		t.Last = seen
		if !ready {
			t.LastMiss = seen
		}
	}
	t.Attempts++
	t.Failed = seen.Verdict == Failed || (seen.Verdict == Doubtful && at >= t.doubt.first().end())

	if len(t.Spans) > 0 {
		span := &t.Spans[len(t.Spans)-1]
		span.To = at
		if span.State == seen.State && span.Ready == ready {
			span.Detail = seen.Detail
			span.Count++
			return false
		}
	}
	t.Spans = append(t.Spans, Span{From: at, To: at, State: seen.State, Detail: seen.Detail, Ready: ready, Count: 1})
	if len(t.Spans) > maxSpans {
		t.Spans = slices.Delete(t.Spans, firstSpans, firstSpans+1)
		t.Dropped++
	}
	return true
}

func (t *Timeline) name() string { return cmp.Or(t.Label, t.Check) }

func (t *Timeline) passing() bool { return len(t.Spans) > 0 && t.Spans[len(t.Spans)-1].Ready }

func (t *Timeline) state() string {
	if t.Attempts == 0 {
		return "no answer yet"
	}
	return t.Last.State
}

func (t *Timeline) alwaysPassed() bool { return len(t.Spans) == 1 && t.passing() }

// change is the progress line for the newest span.
func (t *Timeline) change() string {
	span := t.Spans[len(t.Spans)-1]
	span.Detail = "" // Progress is logged even when the wait opens, and a service's text may be private.
	return fmt.Sprintf("[%s] %s: %s", Round(span.From), t.name(), span.text())
}
