package module

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Node is something that can be referred to, or that refers to others: a block, or one local.
type Node struct {
	*Block
	Address string
	// Value is set for a local, whose Block is the locals block that has it.
	Value hclsyntax.Expression
}

// Module is the one that declares it.
func (n *Node) Module() *Module { return n.File.Module }

// References lists the node's plain references.
func (n *Node) References() []Reference { return Plain(n.allReferences()) }

func (n *Node) allReferences() []Reference {
	if n.Value != nil {
		return referencesOf("", n.Value)
	}
	return ReferencesIn(n.Body)
}

// Use is a reference, and the node that has it.
type Use struct {
	Reference
	User *Node
}

// Index holds what one module declares, and what refers to each address.
type Index struct {
	// Resources, ModuleCalls and Providers are the blocks of those types, in order.
	Resources, ModuleCalls, Providers []*Node

	declarations map[string][]*Node
	uses         map[string][]Use
}

// Index is built on first use, since most modules have no wait. It is not safe for concurrent use.
func (m *Module) Index() *Index {
	if m.index != nil {
		return m.index
	}
	m.index = &Index{declarations: map[string][]*Node{}, uses: map[string][]Use{}}
	for _, block := range m.Blocks {
		switch block.Type {
		case "terraform": // It can refer to nothing.
		case "locals":
			for _, name := range slices.Sorted(maps.Keys(block.Body.Attributes)) {
				m.index.add(&Node{Block: block, Address: "local." + name, Value: block.Attribute(name)})
			}
		default:
			m.index.add(&Node{Block: block, Address: block.Address()})
		}
	}
	return m.index
}

func (index *Index) add(n *Node) {
	switch n.Type {
	case "resource":
		index.Resources = append(index.Resources, n)
	case "module":
		index.ModuleCalls = append(index.ModuleCalls, n)
	case "provider":
		index.Providers = append(index.Providers, n)
	}
	if n.Value != nil || blockLabelCounts[n.Type] > 0 {
		index.declarations[n.Address] = append(index.declarations[n.Address], n)
	}
	for _, reference := range n.allReferences() {
		index.uses[reference.Address] = append(index.uses[reference.Address], Use{reference, n})
	}
}

// Declarations lists the nodes with an address. An override file makes more than one.
func (index *Index) Declarations(address string) []*Node { return index.declarations[address] }

// Node is the declaration that the overrides, if any, are merged into. It is nil if there is none.
func (index *Index) Node(address string) (found *Node) {
	for _, found = range index.declarations[address] {
		if !found.File.IsOverride {
			break
		}
	}
	return found
}

// Uses lists every reference to an address, from blocks of any type, in order.
func (index *Index) Uses(address string) []Use { return index.uses[address] }
