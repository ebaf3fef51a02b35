//go:build compat

package provider_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// absentProviders are the sources of those that examples use and scripts/tool cannot install.
// Their blocks, like modules, are not validated. What those blocks refer to is, and so is the order that they imply.
var absentProviders = map[string]string{
	"azapi": "Azure/azapi", "databricks": "databricks/databricks",
	"helm": "hashicorp/helm", "kubernetes": "hashicorp/kubernetes", "random": "hashicorp/random",
}

// providerSchemas is the output of providers schema -json.
type providerSchemas struct {
	Providers map[string]struct {
		Resources   map[string]struct{ Block schemaBlock } `json:"resource_schemas"`
		DataSources map[string]struct{ Block schemaBlock } `json:"data_source_schemas"`
	} `json:"provider_schemas"`
}

type schemaBlock struct {
	// An attribute with nested attributes has no Type.
	Attributes map[string]struct{ Type *cty.Type }
	Blocks     map[string]struct {
		Nesting string `json:"nesting_mode"`
		Block   schemaBlock
	} `json:"block_types"`
}

func (b schemaBlock) objectType() cty.Type {
	fields := map[string]cty.Type{}
	for name, attribute := range b.Attributes {
		if fields[name] = cty.DynamicPseudoType; attribute.Type != nil {
			fields[name] = *attribute.Type
		}
	}
	for name, nested := range b.Blocks {
		switch fields[name] = nested.Block.objectType(); nested.Nesting {
		case "list":
			fields[name] = cty.List(fields[name])
		case "set":
			fields[name] = cty.Set(fields[name])
		}
	}
	return cty.Object(fields)
}

// typeOf is false for a resource type that no real provider has.
func (s *providerSchemas) typeOf(a exampleAddress) (cty.Type, bool) {
	if a.kind == "var" || a.isAbsent() {
		return cty.DynamicPseudoType, true
	}
	for _, provider := range s.Providers {
		if schema, found := provider.Resources[a.class]; found && a.kind == "resource" {
			return schema.Block.objectType(), true
		}
		if schema, found := provider.DataSources[a.class]; found && a.kind == "data" {
			return schema.Block.objectType(), true
		}
	}
	return cty.NilType, false
}

// exampleAddress names a block. class is a resource's type, or a provider's name.
type exampleAddress struct{ kind, class, name string }

func (a exampleAddress) provider() string { return strings.Split(a.class, "_")[0] }
func (a exampleAddress) isAbsent() bool {
	return a.kind == "module" || absentProviders[a.provider()] != ""
}
func (a exampleAddress) standIn() string { return a.kind + "-" + a.class + "-" + a.name }

func addressOfBlock(block *hclsyntax.Block) exampleAddress {
	switch block.Type {
	case "resource", "data", "ephemeral":
		return exampleAddress{block.Type, block.Labels[0], block.Labels[1]}
	case "module":
		return exampleAddress{kind: "module", name: block.Labels[0]}
	case "variable":
		return exampleAddress{kind: "var", name: block.Labels[0]}
	case "provider":
		return exampleAddress{"provider", block.Labels[0], literal(block.Body.Attributes["alias"]).AsString()}
	}
	return exampleAddress{}
}

// literal is an empty string for an attribute that is not there.
func literal(attribute *hclsyntax.Attribute) cty.Value {
	if attribute == nil {
		return cty.StringVal("")
	}
	value, _ := attribute.Expr.Value(nil)
	return value
}

// addressOfReference also says how many of the reference's steps the address takes.
func addressOfReference(reference hcl.Traversal) (address exampleAddress, steps int) {
	names := []string{reference.RootName(), "", ""}
	for i, step := range reference[:min(len(reference), len(names))] {
		if attribute, isAttribute := step.(hcl.TraverseAttr); isAttribute {
			names[i] = attribute.Name
		}
	}
	switch root := names[0]; {
	case root == "data" || root == "ephemeral":
		return exampleAddress{root, names[1], names[2]}, 3
	case root == "var" || root == "module":
		return exampleAddress{kind: root, name: names[1]}, 2
	case absentProviders[root] != "":
		return exampleAddress{"provider", root, names[1]}, min(len(reference), 2)
	default:
		return exampleAddress{"resource", root, names[1]}, 2
	}
}

