package module

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// maxCallsFollowed bounds one search, since each level of modules can multiply the chains of calls.
const maxCallsFollowed = 256

// ProviderUse is where one chain of calls leads for a provider configuration.
type ProviderUse struct {
	// Config is the provider block. It is nil if there is none in sight: the configuration is then empty,
	// generated, or given by a caller that was not loaded.
	Config *Node
	// Module has the block, or is where the search ended. Name is the configuration's there, as in aws or aws.east.
	Module *Module
	Name   string
	// Calls lead from the module that uses the configuration up to Module, the nearest first.
	Calls []*Block
}

// ProviderName is the configuration that a resource or data source uses, in its own module.
func (b *Block) ProviderName() string {
	if name := configurationName(b.Attribute("provider")); name != "" || len(b.Labels) == 0 {
		return name
	}
	name, _, _ := strings.Cut(b.Labels[0], "_")
	return name
}

// PassedProvider is the caller's name for a configuration of the called module. It is empty if none is passed.
func (b *Block) PassedProvider(name string) string {
	if passed, isMap := b.Attribute("providers").(*hclsyntax.ObjectConsExpr); isMap {
		for _, item := range passed.Items {
			if configurationName(item.KeyExpr) == name {
				return configurationName(item.ValueExpr)
			}
		}
	}
	if strings.Contains(name, ".") { // Only default configurations are inherited.
		return ""
	}
	return name
}

// Providers finds the configuration of that name by each chain of calls. There is always at least one result.
func (m *Module) Providers(name string) []ProviderUse {
	return m.providers(name, nil, new(maxCallsFollowed))
}

func (m *Module) providers(name string, calls []*Block, budget *int) (uses []ProviderUse) {
	here := ProviderUse{Config: m.providerBlock(name), Module: m, Name: name, Calls: calls}
	if here.Config != nil && !isProxy(here.Config) {
		return []ProviderUse{here}
	}
	for _, call := range m.Calls {
		if *budget--; *budget < 0 {
			return append(uses, here)
		}
		if outer := call.PassedProvider(name); outer != "" && !slices.Contains(calls, call) {
			uses = append(uses, call.File.Module.providers(outer, append(slices.Clip(calls), call), budget)...)
		}
	}
	if len(uses) == 0 {
		return []ProviderUse{here}
	}
	return uses
}

// providerBlock prefers the block that overrides, if any, are merged into.
func (m *Module) providerBlock(name string) (found *Node) {
	kind, alias, _ := strings.Cut(name, ".")
	for _, provider := range m.Index().Providers {
		if own, _ := Constant(provider.Attribute("alias")); own == alias && slices.Equal(provider.Labels, []string{kind}) {
			if found = provider; !provider.File.IsOverride {
				break
			}
		}
	}
	return found
}

// isProxy says that a provider block sets nothing, so that in a called module it stands for the caller's.
func isProxy(provider *Node) bool {
	for name := range provider.Body.Attributes {
		if name != "alias" && name != "version" {
			return false
		}
	}
	return len(provider.Body.Blocks) == 0
}

// configurationName reads aws.east, also in quotes or with the key that OpenTofu allows.
func configurationName(expression hclsyntax.Expression) string {
	if indexed, hasKey := expression.(*hclsyntax.IndexExpr); hasKey {
		expression = indexed.Collection
	}
	if expression == nil {
		return ""
	}
	if traversal, problems := hcl.AbsTraversalForExpr(expression); !problems.HasErrors() {
		return strings.Join(stepsOf(traversal[:min(len(traversal), 2)]), ".")
	}
	name, _ := Constant(expression)
	return name
}
