package gate

import (
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

// Checks lists a gate's checks before it has signed in, when only their names are needed.
// C holds the connections that their probes use.
type Checks[C any] []unboundCheck[C]

type unboundCheck[C any] struct {
	observe.Check
	bind func(C) wait.Probe
}

// Read adds a check that changes nothing.
func (c *Checks[C]) Read(name, target string, bind func(C) wait.Probe) {
	*c = append(*c, unboundCheck[C]{observe.Check{Name: name, Target: target}, bind})
}

// Cheap adds a read that can be repeated many times: one or two GETs, with no paging and no small quota.
func (c *Checks[C]) Cheap(name, target string, bind func(C) wait.Probe) {
	*c = append(*c, unboundCheck[C]{observe.Check{Name: name, Target: target, Cheap: true}, bind})
}

// Optional adds a cheap read that can delay the gate, but never fail it.
func (c *Checks[C]) Optional(name, target string, bind func(C) wait.Probe) {
	*c = append(*c, unboundCheck[C]{observe.Check{Name: name, Target: target, Cheap: true, Optional: true}, bind})
}

// Write adds a check that writes something.
func (c *Checks[C]) Write(name, target string, bind func(C) wait.Probe) {
	*c = append(*c, unboundCheck[C]{observe.Check{Name: name, Target: target, Writes: true}, bind})
}

// MarkIndirect says whether the check that was added last is indirect.
func (c Checks[C]) MarkIndirect(indirect bool) { c[len(c)-1].Indirect = indirect }

// Names lists the checks' names.
func (c Checks[C]) Names() (names []string) {
	for _, check := range c {
		names = append(names, check.Name)
	}
	return names
}

// Bind gives each check its probe.
func (c Checks[C]) Bind(connections C) (checks []observe.Check) {
	for _, check := range c {
		check.Probe = check.bind(connections)
		checks = append(checks, check.Check)
	}
	return checks
}
