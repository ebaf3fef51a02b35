package rewrite

import (
	"slices"
	"strings"

	"terraform-provider-readiness/internal/scan"
)

// A kept sleep shields only the data sources that name it. For a module's depends_on, and for a data source's on a local,
// a variable or a module, Terraform looks for pending changes all the way up, and a new gate is one in either form.
type deferralSearch struct {
	all   indexes
	seen  map[place]bool
	found *scan.Block
}

// place is something that would depend on the gate. For a module call, output says which of its outputs do.
type place struct {
	module          *scan.Module
	address, output string
}

const noOutput, everyOutput = "", "*"

// deferredBy finds a data source, or a module that may have one, that any gate in the sleep's place would defer.
func (all indexes) deferredBy(sleep *scan.Block) *scan.Block {
	search := deferralSearch{all: all, seen: map[place]bool{}}
	search.visit(place{sleep.File.Module, sleep.Address(), everyOutput})
	search.leave(sleep.File.Module, noOutput)
	return search.found
}

func (s *deferralSearch) leave(module *scan.Module, output string) {
	for _, call := range module.Calls {
		s.visit(place{call.File.Module, call.Address(), output})
	}
}

func (s *deferralSearch) visit(at place) {
	if s.seen[at] || s.found != nil {
		return
	}
	s.seen[at] = true
	kind, name, _ := strings.Cut(at.address, ".")
	switch kind {
	case "output":
		s.leave(at.module, name)
	case "module":
		s.leave(at.module, noOutput)
	case "provider":
		for _, block := range at.module.Blocks {
			if block.Type == "resource" && strings.HasPrefix(block.Address(), name+"_") {
				s.visit(place{at.module, block.Address(), everyOutput})
			}
		}
	}
	for _, u := range s.all.of(at.module).uses[at.address] {
		isDependsOn := u.argument == "depends_on"
		looksUp := u.block.Type == "module" || kind == "local" || kind == "var" || kind == "module"
		if s.found == nil && isDependsOn && looksUp && mayRead(u.block, map[*scan.Module]bool{}) {
			s.found = u.block
		}
		if kind == "module" && !isDependsOn && s.readsAnotherOutput(at, u) {
			continue
		}
		output := everyOutput
		if call, isCall := strings.CutPrefix(u.user, "module."); isCall {
			if child := at.module.Children[call]; child != nil && s.all.of(child).taken["var."+u.argument] {
				s.visit(place{child, "var." + u.argument, everyOutput})
				output = noOutput
			}
		}
		s.visit(place{at.module, u.user, output})
	}
}

func (s *deferralSearch) readsAnotherOutput(call place, u use) bool {
	child := call.module.Children[strings.TrimPrefix(call.address, "module.")]
	if child == nil || call.output == everyOutput || call.output != noOutput && slices.Contains(u.steps, call.output) {
		return false
	}
	return slices.ContainsFunc(u.steps, func(step string) bool { return s.all.of(child).taken["output."+step] })
}

// mayRead says that a block is a data source, or a module that is not known to have none.
func mayRead(block *scan.Block, seen map[*scan.Module]bool) bool {
	if block.Type != "module" || len(block.Labels) != 1 {
		return block.Type == "data"
	}
	child := block.File.Module.Children[block.Labels[0]]
	if child == nil || child.Incomplete {
		return true
	}
	if seen[child] {
		return false
	}
	seen[child] = true
	return slices.ContainsFunc(child.Blocks, func(inner *scan.Block) bool { return mayRead(inner, seen) })
}
