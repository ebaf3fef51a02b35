package advice

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/scan/module"
)

// maxSteps bounds one walk, so that the time of a scan grows with its waits and not with their square.
const maxSteps = 500

// neighbor is a resource before or after a wait.
type neighbor struct {
	*module.Node
	// kind is the node's, or what a registry module is known to hold.
	kind string
	// viaWholeModule says that the wait names only a whole module, of which this is one resource among many.
	viaWholeModule bool
}

type neighbors []neighbor

// matching keeps those whose kind is one of the space-separated patterns, in which * stands for anything.
func (all neighbors) matching(patterns string) (kept neighbors) {
	for _, n := range all {
		if kindMatches(n.kind, patterns) {
			kept = append(kept, n)
		}
	}
	return kept
}

func (all neighbors) has(patterns string) bool { return len(all.matching(patterns)) > 0 }

// only is also true of an empty list.
func (all neighbors) only(patterns string) bool { return len(all.matching(patterns)) == len(all) }

func (all neighbors) without(patterns string) neighbors {
	return slices.DeleteFunc(slices.Clone(all), func(n neighbor) bool { return kindMatches(n.kind, patterns) })
}

func (all neighbors) exact() neighbors {
	return slices.DeleteFunc(slices.Clone(all), func(n neighbor) bool { return n.viaWholeModule })
}

// walk collects the neighbors on one side of a wait.
type walk struct {
	seen  map[visit]bool
	found neighbors
	// escapes says that it reached an output whose readers are not in sight.
	escapes bool
}

type visit struct {
	node           *module.Node
	attribute      string
	viaWholeModule bool
}

func walkFrom(start *module.Node) *walk {
	return &walk{seen: map[visit]bool{{node: start}: true}}
}

func (w *walk) enter(v visit) bool {
	if v.node == nil || w.seen[v] || len(w.seen) > maxSteps {
		return false
	}
	w.seen[v] = true
	return true
}

// up follows references to the resources behind them, through locals, variables, outputs and pass-through resources.
func (w *walk) up(m *module.Module, targets []module.Reference) {
	for _, target := range targets {
		n := m.Index().Node(target.Address)
		if n != nil && n.Type != "module" {
			target.Attribute = ""
		}
		if !w.enter(visit{node: n, attribute: target.Attribute}) {
			continue
		}
		switch {
		case n.Value != nil, isPassThrough(n):
			w.up(m, n.References())
		case n.Type == "variable":
			for _, call := range m.Calls {
				w.up(call.File.Module, module.References(call.Attribute(n.Labels[0])))
			}
		case n.Type == "module":
			if child := m.Children[n.Labels[0]]; child != nil && child.Index().Node("output."+target.Attribute) != nil {
				w.up(child, child.Index().Node("output."+target.Attribute).References())
			} else {
				w.addModule(n)
			}
		case n.Type == "data":
			w.found = append(w.found, neighbor{Node: n, kind: "data." + n.Labels[0]})
		default:
			w.found = append(w.found, neighbor{Node: n, kind: kindOf(n)})
		}
	}
}

// down finds the users of an address, through locals, outputs, modules and pass-through resources.
func (w *walk) down(m *module.Module, address string) {
	for use := range Dependents(m, address) {
		if len(w.seen) > maxSteps {
			return
		}
		w.visitUser(use.User, address)
	}
}

func (w *walk) visitUser(n *module.Node, address string) {
	m := n.Module()
	if n.Type == "module" {
		w.intoModule(n, address)
		return
	}
	if !w.enter(visit{node: n}) {
		return
	}
	switch {
	case n.Value != nil, isPassThrough(n):
		w.down(m, n.Address)
	case n.Type == "output":
		w.outOfModule(m, n.Labels[0])
	case n.Type == "resource":
		w.found = append(w.found, neighbor{Node: n, kind: kindOf(n)})
	default:
		w.found = append(w.found, neighbor{Node: n, kind: n.Type + "." + n.Labels[0]})
	}
}

