// Package rewrite puts gates in the place of sleeps, and leaves every other byte of the files as it is.
package write

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/module"
)

var durations = []string{"create_duration", "destroy_duration"}

// Options choose what is written.
type Options struct {
	// Trial writes gates that never open sooner than their sleeps, and never fail.
	Trial bool
	// AllowDeferral writes gates that must be applied alone first, since they would defer data sources.
	AllowDeferral bool

	// shared is set within Assess, which plans each module apart.
	shared *facts
}

// change is how one sleep is rewritten.
type change struct {
	*advice.Wait
	// name is the gate's.
	name string
	// keepsSleep makes the sleep depend on the gate. Otherwise the sleep is moved to the gate.
	keepsSleep bool
	// fixedTriggers says that others read the whole of triggers, so it can gain no key.
	fixedTriggers bool
	signIn        signIn
	// isTrial gives the gate the sleep's length, and lets it only warn.
	isTrial bool
	// behind is all that waits for a gate that defers data sources, and nil for any other gate.
	behind *reach
	// stage counts the deferring gates that must be applied before this one.
	stage int
}

func (c change) address() string { return c.Gate + "." + c.name }

// Assess sets Rewritable and Obstacle.
func (o Options) Assess(waits []*advice.Wait) {
	o.shared = newFacts()
	known := o.newTargets()
	for _, w := range waits {
		w.Rewritable, w.Obstacle = false, ""
		if w.Advice == advice.Replace && w.Ignored == "" {
			_, w.Obstacle = o.decide(known, w)
			w.Rewritable = w.Obstacle == ""
		}
	}
	o.declineUnwritable(waits)
}

// decide returns the change, or the obstacle to one.
func (o Options) decide(known targets, w *advice.Wait) (change, string) {
	if obstacle := ownObstacle(w); obstacle != "" {
		return change{}, obstacle
	}
	m := known.of(w.Block.File.Module)
	forbidden, _ := m.versions()
	if obstacle := cmp.Or(m.obstacle(), forbidden); obstacle != "" {
		return change{}, obstacle
	}
	if len(m.Index().Declarations(w.Block.Address())) > 1 {
		return change{}, "An override file or another block declares it too."
	}

	c := change{Wait: w, name: freeName(w), keepsSleep: m.cannotMove(w), isTrial: o.Trial}
	if obstacle := cmp.Or(c.checkUses(), c.timingObstacle()); obstacle != "" {
		return change{}, obstacle
	}
	reads, obstacle := m.reads(c)
	if obstacle != "" {
		return change{}, obstacle
	}
	behind := reachOf(w.Block, known.gates)
	if i := slices.IndexFunc(reads, behind.has); i >= 0 {
		return change{}, "The gate would read " + reads[i].Address + ", which would have to wait for the gate."
	}
	reader := behind.deferred()
	c.signIn = known.signInOf(w, behind)
	if obstacle := cmp.Or(o.flagObstacle(c, reader), c.signIn.obstacle(o.Trial)); obstacle != "" {
		return change{}, obstacle
	}
	if reader != nil {
		c.behind = behind
	}

	for _, found := range append(reads, c.signIn.reads...) {
		at := object{found.module, found.Address}
		known.gates[at] = append(known.gates[at], w.Block)
	}
	for _, input := range w.Proposal.Inputs {
		m.inputs[input.Name] = input
	}
	return c, ""
}

// reads lists the references that the change adds, or returns an obstacle.
func (m *target) reads(c change) ([]read, string) {
	gate, err := parse(c.gate(), "the gate")
	if err != nil {
		return nil, "The proposed gate does not parse."
	}
	own := map[string]bool{}
	for _, found := range module.ReferencesIn(c.Block.Body) {
		own[found.Argument+" "+found.Address+" "+strings.Join(found.Steps, ".")] = true
	}
	reads, obstacle := m.inputReads(c)
	for _, found := range module.ReferencesIn(gate) {
		// What the sleep already waits for makes no new cycle.
		if !own[found.Argument+" "+found.Address+" "+strings.Join(found.Steps, ".")] {
			reads = append(reads, read{m.Module, found})
		}
	}
	return reads, obstacle
}

const (
	trialHint    = " --trial can write it"
	deferralHint = " --allow-deferral can write it, and prints the -target command that applies the gate alone first."
	bothHint     = " --trial with --allow-deferral can write it, and prints the -target command to apply first."
)

// flagObstacle is one that a flag removes. It comes last, so that the flag is named only if it is enough.
func (o Options) flagObstacle(c change, reader *module.Block) string {
	doubt := ""
	if !o.Trial {
		doubt = strings.TrimSpace(c.Proposal.Doubt + " " + c.signIn.gap)
	}
	if reader == nil || o.AllowDeferral {
		if doubt != "" && c.Proposal.Doubt != "" {
			return doubt + trialHint + ", to find out."
		}
		return ""
	}
	deferral := "A new gate would defer data sources through " + reader.Address() + " in " + reader.File.Path +
		", which can replace their users."
	if doubt != "" {
		return doubt + " " + deferral + bothHint
	}
	return deferral + deferralHint
}

