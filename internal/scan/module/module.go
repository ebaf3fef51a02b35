// Package module loads folders of Terraform code, and indexes the references in each.
// It knows the language, but no provider, no gate and no sleep.
package module

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Module is the files of one folder.
type Module struct {
	// Dir is cleaned, and relative to the working directory where it can be.
	Dir   string
	Files []*File
	// Blocks are the top-level blocks of all the files, in order.
	Blocks []*Block
	// Children holds the modules that this one calls, by the call's name: local ones, and those that init installed.
	// Calls are the module blocks that call this one.
	Children map[string]*Module
	Calls    []*Block
	// Scanned is false for a module with no scanned file, such as a remote one, or one outside the given folders.
	Scanned bool
	// Incomplete says that a file of the folder could not be read or parsed, so references may be missing.
	Incomplete bool

	index *Index
}

// File is one .tf, .tofu or .tf.json file.
type File struct {
	Module *Module
	Path   string
	// Source is what the blocks' ranges index: the file's own bytes, or for JSON only its values.
	Source []byte
	IsJSON bool
	// IsOverride marks override.tf and *_override.tf, whose blocks are merged into others.
	IsOverride bool
	// Scanned is false for a file that is read only for what it says about others,
	// such as an excluded one, or the neighbor of a file given by name.
	Scanned bool
}

// Block is a top-level block.
type Block struct {
	*hclsyntax.Block
	File *File
	// Line is the block's first in the file as it is saved.
	Line int
	// Ignored is the reason in a readiness:ignore comment above the block.
	Ignored string
}

// Address is how the block's module refers to it, as in time_sleep.wait, data.a.b, module.m or var.v.
func (b *Block) Address() string {
	name := strings.Join(b.Labels, ".")
	switch b.Type {
	case "resource":
		return name
	case "variable":
		return "var." + name
	}
	return b.Type + "." + name
}

// Attribute is nil if the block does not set it.
func (b *Block) Attribute(name string) hclsyntax.Expression {
	if attribute := b.Body.Attributes[name]; attribute != nil {
		return attribute.Expr
	}
	return nil
}

// Text is the source of an expression in the block, and empty for nil. In JSON, a list or an object lacks its punctuation.
func (b *Block) Text(expression hclsyntax.Expression) string {
	if expression == nil {
		return ""
	}
	return string(expression.Range().SliceBytes(b.File.Source))
}