// outOfModule follows an output to its readers. An empty name stands for the module as a whole.
func (w *walk) outOfModule(m *module.Module, output string) {
	w.escapes = w.escapes || len(m.Calls) == 0 && len(m.Index().Providers) == 0
	for _, call := range m.Calls {
		for use := range Dependents(call.File.Module, call.Address()) {
			if (use.Attribute == output || use.Attribute == "") && len(w.seen) <= maxSteps {
				w.visitUser(use.User, call.Address())
			}
		}
	}
}

// intoModule follows an argument to the users of its variable. With depends_on, the whole module waits.
func (w *walk) intoModule(call *module.Node, address string) {
	if !w.enter(visit{node: call, attribute: address}) {
		return
	}
	child := call.Module().Children[call.Labels[0]]
	isAddress := func(r module.Reference) bool { return r.Address == address }
	for _, name := range slices.Sorted(maps.Keys(call.Body.Attributes)) {
		switch {
		case !slices.ContainsFunc(module.References(call.Attribute(name)), isAddress):
		case child != nil && child.Index().Node("var."+name) != nil:
			w.down(child, "var."+name)
		default:
			w.addModule(call)
		}
	}
}

// registryModules says what a module that cannot be read holds, by its source or by an argument that it is given.
var registryModules = []struct{ source, argument, kind string }{
	{argument: "role_assignments", kind: "azurerm_role_assignment"},
	{argument: "private_endpoints", kind: "azurerm_private_endpoint"},
	{argument: "subnets", source: "avm-res-network-virtualnetwork", kind: "azurerm_subnet"},
	{argument: "secrets", source: "keyvault-vault", kind: "azurerm_key_vault_secret"},
	{argument: "keys", source: "keyvault-vault", kind: "azurerm_key_vault_key"},
	{source: "keyvault-vault", kind: "azurerm_key_vault"},
	{source: "roleassignment", kind: "azurerm_role_assignment"},
	{source: "databricks-workspace", kind: "azurerm_databricks_workspace"},
	{source: "databricks_workspace", kind: "azurerm_databricks_workspace"},
	{source: "databricksworkspace", kind: "azurerm_databricks_workspace"},
	{source: "terraform-aws-modules/iam", kind: "aws_iam_role"},
	{kind: "module"},
}

func (w *walk) addModule(call *module.Node) {
	if !w.enter(visit{node: call, viaWholeModule: true}) {
		return
	}
	child := call.Module().Children[call.Labels[0]]
	if child == nil {
		source := strings.ToLower(call.Text(call.Attribute("source")))
		for _, known := range registryModules {
			if strings.Contains(source, known.source) &&
				(known.argument == "" || call.Attribute(known.argument) != nil) {
				w.found = append(w.found, neighbor{call, known.kind, true})
			}
		}
		return
	}
	index := child.Index()
	// A module that holds one kind of thing is as exact as naming that thing.
	viaWholeModule := len(index.ModuleCalls) > 0 ||
		slices.ContainsFunc(index.Resources[:min(len(index.Resources), maxSteps)], func(n *module.Node) bool {
			return kindOf(n) != kindOf(index.Resources[0])
		})
	for _, resource := range index.Resources {
		if len(w.seen) > maxSteps {
			return
		}
		if w.enter(visit{node: resource, viaWholeModule: viaWholeModule}) && !isPassThrough(resource) &&
			kindOf(resource) != "time_sleep" {
			w.found = append(w.found, neighbor{resource, kindOf(resource), viaWholeModule})
		}
	}
	for _, inner := range index.ModuleCalls {
		w.addModule(inner)
	}
}

// dependentTypes leaves out blocks that name an address and do not wait for it, such as moved and variable.
var dependentTypes = []string{"resource", "data", "ephemeral", "module", "output", "provider", "locals"}

// Dependents yields the uses of an address that make their user wait for it.
func Dependents(m *module.Module, address string) iter.Seq[module.Use] {
	return func(yield func(module.Use) bool) {
		for _, use := range m.Index().Uses(address) {
			if use.IsPlain() && slices.Contains(dependentTypes, use.User.Type) && !yield(use) {
				return
			}
		}
	}
}
