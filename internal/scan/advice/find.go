package advice

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/internal/scan/module"
)

// FindWaits finds and classifies the waits in the scanned files, in order of file and line.
func FindWaits(modules []*module.Module) []*Wait {
	waits := []*Wait{}
	for _, m := range modules {
		for _, block := range m.Blocks {
			if !block.File.Scanned || block.Type != "resource" {
				continue
			}
			if found := waitIn(block); found != nil {
				found.Ignored = block.Ignored
				found.classify()
				waits = append(waits, found.Wait)
			}
		}
	}
	slices.SortStableFunc(waits, func(a, b *Wait) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	return waits
}

// MayWait is false for a block that is sure to hold no wait.
func MayWait(block *module.Block) bool {
	isProvisioner := func(inner *hclsyntax.Block) bool { return inner.Type == "provisioner" }
	return block.Type == "resource" &&
		(block.Labels[0] == "time_sleep" || slices.ContainsFunc(block.Body.Blocks, isProvisioner))
}

// evidence is what the rules know of a wait.
type evidence struct {
	*Wait
	module *module.Module
	// before is what it depends on, and after what depends on it.
	before, after neighbors
	// isCut says that there are more of them than a walk takes in.
	isCut         bool
	waitsOnCreate bool
	// script is nil for a time_sleep.
	script *script
}

func waitIn(block *module.Block) *evidence {
	e := &evidence{
		Wait:   &Wait{File: block.File.Path, Line: block.Line, Address: block.Address(), Block: block},
		module: block.File.Module,
	}
	if block.Labels[0] == "time_sleep" {
		e.CreateSeconds, e.waitsOnCreate = e.duration("create_duration")
		e.DestroySeconds, e.WaitsOnDestroy = e.duration("destroy_duration")
	} else if !e.readProvisioners() {
		return nil
	}
	e.findNeighbors()
	return e
}

// duration says that the sleep waits unless it is known not to.
func (e *evidence) duration(name string) (seconds *float64, waits bool) {
	expression := e.Block.Attribute(name)
	text, known := e.module.Evaluate(expression)
	parsed, err := time.ParseDuration(text)
	if !known || err != nil {
		return nil, sets(e.Block, name)
	}
	// A default of zero is there to be raised.
	isSetting := len(module.References(expression)) > 0
	return new(parsed.Seconds()), parsed > 0 || isSetting
}

func (e *evidence) findNeighbors() {
	self := e.module.Index().Node(e.Address)
	up := walkFrom(self)
	if !kindMatches(kindOf(self), "time_sleep "+scriptRunners) {
		up.found = neighbors{{Node: self, kind: kindOf(self)}} // A provisioner waits for its own resource.
	} else {
		var causes []module.Reference
		for _, name := range []string{"depends_on", "triggers", "triggers_replace", "input"} {
			causes = append(causes, module.References(e.Block.Attribute(name))...)
		}
		for _, nested := range e.Block.Body.Blocks {
			causes = append(causes, module.Plain(module.ReferencesIn(nested.Body))...)
		}
		if up.up(e.module, causes); len(up.found) == 0 {
			up.up(e.module, module.References(e.Block.Attribute("for_each")))
		}
		for _, call := range e.module.Calls {
			if len(up.found) == 0 {
				up.up(call.File.Module, module.References(call.Attribute("depends_on")))
			}
		}
	}
	e.before = up.found.without("data.* random_* time_static time_rotating time_offset azurerm_resource_group")

	down := walkFrom(self)
	down.down(e.module, e.Address)
	if e.after = down.found; len(e.after) == 0 {
		// It still holds back whatever waits for its whole module.
		down.outOfModule(e.module, "")
		for _, n := range down.found {
			n.viaWholeModule = true
			e.after = append(e.after, n)
		}
	}
	e.isCut = max(len(up.seen), len(down.seen)) > maxSteps
}

// behind lists what follows the wait closely enough to lean on it: three resources deep, and not past another sleep.
func (e *evidence) behind() *walk {
	w := walkFrom(e.module.Index().Node(e.Address))
	w.down(e.module, e.Address)
	for start, depth := 0, 1; depth < 3; depth++ {
		level := w.found[start:]
		start = len(w.found)
		for _, n := range level.without("time_sleep provider.*") {
			w.down(n.Module(), n.Address)
		}
	}
	return w
}

// sourcesOf lists what a block's arguments come from.
func sourcesOf(n *module.Node, arguments ...string) neighbors {
	w := walkFrom(n)
	for _, name := range arguments {
		w.up(n.Module(), module.References(n.Attribute(name)))
	}
	return w.found
}

// nameMatches says whether the wait's own name, or a key of its triggers, matches.
func (e *evidence) nameMatches(pattern *regexp.Regexp) bool {
	if object, isObject := e.Block.Attribute("triggers").(*hclsyntax.ObjectConsExpr); isObject {
		for _, item := range object.Items {
			if key, _ := module.Constant(item.KeyExpr); pattern.MatchString(key) {
				return true
			}
		}
	}
	return pattern.MatchString(e.Block.Labels[1])
}
