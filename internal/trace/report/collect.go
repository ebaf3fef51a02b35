// Package report sums up traces by gate and by lag, and says whether each trial can end.
package report

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"terraform-provider-readiness/internal/trace"
)

const maxNamedLines = 10

// Collector reads traces. It keeps a bounded amount for each wait, however many attempts that made.
type Collector struct {
	// MergeTargets is for a pipeline that makes a new target in each run.
	MergeTargets bool

	warn     func(text string)
	groups   map[string]*group
	runs     map[string]*run
	lags     map[string]trace.Lag
	badLines int
}

// group is the waits of one gate type with one name, or else with the same checks on the same targets, on destroy or else not.
type group struct {
	gate, name      string
	checks, targets map[string]bool
	onDestroy       bool
	runs            []*run
}

// NewCollector takes the function that is told of skipped lines. Its texts are Printable.
func NewCollector(warn func(text string)) *Collector {
	return &Collector{warn: warn, groups: map[string]*group{}, runs: map[string]*run{}, lags: map[string]trace.Lag{}}
}

// Read adds a trace.
func (c *Collector) Read(name string, input io.Reader) error {
	empty := true
	err := trace.Read(input, func(line trace.Line) {
		empty = false
		if line.Err == nil {
			line.Err = c.add(line.Record)
		}
		if line.Err == nil {
			return
		}
		cutOff := errors.Is(line.Err, trace.ErrCutOff)
		if !cutOff {
			c.badLines++
		}
		if cutOff || c.badLines <= maxNamedLines {
			c.warn(Printable(fmt.Sprintf("%s:%d: skipped, since %s", name, line.Number, shortened(line.Err.Error()))))
		}
	})
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if empty {
		c.warn(Printable(name + " is empty"))
	}
	return nil
}

func (c *Collector) add(record trace.Record) error {
	r := c.runs[record.Wait]
	switch {
	case record.Lag != nil:
		c.lags[record.Wait] = *record.Lag
	case record.Start != nil && r == nil:
		r = newRun(record)
		c.runs[record.Wait] = r
		g := c.groupOf(record.Start)
		g.runs = append(g.runs, r)
	case r == nil: // It may be a failure of any target.
		return errors.New("the start of its wait is missing")
	case r.finished(): // A copy.
		if end := record.End; end != nil && (end.Outcome != r.Outcome || end.MissesAfterReady != r.MissesAfterReady) {
			return errors.New("its wait has already ended in another way")
		}
	case record.Start != nil: // This copy may go further than the last one did.
		*r = *newRun(record)
	case record.Attempts != nil:
		r.attempted(record.Attempts)
	default:
		r.ended(record.End)
	}
	return nil
}

func (c *Collector) groupOf(start *trace.Start) *group {
	checks, onDestroy := slices.Sorted(slices.Values(start.Checks)), start.Operation == "delete"
	key := fmt.Sprintf("%q %q %t", start.Gate, checks, onDestroy)
	if start.Name != "" {
		key = fmt.Sprintf("%q %q %t", start.Name, start.Gate, onDestroy)
	} else if !c.MergeTargets {
		key = fmt.Sprintf("%q %q %s", start.Gate, slices.Sorted(slices.Values(start.Targets)), key)
	}
	if c.groups[key] == nil {
		c.groups[key] = &group{gate: start.Gate, name: start.Name, checks: map[string]bool{}, targets: map[string]bool{},
			onDestroy: onDestroy}
	}
	for _, check := range checks {
		c.groups[key].checks[check] = true
	}
	for _, target := range start.Targets {
		c.groups[key].targets[target] = true
	}
	return c.groups[key]
}
