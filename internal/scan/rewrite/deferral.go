package rewrite

import (
	"slices"
	"strings"

	"terraform-provider-readiness/internal/scan/module"
)

// A kept sleep shields only the data sources that name it. For a module's depends_on, and for a data source's on
// a local, a variable or a module, Terraform looks for pending changes all the way up, and a new gate is one in
// either form.
type deferralSearch struct {
	seen  map[place]bool
	found *module.Block
}

// place is something that would depend on the gate. For a module call, output says which of its outputs do.
type place struct {
	module          *module.Module
	address, output string
}

const noOutput, everyOutput = "", "*"

// deferredBy finds a data source, or a module that may have one, that any gate in the sleep's place would defer.
func deferredBy(sleep *module.Block) *module.Block {
	search := deferralSearch{seen: map[place]bool{}}
	search.visit(place{sleep.File.Module, sleep.Address(), everyOutput})
	search.leave(sleep.File.Module, noOutput)
	return search.found
}

func (s *deferralSearch) leave(mod *module.Module, output string) {
	for _, call := range mod.Calls {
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
	for _, u := range at.module.Index().Uses(at.address) {
		isDependsOn := u.Argument == "depends_on"
		looksUp := u.User.Type == "module" || kind == "local" || kind == "var" || kind == "module"
		if s.found == nil && isDependsOn && looksUp && mayRead(u.User.Block, map[*module.Module]bool{}) {
			s.found = u.User.Block
		}
		if kind == "module" && !isDependsOn && s.readsAnotherOutput(at, u) {
			continue
		}
		output := everyOutput
		if call, isCall := strings.CutPrefix(u.User.Address, "module."); isCall {
			if child := at.module.Children[call]; child != nil && child.Index().Node("var."+u.Argument) != nil {
				s.visit(place{child, "var." + u.Argument, everyOutput})
				output = noOutput
			}
		}
		s.visit(place{at.module, u.User.Address, output})
	}
}

func (s *deferralSearch) readsAnotherOutput(call place, u module.Use) bool {
	child := call.module.Children[strings.TrimPrefix(call.address, "module.")]
	if child == nil || call.output == everyOutput || call.output != noOutput && slices.Contains(u.Steps, call.output) {
		return false
	}
	return slices.ContainsFunc(u.Steps, func(step string) bool { return child.Index().Node("output."+step) != nil })
}

// mayRead says that a block is a data source, or a module that is not known to have none.
func mayRead(block *module.Block, seen map[*module.Module]bool) bool {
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
	return slices.ContainsFunc(child.Blocks, func(inner *module.Block) bool { return mayRead(inner, seen) })
}
