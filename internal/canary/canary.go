// Package canary proves that writes work: it makes something harmless, and sees to it that it is removed.
package canary

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"sync"
	"time"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

// Store is a place where a canary is written.
type Store interface {
	// Write makes something harmless under the name. Its observation is the check's.
	Write(ctx context.Context, name string) (wait.Observation, httpcall.WriteStatus)
	// Remove deletes what has the name. It reports found only if the service confirmed that something was there.
	Remove(ctx context.Context, name string) (found bool, problem *wait.Observation)
	// Overwrites says that a second write under a name replaces the first, and so makes nothing new.
	Overwrites() bool
	// Describe tells the user where to look for the name.
	Describe(name string) string
}

// Canary writes something harmless and removes it. Its names are random, so it can touch nothing that it did not make.
type Canary struct {
	store Store
	name  string
	// used holds the names that may have been written.
	used []*canaryName
	// lastWrite is what the latest write saw, and wroteAt is when.
	lastWrite wait.Observation
	wroteAt   time.Time
	// notBefore is when the service will take the next removal, by its Retry-After.
	notBefore time.Time
}

type canaryName struct {
	name string
	// present says that no removal has succeeded since the last write.
	present bool
	// abandoned is when a write was given up on that has not been seen to land.
	abandoned time.Time
	// rewritten says that another write followed the abandoned one, so finding something does not show that it landed.
	rewritten bool
	// problem is what stood in the way of the latest removal.
	problem *wait.Observation
}

const (
	// A write that has not landed this long after it was given up on is taken to be lost.
	landingTime = 2 * time.Minute
	// A removal that may yet succeed holds up the check for this long.
	removalPatience = 30 * time.Second
)

// New makes no request.
func New(store Store) *Canary { return &Canary{store: store, name: newCanaryName()} }

func newCanaryName() string { return "readiness-canary-" + strings.ToLower(rand.Text()) }

// AbsentName is a name that nothing has, for a read that must reach the service and find nothing.
func AbsentName() string { return "readiness-absent-" + strings.ToLower(rand.Text()) }

// WriteAndRemove is the probe, and passes when the write does. While a canary cannot be removed, it makes no other.
func (c *Canary) WriteAndRemove(ctx context.Context) wait.Observation {
	c.sweep(ctx)
	name := c.name
	if stuck := slices.IndexFunc(c.used, func(used *canaryName) bool { return used.present }); stuck >= 0 {
		if !c.store.Overwrites() {
			return c.withoutWriting(*c.used[stuck].problem)
		}
		name = c.used[stuck].name
	}
	seen, status := c.store.Write(ctx, name)
	c.lastWrite, c.wroteAt = seen, time.Now()
	if status == httpcall.NotWritten {
		return seen
	}
	written := c.track(name)
	written.present, written.rewritten = true, !written.abandoned.IsZero()
	if status == httpcall.InFlight {
		// A later write under this name could be taken for that one.
		written.abandoned, c.name = time.Now(), newCanaryName()
	}
	if written.problem == nil || !time.Now().Before(c.notBefore) {
		c.remove(ctx, written)
	}
	return seen
}

func (c *Canary) track(name string) *canaryName {
	if i := slices.IndexFunc(c.used, func(used *canaryName) bool { return used.name == name }); i >= 0 {
		return c.used[i]
	}
	c.used = append(c.used, &canaryName{name: name})
	return c.used[len(c.used)-1]
}

// sweep tries again what could not be removed, and takes a last look for writes that are lost.
func (c *Canary) sweep(ctx context.Context) {
	c.used = slices.DeleteFunc(c.used, func(used *canaryName) bool {
		lost := !used.abandoned.IsZero() && !used.mayStillLand()
		return (used.present || lost) && !time.Now().Before(c.notBefore) && c.remove(ctx, used) && lost
	})
}

// withoutWriting is the check's result while a canary is stuck. A caller who may write but not delete must not be kept
// waiting, so in the end a write that passed stands.
func (c *Canary) withoutWriting(problem wait.Observation) wait.Observation {
	if c.lastWrite.Verdict == wait.Ready && (problem.Verdict != wait.Pending || time.Since(c.wroteAt) >= removalPatience) {
		return c.lastWrite
	}
	if problem.Verdict == wait.Failed {
		problem.Doubt(observe.DefaultGrace, problem.Hint)
	}
	problem.RetryAfter = max(0, time.Until(c.notBefore))
	return problem.Preliminary("removing the last canary")
}

func (n *canaryName) mayStillLand() bool {
	return !n.abandoned.IsZero() && time.Since(n.abandoned) < landingTime
}

func (c *Canary) remove(ctx context.Context, used *canaryName) (succeeded bool) {
	found, problem := c.store.Remove(ctx, used.name)
	if found && !used.rewritten {
		used.abandoned = time.Time{}
	}
	if problem == nil {
		used.present, used.problem = false, nil
		return true
	}
	used.present = used.present || found
	if used.problem == nil || !problem.TimedOut { // Running out of time must not hide the service's reason.
		used.problem = problem
	}
	c.notBefore = time.Now().Add(problem.RetryAfter)
	return false
}

// Set is the canaries of one wait.
type Set []*Canary

// Add keeps the canary for Cleanup, and returns its probe.
func (c *Set) Add(canary *Canary) wait.Probe {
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
