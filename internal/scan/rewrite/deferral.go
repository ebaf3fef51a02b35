package rewrite

import (
	"slices"

	"terraform-provider-readiness/internal/scan/module"
)

// isDeferred says that a pending change anywhere above the used object, of the given kind, defers the user's reads.
//
// A kept sleep shields only the data sources that name it. Terraform looks for pending changes all the way up from
// a module's depends_on, from a data source's on a local, a variable or a module, and from any reference of a data
// source that has conditions. A new gate is such a change in either form.
func isDeferred(kind string, u module.Use) bool {
	looksUp := u.Argument == "depends_on" &&
		(u.User.Type == "module" || kind == "local" || kind == "var" || kind == "module")
	if lifecycle := nested(u.User.Body, "lifecycle"); u.User.Type == "data" && lifecycle != nil {
		looksUp = looksUp || len(lifecycle.Body.Blocks) > 0
	}
	return looksUp
}

// deferred finds a reader whose deferral could change a plan. It is nil if there is none.
func (r *reach) deferred() *module.Block {
	search := valueSearch{}
	for _, reader := range r.readers {
		if search.readsForUse(reader) {
			return reader
		}
	}
	return nil
}

// valueSearch holds what has been searched in vain for a use of a data source's value.
type valueSearch map[object]bool

// readsForUse says that a block is a data source whose value matters, or a module that is not known to have none.
func (s valueSearch) readsForUse(block *module.Block) bool {
	if block.Type != "module" {
		return block.Type == "data" && s.matters(object{block.File.Module, block.Address()})
	}
	child := childOf(block)
	if child == nil || child.Incomplete {
		return true
	}
	if s[object{module: child}] {
		return false
	}
	s[object{module: child}] = true
	return slices.ContainsFunc(child.Blocks, s.readsForUse)
}

// matters says that an unknown value could reach a resource, a provider, a repetition or another module.
func (s valueSearch) matters(at object) bool {
	if s[at] {
		return false
	}
	s[at] = true
	return at.module.Incomplete || slices.ContainsFunc(at.module.Index().Uses(at.address), func(u module.Use) bool {
		switch {
		case u.Argument == "depends_on":
			return false
		case u.User.Type == "locals", u.User.Type == "data" && u.Argument != "count" && u.Argument != "for_each":
			return s.matters(object{at.module, u.User.Address})
		}
		return true
	})
}
