package write

import (
	"cmp"
	"strings"

	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/module"
)

// deferrals finds the data sources that a planned change would put off until apply, which can replace their users.
// Each answer is the address of such a reader, or empty. Each is worked out once, so the cost is linear.
type deferrals map[question]string

type question struct {
	module        *module.Module
	kind, address string
}

func (d deferrals) once(q question, answer func() string) string {
	if _, isKnown := d[q]; !isKnown {
		d[q] = "" // Modules can call each other in a ring.
		d[q] = answer()
	}
	return d[q]
}

// byNewResource is for a resource that nothing names, which only those who wait for its whole module see.
func (d deferrals) byNewResource(m *module.Module) string {
	return d.once(question{m, "resource", ""}, func() (reader string) {
		for _, call := range m.Calls {
			reader = cmp.Or(reader, d.byOutput(call, ""), d.byNewResource(call.File.Module))
		}
		return reader
	})
}

// byReplacing is for a new resource that takes over the users of an address.
func (d deferrals) byReplacing(m *module.Module, address string) string {
	for use := range advice.Dependents(m, address) {
		if use.User.Type == "data" {
			return use.User.Address
		}
	}
	return d.below(m, address)
}

func (d deferrals) below(m *module.Module, address string) string {
	return d.once(question{m, "below", address}, func() (reader string) {
		for use := range advice.Dependents(m, address) {
			reader = cmp.Or(reader, d.through(use))
		}
		return reader
	})
}

// byOutput takes an empty name for no output in particular. Any use of a repeated module waits for all of it.
func (d deferrals) byOutput(call *module.Block, output string) (reader string) {
	isRepeated := call.Attribute("count") != nil || call.Attribute("for_each") != nil
	for use := range advice.Dependents(call.File.Module, call.Address()) {
		if use.Attribute == output || use.Attribute == "" || use.Argument == "depends_on" || isRepeated {
			reader = cmp.Or(reader, d.through(use))
		}
	}
	return reader
}

// through follows one use. Terraform looks for planned changes all the way up from a module's depends_on, from a
// data source's on a local, a variable or a module, and from any reference of a data source that has conditions.
func (d deferrals) through(use module.Use) string {
	user, m := use.User, use.User.Module()
	switch user.Type {
	case "data":
		kind, _, _ := strings.Cut(use.Address, ".")
		if use.Argument == "depends_on" && (kind == "local" || kind == "var" || kind == "module") ||
			nested(user.Body, "lifecycle") != nil {
			return user.Address
		}
	case "output":
		return d.once(question{m, "output", user.Address}, func() (reader string) {
			for _, call := range m.Calls {
				reader = cmp.Or(reader, d.byOutput(call, user.Labels[0]))
			}
			return reader
		})
	case "module":
		child := m.Children[user.Labels[0]]
		if use.Argument == "depends_on" && (child == nil || d.inside(child) != "") {
			return user.Address
		}
		if child != nil && child.Index().Node("var."+use.Argument) != nil {
			return cmp.Or(d.below(child, "var."+use.Argument), d.below(m, user.Address))
		}
	}
	return d.below(m, user.Address)
}

// inside finds a data source in a module, or a module that may have one.
func (d deferrals) inside(m *module.Module) string {
	return d.once(question{m, "inside", ""}, func() string {
		if m.Incomplete {
			return m.Dir
		}
		for _, block := range m.Blocks {
			if block.Type == "data" {
				return block.Address()
			}
			if block.Type == "module" {
				if child := m.Children[block.Labels[0]]; child == nil || d.inside(child) != "" {
					return block.Address()
				}
			}
		}
		return ""
	})
}
