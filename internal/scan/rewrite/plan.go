package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/module"
)

// Plan works out the edits for the waits that are Rewritable, in order of path. It writes nothing.
func (o Options) Plan(waits []*advice.Wait) (edits []Edit, warnings []string, err error) {
	known := targets{}
	var modules []*module.Module
	changes := map[*module.Module][]change{}
	for _, w := range waits {
		if !w.Rewritable {
			continue
		}
		c, obstacle := o.decide(known, w)
		if obstacle != "" {
			return nil, nil, fmt.Errorf("%s in %s cannot be rewritten: %s", w.Address, w.File, obstacle)
		}
		mod := w.Block.File.Module
		if changes[mod] == nil {
			modules = append(modules, mod)
		}
		changes[mod] = append(changes[mod], c)
	}
	for _, mod := range modules {
		m := known.of(mod)
		more, err := m.edits(changes[mod])
		if err != nil {
			return nil, nil, err
		}
		edits, warnings = append(edits, more...), append(warnings, m.warnings(changes[mod])...)
	}
	slices.SortFunc(edits, func(a, b Edit) int { return strings.Compare(a.Path, b.Path) })
	edits, err = onePerFile(edits)
	return edits, warnings, err
}

func (m *target) warnings(changes []change) (warnings []string) {
	warn := func(format string, values ...any) { warnings = append(warnings, fmt.Sprintf(format, values...)) }
	if m.isChild() && m.sources["readiness"] == "" {
		warn("The callers of the module in %s will need the provider %s, and must run init again.",
			m.Dir, providerSource)
	}
	for _, c := range changes {
		if c.fixedTriggers && len(c.Proposal.Triggers) > 0 {
			warn("%s in %s gains no triggers, since others read the whole map. "+
				"Check that they change when what it guards is replaced.", c.address(), m.Dir)
		}
		if c.Proposal.OnDestroy {
			warn("%s in %s takes over a wait on destroy. Apply the move before you destroy.", c.address(), m.Dir)
		}
	}
	return warnings
}

func (m *target) edits(changes []change) (edits []Edit, err error) {
	moves, inFile, touched := map[string]change{}, map[*module.File][]change{}, map[*module.File]bool{}
	for _, c := range changes {
		inFile[c.Block.File], touched[c.Block.File] = append(inFile[c.Block.File], c), true
		if !c.keepsSleep {
			moves[c.Block.Address()] = c
			for _, u := range m.Index().Uses(c.Block.Address()) {
				touched[u.User.File] = true
			}
		}
	}
	settings := m.settings()
	home := changes[0].Block.File
	if settings != nil {
		home = settings.File
	}

	for _, file := range m.Files {
		requires := file == home && m.sources["readiness"] == ""
		if !touched[file] && !requires {
			continue
		}
		source := string(file.Source)
		eol := lineEnd(source)
		var splices []splice
		if requires {
			splices = append(splices, requiring(source, settings, eol))
		}
		for _, c := range inFile[file] {
			more, err := c.splices(source, eol)
			if err != nil {
				return nil, fmt.Errorf("rewriting %s: %w", file.Path, err)
			}
			splices = append(splices, more...)
		}
		// References come last, since one gate may hold a reference to another's sleep.
		after, err := repointed(spliced(source, splices...), file.Path, moves)
		if err != nil {
			return nil, fmt.Errorf("the rewritten %s would not parse: %w", file.Path, err)
		}
		if after != source {
			edits = append(edits, Edit{Path: file.Path, Before: file.Source, After: []byte(after)})
		}
	}
	return edits, nil
}

// settings is the terraform block that should require the provider, or nil if a new one should.
func (m *target) settings() *module.Block {
	if m.requirements != nil {
		return m.requirements
	}
	for _, block := range m.Blocks {
		// A file with a backend is often generated, or swapped for another.
		if block.Type == "terraform" && !block.File.IsJSON && !block.File.IsOverride &&
			nested(block.Body, "backend") == nil {
			return block
		}
	}
	return nil
}

// requiring writes the entry on three lines, which leaves the alignment of its neighbors as it is.
func requiring(source string, settings *module.Block, eol string) splice {
	const entry = "readiness = {\n  source = \"" + providerSource + "\"\n}\n"
	const block = "required_providers {\n" + entry + "}\n"
	if settings == nil {
		text := format("\nterraform {\n" + block + "}\n")
		if !strings.HasSuffix(source, "\n") {
			text = "\n" + text
		}
		return inserting(len(source), withLineEnd(text, eol))
	}
	if existing := nested(settings.Body, "required_providers"); existing != nil {
		return appendingToBlock(source, existing, "", entry, eol)
	}
	return appendingToBlock(source, settings.Block, "\n", format(block), eol)
}

// repointed sends the references to moved sleeps to their gates, and checks that the result parses.
func repointed(source, path string, moves map[string]change) (string, error) {
	body, err := parse(source, path)
	if err != nil {
		return "", err
	}
	var splices []splice
	for _, block := range body.Blocks {
		// An earlier move still ends at the sleep, where ours starts.
		if block.Type == "moved" {
			continue
		}
		for _, found := range module.ReferencesIn(block.Body) {
			c, isMoved := moves[found.Address]
			if !isMoved || !found.IsPlain() {
				continue
			}
			splices = append(splices, replacing(found.Name, c.address()))
			// The move updates the gate, and any update of a whole resource would set off the replacement.
			if found.Argument == "replace_triggered_by" && block.Type == "resource" &&
				len(found.Steps) == c.instanceSteps() {
				splices = append(splices, inserting(found.Whole.End.Byte, ".id"))
			}
		}
	}
	source = spliced(source, splices...)
	_, err = parse(source, path)
	return source, err
}

// instanceSteps is how many steps lead from the sleep's address to one instance.
func (c change) instanceSteps() int {
	if c.Block.Attribute("count") != nil || c.Block.Attribute("for_each") != nil {
		return 1
	}
	return 0
}
