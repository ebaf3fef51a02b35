package scan

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// maxSteps bounds one walk, so that the time of a scan grows with its waits and not with their square.
const maxSteps = 1500

// neighbor is a resource before or after a wait.
type neighbor struct {
	*node
	// kind is the node's, or what a registry module is known to hold.
	kind string
	// isVague says that the wait names only a whole module, of which this is one resource among many.
	isVague bool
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

func kindMatches(kind, patterns string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if matched, _ := path.Match(pattern, kind); matched { // The patterns are our own.
			return true
		}
	}
	return false
}

func (all neighbors) has(patterns string) bool { return len(all.matching(patterns)) > 0 }

// only is also true of an empty list.
func (all neighbors) only(patterns string) bool { return len(all.matching(patterns)) == len(all) }

func (all neighbors) exact() neighbors {
	return slices.DeleteFunc(slices.Clone(all), func(n neighbor) bool { return n.isVague })
}

// walk collects the neighbors on one side of a wait.
type walk struct {
	graph graph
	seen  map[visit]bool
	found neighbors
	// sawDeferrable says that a data source or a module was reached with no resource between.
	sawDeferrable bool
}

type visit struct {
	node      *node
	attribute string
	isVague   bool
}

func (g graph) walkFrom(start *node) *walk {
	return &walk{graph: g, seen: map[visit]bool{{node: start}: true}}
}

func (w *walk) enter(v visit) bool {
	if v.node == nil || w.seen[v] || len(w.seen) > maxSteps {
		return false
	}
	w.seen[v] = true
	return true
}

// up follows references to the resources behind them, through locals, variables, outputs and conduits.
func (w *walk) up(module *Module, targets []reference) {
	for _, target := range targets {
		n := w.graph.of(module).nodes[target.address]
		if n != nil && n.Type != "module" {
			target.attribute = ""
		}
		if !w.enter(visit{node: n, attribute: target.attribute}) {
			continue
		}
		switch {
		case n.value != nil, n.isConduit():
			w.up(module, n.references())
		case n.Type == "variable":
			for _, call := range module.Calls {
				w.up(call.File.Module, references(call.Attribute(n.Labels[0])))
			}
		case n.Type == "module":
			if child := module.Children[n.Labels[0]]; child != nil && w.graph.of(child).nodes["output."+target.attribute] != nil {
				w.up(child, w.graph.of(child).nodes["output."+target.attribute].references())
			} else {
				w.addModule(n)
			}
		case n.Type == "data":
			w.found = append(w.found, neighbor{node: n, kind: "data." + n.Labels[0]})
		default:
			w.found = append(w.found, neighbor{node: n, kind: n.kind})
		}
	}
}

// down finds the users of an address, through locals, outputs, modules and conduits.
func (w *walk) down(module *Module, address string, isDirect bool) {
	for _, use := range w.graph.of(module).uses[address] {
		if len(w.seen) > maxSteps {
			return
		}
		w.visitUser(use.user, address, isDirect)
	}
}

func (w *walk) visitUser(n *node, address string, isDirect bool) {
	module := n.module()
	w.sawDeferrable = w.sawDeferrable || isDirect && (n.Type == "data" || n.Type == "module")
	if n.Type == "module" {
		w.intoModule(n, address)
		return
	}
	if !w.enter(visit{node: n}) {
		return
	}
	switch {
	case n.value != nil, n.isConduit():
		w.down(module, n.address, isDirect && n.value != nil)
	case n.Type == "output":
		w.outOfModule(module, n.Labels[0], isDirect)
	case n.Type == "resource":
		w.found = append(w.found, neighbor{node: n, kind: n.kind})
	default:
		w.found = append(w.found, neighbor{node: n, kind: n.Type + "." + n.Labels[0]})
	}
}

// outOfModule follows an output to its readers. An empty name stands for the module as a whole.
func (w *walk) outOfModule(module *Module, output string, isDirect bool) {
	for _, call := range module.Calls {
		for _, use := range w.graph.of(call.File.Module).uses[call.Address()] {
			if (use.attribute == output || use.attribute == "") && len(w.seen) <= maxSteps {
				w.visitUser(use.user, call.Address(), isDirect)
			}
		}
	}
}

// intoModule follows an argument to the users of its variable. With depends_on, the whole module waits.
func (w *walk) intoModule(call *node, address string) {
	if !w.enter(visit{node: call, attribute: address}) {
		return
	}
	child := call.module().Children[call.Labels[0]]
	for _, name := range slices.Sorted(maps.Keys(call.Body.Attributes)) {
		switch {
		case !slices.ContainsFunc(references(call.Attribute(name)), func(r reference) bool { return r.address == address }):
		case child != nil && w.graph.of(child).nodes["var."+name] != nil:
			w.down(child, "var."+name, false)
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
	{source: "terraform-aws-modules/iam", kind: "aws_iam_role"},
	{kind: "module"},
}

func (w *walk) addModule(call *node) {
	if !w.enter(visit{node: call, isVague: true}) {
		return
	}
	child := call.module().Children[call.Labels[0]]
	if child == nil {
		source := strings.ToLower(call.Text(call.Attribute("source")))
		for _, known := range registryModules {
			if strings.Contains(source, known.source) && (known.argument == "" || call.Attribute(known.argument) != nil) {
				w.found = append(w.found, neighbor{call, known.kind, true})
			}
		}
		return
	}
	index := w.graph.of(child)
	// A module that holds one kind of thing is as exact as naming that thing.
	isVague := len(index.calls) > 0 || slices.ContainsFunc(index.resources[:min(len(index.resources), maxSteps)], func(n *node) bool {
		return n.kind != index.resources[0].kind
	})
	for _, resource := range index.resources {
		if len(w.seen) > maxSteps {
			return
		}
		if w.enter(visit{node: resource, isVague: isVague}) && !resource.isConduit() {
			w.found = append(w.found, neighbor{resource, resource.kind, isVague})
		}
	}
	for _, inner := range index.calls {
		w.addModule(inner)
	}
}