// Needs says which more options would make an assessed wait Rewritable. None is set if none would.
func Needs(w *advice.Wait) Options {
	both := strings.HasSuffix(w.Obstacle, bothHint)
	return Options{
		Trial:         both || strings.Contains(w.Obstacle, trialHint),
		AllowDeferral: both || strings.HasSuffix(w.Obstacle, deferralHint),
	}
}

func isSleep(block *module.Block) bool {
	return len(block.Labels) == 2 && block.Labels[0] == "time_sleep"
}

// ownObstacle is one that shows in the wait itself.
func ownObstacle(w *advice.Wait) string {
	block := w.Block
	switch {
	case w.Proposal == nil || block == nil:
		return "No gate is proposed for it."
	case w.Proposal.Missing != "":
		return w.Proposal.Missing
	case !isSleep(block):
		return "A local-exec may do more than wait, so it must be removed by hand."
	case block.File.IsJSON:
		return "It is in a JSON file."
	case block.File.IsOverride:
		return "It is in an override file."
	case !hclsyntax.ValidIdentifier(block.Labels[1]):
		return "Its name is not valid."
	}
	for _, name := range slices.Sorted(maps.Keys(block.Body.Attributes)) {
		if !slices.Contains(durations, name) &&
			!slices.Contains([]string{"count", "for_each", "triggers", "depends_on"}, name) {
			return "It sets " + name + ", which a gate cannot take over."
		}
	}
	for i, inner := range block.Body.Blocks {
		if inner.Type != "lifecycle" || i > 0 {
			return "It has a " + inner.Type + " block, which a gate cannot take over."
		}
	}
	if dependsOn := block.Attribute("depends_on"); dependsOn != nil {
		if _, ok := dependsOn.(*hclsyntax.TupleConsExpr); !ok {
			return "Its depends_on is not a list."
		}
	}
	return ""
}

// cannotMove says that the sleep must stay, whoever refers to it.
func (m *target) cannotMove(w *advice.Wait) bool {
	isOtherProvider := m.sources["time"] != "" && !isSource(m.sources["time"], "hashicorp/time")
	return mustStay(w) || isOtherProvider || strings.Contains(m.tests, w.Block.Address())
}

// mustStay is the part of cannotMove that shows in the wait itself.
func mustStay(w *advice.Wait) bool {
	losesWait := w.WaitsOnDestroy
	if w.Proposal.OnDestroy {
		losesWait = w.Block.Attribute("create_duration") != nil && (w.CreateSeconds == nil || *w.CreateSeconds > 0)
	}
	// A moved gate has to take its arguments from its first update, and it has no durations to ignore.
	ignores := slices.ContainsFunc(ignoredBy(w.Block.Block), func(name string) bool { return name != "triggers" })
	return w.Defers || losesWait || ignores
}

// checkUses chooses the form in which all that refers to the sleep keeps its value, or returns an obstacle.
func (c *change) checkUses() string {
	m := c.Block.File.Module
	uses := slices.Clone(m.Index().Uses(c.Block.Address()))
	for _, found := range module.ReferencesIn(c.Block.Body) {
		if found.Address == "self" {
			uses = append(uses, module.Use{Reference: found, User: m.Index().Node(c.Block.Address())})
		}
	}
	for _, u := range uses {
		file, steps, isInstance := u.User.File, u.Steps, true
		if c.instanceSteps() > 0 && u.Address != "self" {
			steps, isInstance = steps[min(1, len(steps)):], len(steps) > 0
		} else if len(steps) > 1 && steps[0] == "" {
			// A splat works on a single resource too.
			steps = steps[1:]
		}
		switch {
		case file.IsJSON || file.IsOverride:
			return filepath.Base(file.Path) + " refers to it, and JSON and override files are not rewritten."
		case len(steps) > 0 && slices.Contains(durations, steps[0]):
			return "The code at " + position(file, u.Name) + " reads its " + steps[0] + ", which a gate does not have."
		case !u.IsPlain() || u.User.Type == "import" || u.User.Type == "removed":
			c.keepsSleep = true
		case u.User.Type == "moved":
			// A move to the sleep chains with ours. One between its instances would start where ours does.
			c.keepsSleep = c.keepsSleep || u.Argument == "from"
		case u.Argument == "depends_on":
		case len(steps) == 0 && u.Argument == "replace_triggered_by" && isInstance:
			// It is pointed at the gate's id.
		case len(steps) == 0 || steps[0] != "id" && steps[0] != "triggers":
			// A gate as a whole is a different value.
			c.keepsSleep = true
		case steps[0] == "triggers" && len(steps) == 1:
			c.fixedTriggers = true
		}
	}
	// A gate needs some triggers.
	c.keepsSleep = c.keepsSleep || c.fixedTriggers && !hasTriggers(c.Block)
	c.fixedTriggers = c.fixedTriggers && !c.keepsSleep
	return ""
}

func position(file *module.File, at hcl.Range) string {
	return fmt.Sprintf("%s:%d", filepath.Base(file.Path), at.Start.Line)
}
