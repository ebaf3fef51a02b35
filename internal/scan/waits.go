package scan

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// FindWaits finds and classifies the waits in the scanned files, in order of file and line.
func FindWaits(modules []*Module) []*Wait {
	g, waits := graph{}, []*Wait{}
	for _, module := range modules {
		for _, block := range module.Blocks {
			if !block.File.Scanned || block.Type != "resource" {
				continue
			}
			if found := g.waitIn(block); found != nil {
				found.classify()
				waits = append(waits, found.Wait)
			}
		}
	}
	slices.SortStableFunc(waits, func(a, b *Wait) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	return waits
}

// evidence is what the rules know of a wait.
type evidence struct {
	*Wait
	graph  graph
	module *Module
	// before is what it depends on, and after what depends on it.
	before, after neighbors
	// isAdrift says that the wait itself depends on no resource. Any in before are those that its module's caller waits for.
	isAdrift      bool
	waitsOnCreate bool
	// script is nil for a time_sleep.
	script *script
}

func (g graph) waitIn(block *Block) *evidence {
	e := &evidence{Wait: &Wait{File: block.File.Path, Line: block.Line, Address: block.Address(), Block: block}, graph: g, module: block.File.Module}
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
	text, known := e.graph.literal(e.module, expression)
	parsed, err := time.ParseDuration(text)
	if !known || err != nil {
		return nil, expression != nil && e.Block.Text(expression) != "null"
	}
	// A default of zero is there to be raised.
	isSetting := len(references(expression)) > 0
	return new(parsed.Seconds()), parsed > 0 || isSetting
}

func (e *evidence) findNeighbors() {
	self := e.graph.of(e.module).nodes[e.Address]
	up := e.graph.walkFrom(self)
	if !self.isConduit() && !kindMatches(self.kind, "null_resource terraform_data") {
		up.found = neighbors{{node: self, kind: self.kind}} // A provisioner waits for its own resource.
	} else {
		causes := []hclsyntax.Expression{e.Block.Attribute("depends_on"), e.Block.Attribute("triggers"), e.Block.Attribute("triggers_replace"), e.Block.Attribute("input")}
		for _, nested := range e.Block.Body.Blocks {
			causes = append(causes, expressionsIn(nested.Body)...)
		}
		if up.up(e.module, references(causes...)); len(up.found) == 0 {
			up.up(e.module, references(e.Block.Attribute("for_each")))
		}
		e.isAdrift = len(up.found) == 0
		for _, call := range e.module.Calls {
			if len(up.found) == 0 {
				up.up(call.File.Module, references(call.Attribute("depends_on")))
			}
		}
	}
	e.before = slices.DeleteFunc(up.found, func(n neighbor) bool { return kindMatches(n.kind, "data.* random_* time_* azurerm_resource_group") })

	down := e.graph.walkFrom(self)
	down.down(e.module, e.Address, true)
	e.after, e.Defers = down.found, down.sawDeferrable
	if len(e.after) == 0 {
		// It still holds back whatever waits for its whole module.
		down.outOfModule(e.module, "", false)
		for _, n := range down.found {
			n.isVague = true
			e.after = append(e.after, n)
		}
	}
}

// named says whether the wait's own name, or a key of its triggers, matches.
func (e *evidence) named(pattern *regexp.Regexp) bool {
	if object, isObject := e.Block.Attribute("triggers").(*hclsyntax.ObjectConsExpr); isObject {
		for _, item := range object.Items {
			if pattern.MatchString(e.Block.Text(item.KeyExpr)) {
				return true
			}
		}
	}
	return pattern.MatchString(e.Block.Labels[1])
}

func (e *evidence) classify() {
	for _, r := range rules {
		if !r.applies(e) {
			continue
		}
		e.Cause, e.Advice, e.Reason = r.cause, r.advice, r.reason
		if r.propose != nil {
			d := &draft{evidence: e, triggers: map[string]string{}}
			e.Gate = "readiness_" + r.propose(d)
			e.Proposal = d.proposal()
		}
		return
	}
}
