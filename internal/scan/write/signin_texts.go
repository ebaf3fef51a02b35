package write

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/internal/scan/module"
)

// fileTexts changes files that already have their gates. Each step parses anew, since the last has moved the ranges.
type fileTexts struct {
	byPath map[string]Edit
	// homes holds the file that requires this provider, for the modules that have been seen to.
	homes map[*module.Module]*module.File
	err   error
}

func textsOf(edits []Edit) *fileTexts {
	t := &fileTexts{byPath: map[string]Edit{}, homes: map[*module.Module]*module.File{}}
	for _, edit := range edits {
		t.byPath[edit.Path] = edit
	}
	return t
}

func (t *fileTexts) edits() (edits []Edit, err error) {
	for _, path := range slices.Sorted(maps.Keys(t.byPath)) {
		edits = append(edits, t.byPath[path])
	}
	return edits, t.err
}

func (t *fileTexts) text(file *module.File) string {
	if edit, isEdited := t.byPath[file.Path]; isEdited {
		return string(edit.After)
	}
	return string(file.Source)
}

// blocks is the file as it now stands.
func (t *fileTexts) blocks(file *module.File) (blocks []*module.Block) {
	source := t.text(file)
	body, err := parse(source, file.Path)
	if err != nil {
		t.err = fmt.Errorf("the rewritten %s would not parse: %w", file.Path, err)
		return nil
	}
	now := &module.File{Module: file.Module, Path: file.Path, Source: []byte(source)}
	for _, block := range body.Blocks {
		blocks = append(blocks, &module.Block{Block: block, File: now})
	}
	return blocks
}

func (t *fileTexts) set(file *module.File, text string) {
	t.byPath[file.Path] = Edit{Path: file.Path, Before: file.Source, After: []byte(text)}
	t.blocks(file) // It must still parse.
}

// change edits the first block that matches, and keeps it formatted if it was.
func (t *fileTexts) change(
	file *module.File, matches func(*module.Block) bool, edit func(b *module.Block, source, eol string) splice,
) {
	blocks, source := t.blocks(file), t.text(file)
	i := slices.IndexFunc(blocks, matches)
	if i < 0 {
		t.err = fmt.Errorf("%s lacks a block that the sign-in needs", file.Path)
		return
	}
	at, s := blocks[i].Range(), edit(blocks[i], source, lineEnd(source))
	before := slice(source, at)
	after := spliced(before, splice{s.start - at.Start.Byte, s.end - at.Start.Byte, s.text})
	if format(before) == before {
		after = format(after)
	}
	t.set(file, spliced(source, replacing(at, after)))
}

func hasAddress(address string) func(*module.Block) bool {
	return func(b *module.Block) bool { return b.Address() == address }
}

// setArgument adds an argument at the top of a block that has several lines.
func (t *fileTexts) setArgument(file *module.File, address, name, value string) {
	t.change(file, hasAddress(address), func(b *module.Block, _, eol string) splice {
		return inserting(b.OpenBraceRange.End.Byte, eol+"  "+name+" = "+value+eol)
	})
}

func (t *fileTexts) pass(call *module.Block, name, value string) {
	entry := name + " = " + value + "\n"
	t.change(call.File, hasAddress(call.Address()), func(b *module.Block, source, eol string) splice {
		if passed := b.Attribute("providers"); passed != nil {
			return appending(source, passed.Range().Start.Byte+1, passed.Range().End.Byte-1, "", entry, eol)
		}
		return appendingToBlock(source, b.Block, "\n", "providers = {\n  "+entry+"}\n", eol)
	})
}

// addBlock puts a block after a provider configuration, or else at the end of the file.
func (t *fileTexts) addBlock(file *module.File, after, block string) {
	source := t.text(file)
	at := len(source)
	for _, b := range t.blocks(file) {
		if b.Type == "provider" && nameOfProvider(&module.Node{Block: b}) == after {
			end := b.Range().End.Byte
			if rest, _, found := strings.Cut(source[end:], "\n"); found && !strings.Contains(rest, "/*") {
				at = end + len(rest) + 1
			}
		}
	}
	if block = "\n" + block; !strings.HasSuffix(source[:at], "\n") {
		block = "\n" + block
	}
	t.set(file, spliced(source, inserting(at, withLineEnd(block, lineEnd(source)))))
}

// requirement is this provider's entry in a terraform block, or nil.
func requirement(block *module.Block) *hclsyntax.Attribute {
	if required := nested(block.Body, "required_providers"); block.Type == "terraform" && required != nil {
		return required.Body.Attributes[defaultName]
	}
	return nil
}

func hasRequirement(block *module.Block) bool { return requirement(block) != nil }

// home is the file that requires this provider, or should.
func (t *fileTexts) home(m *target) *module.File {
	if settings := m.settings(); settings != nil && !settings.File.IsJSON {
		return settings.File
	}
	var best *module.File
	for _, file := range m.Files {
		if _, isEdited := t.byPath[file.Path]; isEdited && slices.ContainsFunc(t.blocks(file), hasRequirement) {
			return file
		}
	}
	for _, block := range m.Blocks {
		isNative := !block.File.IsJSON && !block.File.IsOverride
		if isNative && block.Type == "provider" {
			return block.File
		} else if isNative && best == nil {
			best = block.File
		}
	}
	return best
}

func (t *fileTexts) require(m *target) {
	if t.homes[m.Module] != nil {
		return
	}
	file := t.home(m)
	t.homes[m.Module] = file
	blocks, source := t.blocks(file), t.text(file)
	if m.sources[defaultName] != "" || slices.ContainsFunc(blocks, hasRequirement) {
		return
	}
	var settings *module.Block
	for _, block := range blocks {
		if block.Type == "terraform" && (nested(block.Body, "required_providers") != nil ||
			settings == nil && nested(block.Body, "backend") == nil) {
			settings = block
		}
	}
	t.set(file, spliced(source, requiring(source, settings, lineEnd(source))))
}

// expectAlias adds to the configuration_aliases of a module that requires this provider.
func (t *fileTexts) expectAlias(mod *module.Module, name string) {
	t.change(t.homes[mod], hasRequirement, func(b *module.Block, source, eol string) splice {
		entry := requirement(b).Expr
		if object, isObject := entry.(*hclsyntax.ObjectConsExpr); isObject {
			for _, item := range object.Items {
				key, _ := module.Constant(item.KeyExpr)
				if list, isList := item.ValueExpr.(*hclsyntax.TupleConsExpr); isList && key == "configuration_aliases" {
					return prepending(source, list, name, eol)
				}
			}
		}
		return appending(source, entry.Range().Start.Byte+1, entry.Range().End.Byte-1, "",
			"configuration_aliases = ["+name+"]\n", eol)
	})
}
