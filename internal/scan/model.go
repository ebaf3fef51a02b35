// Package scan finds the sleeps in Terraform code, says which a gate can replace, and writes those gates.
// It reads only files: it needs no credentials, init or network.
package scan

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
	// Children holds the local modules that this one calls, by the call's name. Calls are the module blocks that call this one.
	Children map[string]*Module
	Calls    []*Block
	// Scanned is false for a module outside the given folders, which is read only because another calls it.
	Scanned bool
	// Incomplete says that a file of the folder could not be read or parsed, so references may be missing.
	Incomplete bool
}

// File is one .tf, .tofu or .tf.json file.
type File struct {
	Module *Module
	Path   string
	// Source is what the blocks' ranges index: the file's own bytes, or for JSON its translation into native syntax.
	Source []byte
	IsJSON bool
	// IsOverride marks override.tf and *_override.tf, whose blocks are merged into others.
	IsOverride bool
	// Scanned is false for a file that is read only for what it says about others, such as the neighbor of a file given by name.
	Scanned bool
}

// Block is a top-level block.
type Block struct {
	*hclsyntax.Block
	File *File
	// Line is the block's first in the file as it is saved.
	Line int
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

// Text is the source of an expression in the block, and empty for nil.
func (b *Block) Text(expression hclsyntax.Expression) string {
	if expression == nil {
		return ""
	}
	return string(expression.Range().SliceBytes(b.File.Source))
}

// Advice is what to do with a wait.
type Advice string

// When it is not clear that a gate can take over, the advice is Keep.
const (
	Replace Advice = "replace"
	Delete  Advice = "delete"
	Keep    Advice = "keep"
)

// Wait is a time_sleep, or a local-exec provisioner that sleeps or polls.
type Wait struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Address string `json:"address"`
	// The seconds are nil if there is no such wait, or if its length cannot be worked out.
	CreateSeconds  *float64 `json:"create_seconds"`
	DestroySeconds *float64 `json:"destroy_seconds"`
	Cause          string   `json:"cause"`
	Advice         Advice   `json:"advice"`
	// Gate is a resource type, such as readiness_access_gate, for Replace. It is otherwise empty.
	Gate       string `json:"gate"`
	Reason     string `json:"reason"`
	Rewritable bool   `json:"rewritable"`

	// Block is the time_sleep, or the resource that has the provisioner.
	Block *Block `json:"-"`
	// Proposal is set for Replace.
	Proposal *Proposal `json:"-"`
	// WaitsOnDestroy says that it has a destroy duration that is not known to be zero.
	WaitsOnDestroy bool `json:"-"`
	// Defers says that a data source or a module depends on it, directly or through locals and outputs.
	Defers bool `json:"-"`
	// Obstacle says why a wait with the advice Replace is not Rewritable, as a sentence.
	Obstacle string `json:"-"`
}

// Proposal is the gate that would take a wait's place, as source text that is valid in the wait's module.
type Proposal struct {
	// Body holds the gate's own arguments and blocks, not indented or aligned. It has no triggers or meta-arguments.
	// It may use count.index or each if the wait has count or for_each.
	Body string
	// Triggers are the ids of what the gate guards, as expressions by key.
	Triggers map[string]string
	// OnDestroy says that the gate waits on destroy, and not on create.
	OnDestroy bool
	// Missing says what a person must supply or check, as a sentence. If it is set, Body may hold "TODO" and is only a draft.
	Missing string
}

// Problem is a file that cannot be read, or a mistake in the use of a gate.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// Result is what a scan found, in order of file and line.
type Result struct {
	Waits    []*Wait   `json:"waits"`
	Problems []Problem `json:"problems"`
}