// referencesIn leaves out the names that mean something only inside their own block.
func referencesIn(block *hclsyntax.Block) (references []hcl.Traversal) {
	if slices.Contains([]string{"lifecycle", "moved", "terraform", "variable"}, block.Type) {
		return nil
	}
	for _, attribute := range block.Body.Attributes {
		references = append(references, attribute.Expr.Variables()...)
	}
	for _, nested := range block.Body.Blocks {
		references = append(references, referencesIn(nested)...)
	}
	return slices.DeleteFunc(references, func(r hcl.Traversal) bool { return r.RootName() == "each" || r.RootName() == "count" })
}

type example struct {
	source   string
	blocks   hclsyntax.Blocks
	declared map[exampleAddress]bool
	// required holds the entries of required_providers.
	required hclsyntax.Attributes
}

func parseExample(t *testing.T, source string) example {
	t.Helper()
	file, problems := hclsyntax.ParseConfig([]byte(source), "example", hcl.InitialPos)
	if problems.HasErrors() {
		t.Fatal(problems)
	}
	e := example{source: source, blocks: file.Body.(*hclsyntax.Body).Blocks, declared: map[exampleAddress]bool{}}
	for _, block := range e.blocks {
		e.declared[addressOfBlock(block)] = true
		for _, nested := range block.Body.Blocks {
			if nested.Type == "required_providers" {
				e.required = nested.Body.Attributes
			}
		}
	}
	return e
}

// checkSources does what init would for the absent providers: with no source, it looks under hashicorp.
func (e example) checkSources() error {
	for address := range e.declared {
		name := address.provider()
		got := "hashicorp/" + name
		if entry := e.required[name]; entry != nil {
			got = literal(entry).GetAttr("source").AsString()
		}
		if want := absentProviders[name]; want != "" && !strings.EqualFold(got, want) {
			return fmt.Errorf("required_providers lacks %s", want)
		}
	}
	return nil
}

// withStandIns turns each block of an absent provider into a local value, which is unknown and has the block's
// dependencies.
// Given schemas, it also turns what the example uses and does not declare into a variable of the real type.
func (e example) withStandIns(schemas *providerSchemas) string {
	edits := map[hcl.Range]string{}
	variables := map[string]cty.Type{"stand_in": cty.DynamicPseudoType}
	for name, entry := range e.required {
		if absentProviders[name] != "" {
			edits[entry.SrcRange] = ""
		}
	}

	rewrite := func(reference hcl.Traversal) string {
		address, steps := addressOfReference(reference)
		whole := reference.SourceRange()
		rest := e.source[reference[:min(steps, len(reference))].SourceRange().End.Byte:whole.End.Byte]
		if e.declared[address] && address.isAbsent() {
			return "local." + address.standIn() + rest
		}
		if !e.declared[address] && schemas != nil {
			if valueType, found := schemas.typeOf(address); found {
				variables[address.standIn()] = valueType
				return "var." + address.standIn() + rest
			}
		}
		return e.source[whole.Start.Byte:whole.End.Byte]
	}

	for _, block := range e.blocks {
		address := addressOfBlock(block)
		if !address.isAbsent() {
			for _, reference := range referencesIn(block) {
				edits[reference.SourceRange()] = rewrite(reference)
			}
			continue
		}
		uses := []string{"var.stand_in"}
		for _, reference := range referencesIn(block) {
			uses = append(uses, rewrite(reference))
		}
		provider := exampleAddress{kind: "provider", class: address.provider()}
		if address.kind != "provider" && block.Body.Attributes["provider"] == nil && e.declared[provider] {
			uses = append(uses, "local."+provider.standIn())
		}
		// The newlines keep the line numbers in Terraform's errors right.
		edits[block.Range()] = fmt.Sprintf("locals { %s = [%s][0] }", address.standIn(), strings.Join(uses, ", ")) +
			strings.Repeat("\n", block.Range().End.Line-block.Range().Start.Line)
	}

	text := e.source
	for _, at := range slices.SortedFunc(maps.Keys(edits), func(a, b hcl.Range) int { return b.Start.Byte - a.Start.Byte }) {
		text = text[:at.Start.Byte] + edits[at] + text[at.End.Byte:]
	}
	for name, valueType := range variables {
		// validate takes every variable for unknown, whatever its default.
		text += fmt.Sprintf("\nvariable %q {\ntype = %s\ndefault = null\n}\n", name, typeexpr.TypeString(valueType))
	}
	return text
}
