// Package canary proves that writes work: it makes something harmless, and sees to it that it is removed.
package canary

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"sync"
	"time"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/probe"
)

// Store is a place where a canary is written.
type Store interface {
	// Write makes something harmless under the name. Its observation is the check's.
	Write(ctx context.Context, name string) (observe.Observation, probe.WriteStatus)
	// Remove deletes what has the name. It reports found only if the service confirmed that something was there.
	Remove(ctx context.Context, name string) (found bool, problem *observe.Observation)
	// Describe tells the user where to look for the name.
	Describe(name string) string
}

// Canary writes something harmless and removes it. Its names are random, so it can touch nothing that it did not make.
type Canary struct {
	store Store
	name  string
	// used holds the names that may have been written.
	used []*canaryName
}

type canaryName struct {
	name string
	// present says that no removal has succeeded since the last write.
	present bool
	// abandoned is when a write was given up on that has not been seen to land.
	abandoned time.Time
}

const (
	// A write that has not landed this long after it was given up on is taken to be lost.
	landingTime = 2 * time.Minute
	// The service may still be flapping during the cleanup.
	cleanupTries = 4
)

// New makes no request.
func New(store Store) *Canary { return &Canary{store: store, name: newCanaryName()} }

func newCanaryName() string { return "readiness-canary-" + strings.ToLower(rand.Text()) }

// AbsentName is a name that nothing has, for a read that must reach the service and find nothing.
func AbsentName() string { return "readiness-absent-" + strings.ToLower(rand.Text()) }

// WriteAndRemove is the probe, and passes when the write does. What cannot be removed now is tried again later.
func (c *Canary) WriteAndRemove(ctx context.Context) observe.Observation {
	seen, status := c.store.Write(ctx, c.name)
	if status != probe.NotWritten {
		if len(c.used) == 0 || c.used[len(c.used)-1].name != c.name {
			c.used = append(c.used, &canaryName{name: c.name})
		}
		latest := c.used[len(c.used)-1]
		if latest.present = true; status == probe.InFlight {
			// A later write under this name could be taken for that one.
			latest.abandoned, c.name = time.Now(), newCanaryName()
		}
	}
	c.used = slices.DeleteFunc(c.used, func(used *canaryName) bool {
		lost := !used.abandoned.IsZero() && !used.mayStillLand()
		return (used.present || lost) && c.remove(ctx, used) == nil && lost
	})
	return seen
}

func (n *canaryName) mayStillLand() bool {
	return !n.abandoned.IsZero() && time.Since(n.abandoned) < landingTime
}

func (c *Canary) remove(ctx context.Context, used *canaryName) *observe.Observation {
	found, problem := c.store.Remove(ctx, used.name)
	if problem == nil {
		used.present = false
	}
	if found {
		used.abandoned = time.Time{}
	}
	return problem
}

// Cleanup looks once more under each name, since a removal can be answered by something other than the service.
// It returns a warning that names what may be left.
func (c *Canary) Cleanup(ctx context.Context) message.Warning {
	var places []string
	var reason string
	for _, used := range c.used {
		problem := c.remove(ctx, used)
		for try := 1; problem != nil && try < cleanupTries; try++ {
			problem = c.remove(ctx, used)
		}
		switch {
		case problem != nil:
			reason = "Removal got " + problem.StateAndDetail()
		case used.mayStillLand():
			reason = "A write got no reply in time, so it may appear later."
		default:
			continue
		}
		places = append(places, c.store.Describe(used.name))
	}
	if len(places) == 0 {
		return message.Warning{}
	}
	return message.Warning{Summary: "A canary may have been left behind",
		Detail: message.Format("Delete %s. %s", strings.Join(places, ", and "), reason)}
}

// Set is the canaries of one wait.
type Set []*Canary

// Add keeps the canary for Cleanup, and returns its probe.
func (c *Set) Add(canary *Canary) observe.Probe {
	*c = append(*c, canary)
	return canary.WriteAndRemove
}

// Cleanup runs the cleanups side by side, so that one that hangs does not use up the others' time.
func (c *Set) Cleanup(ctx context.Context) (warnings []message.Warning) {
	warnings = make([]message.Warning, len(*c))
	var cleaning sync.WaitGroup
	for i, canary := range *c {
		cleaning.Go(func() { warnings[i] = canary.Cleanup(ctx) })
	}
	cleaning.Wait()
	return warnings
}
