package write

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/internal/scan/module"
)

// configuration is a provider configuration by its name in a module, such as aws or aws.east.
type configuration struct {
	module *module.Module
	name   string
}

// blocks lists those that set something for the configuration, with overrides last.
func (c configuration) blocks() []*module.Block {
	local, alias, _ := strings.Cut(c.name, ".")
	var blocks, overrides []*module.Block
	for _, n := range c.module.Index().Declarations("provider." + local) {
		if own, _ := module.Constant(n.Attribute("alias")); own != alias {
			continue
		}
		if n.File.IsOverride {
			overrides = append(overrides, n.Block)
		} else {
			blocks = append(blocks, n.Block)
		}
	}
	blocks = append(blocks, overrides...)
	// In a called module, a block that sets nothing stands for the caller's.
	isProxy := len(c.module.Calls) > 0 && !slices.ContainsFunc(blocks, func(b *module.Block) bool {
		return len(b.Body.Blocks) > 0 || slices.ContainsFunc(settingsOf([]*module.Block{b}), func(s setting) bool {
			return s.name != "alias" && s.name != "version"
		})
	})
	if isProxy {
		return nil
	}
	return blocks
}

// isInherited says that the module's callers give the configuration.
func (c configuration) isInherited() bool { return len(c.module.Calls) > 0 && len(c.blocks()) == 0 }

// providerType is the last part of the source behind a configuration's local name.
func (known targets) providerType(c configuration) string {
	local, _, _ := strings.Cut(c.name, ".")
	if source := known.of(c.module).sources[local]; source != "" {
		return path.Base(source)
	}
	return local
}

// defaultOf is a module's default configuration of a provider, which is inherited by source and not by name.
func (known targets) defaultOf(mod *module.Module, providerType string) configuration {
	name := providerType
	for local, source := range known.of(mod).sources {
		if path.Base(source) == providerType && (name == providerType || local < name) {
			name = local
		}
	}
	return configuration{mod, name}
}

// passedProviders is a call's providers map, from the child's names to the caller's.
func passedProviders(call *module.Block) (names []string, to map[string]string) {
	to = map[string]string{}
	if passed, isMap := call.Attribute("providers").(*hclsyntax.ObjectConsExpr); isMap {
		for _, item := range passed.Items {
			name := strings.Trim(call.Text(item.KeyExpr), `"`)
			names, to[name] = append(names, name), call.PassedProvider(name)
		}
	}
	return names, to
}

// inCaller is what a call gives its module for the configuration.
func (known targets) inCaller(c configuration, call *module.Block) configuration {
	if _, to := passedProviders(call); to[c.name] != "" {
		return configuration{call.File.Module, to[c.name]}
	}
	return known.defaultOf(call.File.Module, known.providerType(c))
}

// origins follows a configuration up through every caller, to where it is declared or the callers end.
// It also gives the calls on the way.
func (known targets) origins(start configuration) (found []configuration, calls []*module.Block) {
	seen := map[configuration]bool{start: true}
	for queue := []configuration{start}; len(queue) > 0; queue = queue[1:] {
		if !queue[0].isInherited() {
			found = append(found, queue[0])
			continue
		}
		for _, call := range queue[0].module.Calls {
			calls = append(calls, call)
			if outer := known.inCaller(queue[0], call); !seen[outer] {
				seen[outer], queue = true, append(queue, outer)
			}
		}
	}
	return found, calls
}

// providerUse is a resource's type, and its configuration. The type is empty for a module that cannot be read.
type providerUse struct {
	resourceType string
	configuration
}

// usesOf lists the configurations that a resource or a call uses, under the names of the block's own module if it can.
func (known targets) usesOf(block *module.Block, seen map[*module.Module]bool) (uses []providerUse) {
	mod := block.File.Module
	switch block.Type {
	case "resource", "data":
		if block.Type == "data" && strings.HasPrefix(block.Labels[0], "databricks_aws_") {
			return nil // These only build policy documents, so they work with a configuration that cannot sign in.
		}
		return []providerUse{{block.Labels[0], configuration{mod, block.ProviderName()}}}
	case "module":
		child := mod.Children[block.Labels[0]]
		if child == nil || seen[child] {
			names, to := passedProviders(block)
			for _, name := range names {
				uses = append(uses, providerUse{"", configuration{mod, to[name]}})
			}
			return uses
		}
		seen[child] = true
		for _, inner := range child.Blocks {
			for _, use := range known.usesOf(inner, seen) {
				if use.module == child && use.isInherited() {
					uses = append(uses, providerUse{use.resourceType, known.inCaller(use.configuration, block)})
				}
			}
		}
	}
	return uses
}

// usesAround lists the uses behind a sleep and then those before it, each with the nearest first.
func (known targets) usesAround(sleep *module.Block) (uses []providerUse) {
	index := sleep.File.Module.Index()
	behind := func(n *module.Node) (next []*module.Node) {
		for _, u := range index.Uses(n.Address) {
			next = append(next, u.User)
		}
		return next
	}
	before := func(n *module.Node) (next []*module.Node) {
		for _, found := range n.References() {
			next = append(next, index.Declarations(found.Address)...)
		}
		return next
	}
	for _, neighbors := range []func(*module.Node) []*module.Node{behind, before} {
		seen, children := map[*module.Node]bool{}, map[*module.Module]bool{}
		for queue := slices.Clone(index.Declarations(sleep.Address())); len(queue) > 0; queue = queue[1:] {
			n := queue[0]
			if seen[n] {
				continue
			}
			seen[n], queue = true, append(queue, neighbors(n)...)
			uses = append(uses, known.usesOf(n.Block, children)...)
			if n.Type == "provider" { // Its host may come from the sleep.
				uses = append(uses, providerUse{"", configuration{n.Module(), nameOfProvider(n)}})
			}
		}
	}
	return uses
}

func nameOfProvider(n *module.Node) string {
	if alias, _ := module.Constant(n.Attribute("alias")); alias != "" {
		return n.Labels[0] + "." + alias
	}
	return n.Labels[0]
}
