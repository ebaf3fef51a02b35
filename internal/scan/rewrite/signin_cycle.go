package rewrite

import (
	"slices"
	"strings"

	"terraform-provider-readiness/internal/scan/module"
)

// upstream collects all that some settings depend on, across modules and through providers.
// It does not tell the calls of one module apart, so it can find too much.
type upstream struct {
	known   targets
	blocks  map[*module.Block]bool
	nodes   map[*module.Node]bool
	entered map[*module.Module]bool
	whole   map[*module.Module]bool
	configs map[configuration]bool
}

func (known targets) upstreamOf(settings []setting) map[*module.Block]bool {
	u := upstream{known, map[*module.Block]bool{}, map[*module.Node]bool{}, map[*module.Module]bool{},
		map[*module.Module]bool{}, map[configuration]bool{}}
	u.followSettings(settings)
	return u.blocks
}

func (u upstream) followSettings(settings []setting) {
	for _, s := range settings {
		u.follow(s.block.File.Module, module.References(s.value))
	}
}

func (u upstream) follow(mod *module.Module, references []module.Reference) {
	for _, found := range references {
		name, isCall := strings.CutPrefix(found.Address, "module.")
		if child := mod.Children[name]; isCall && child != nil {
			u.followOutput(child, found)
			continue
		}
		for _, n := range mod.Index().Declarations(found.Address) {
			u.visit(n)
		}
	}
}

func (u upstream) followOutput(child *module.Module, found module.Reference) {
	i := slices.IndexFunc(found.Steps, func(step string) bool { return child.Index().Node("output."+step) != nil })
	if i >= 0 && found.Argument != "depends_on" {
		u.visit(child.Index().Node("output." + found.Steps[i]))
	} else if !u.whole[child] {
		u.whole[child] = true
		for _, block := range child.Blocks {
			u.follow(child, []module.Reference{{Address: block.Address()}})
		}
	}
}

func (u upstream) visit(n *module.Node) {
	if u.nodes[n] {
		return
	}
	u.nodes[n], u.blocks[n.Block] = true, true
	mod := n.Module()
	u.enter(mod)
	if n.Type == "variable" {
		for _, call := range mod.Calls {
			u.follow(call.File.Module, module.References(call.Attribute(n.Labels[0])))
		}
		return
	}
	u.follow(mod, n.References())
	var uses []providerUse
	switch {
	case strings.HasPrefix(n.Address, "time_sleep."):
		// It may get a gate too, which would read the sign-in of one of its neighbors.
		for _, use := range u.known.usesAround(n.Block) {
			origins, _ := u.known.origins(use.configuration)
			for _, origin := range origins {
				settings, _ := translate(services[u.known.providerType(origin)], origin.blocks())
				u.followSettings(settings)
			}
		}
	case n.Type == "module":
		// A module that cannot be read may use any default configuration.
		for providerType := range services {
			uses = append(uses, providerUse{"", u.known.defaultOf(mod, providerType)})
		}
	}
	for _, use := range append(uses, u.known.usesOf(n.Block, map[*module.Module]bool{})...) {
		if !u.configs[use.configuration] {
			u.configs[use.configuration] = true
			origins, _ := u.known.origins(use.configuration)
			for _, origin := range origins {
				u.followSettings(settingsOf(origin.blocks()))
			}
		}
	}
}

// enter follows what all of a module waits for.
func (u upstream) enter(mod *module.Module) {
	if u.entered[mod] {
		return
	}
	u.entered[mod] = true
	for _, call := range mod.Calls {
		u.enter(call.File.Module)
		u.follow(call.File.Module, slices.DeleteFunc(module.ReferencesIn(call.Body), func(r module.Reference) bool {
			return r.Argument != "depends_on" && r.Argument != "count" && r.Argument != "for_each"
		}))
	}
}
