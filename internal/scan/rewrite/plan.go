package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/module"
)

// Plan works out the edits for the waits that are Rewritable, in order of path. It writes nothing.
func (o Options) Plan(waits []*advice.Wait) (edits []Edit, warnings []string, err error) {
	known := o.newTargets()
	var all []change
	for _, w := range waits {
		if !w.Rewritable {
			continue
		}
		c, obstacle := o.decide(known, w)
		if obstacle != "" {
			return nil, nil, fmt.Errorf("%s in %s cannot be rewritten: %s", w.Address, w.File, obstacle)
		}
		all = append(all, c)
	}
	orderDeferrals(all)
	var modules []*module.Module
	changes := map[*module.Module][]change{}
	for _, c := range all {
		mod := c.Block.File.Module
		if changes[mod] == nil {
			modules = append(modules, mod)
		}
		changes[mod] = append(changes[mod], c)
	}
	r := &revision{splices: map[*module.File][]splice{}, moves: map[*module.Module]map[string]change{}}
	for _, mod := range modules {
		m := known.of(mod)
		if err := m.revise(r, changes[mod]); err != nil {
			return nil, nil, err
		}
		warnings = append(warnings, m.warnings(changes[mod])...)
	}
	warnings = config.Distinct(slices.Concat(warnings, known.testWarnings(all), known.targetWarnings(all)))
	if edits, err = r.edits(); err != nil {
		return nil, nil, err
	}
	edits, notes, err := known.carrySignIns(modules, changes, edits)
	if err != nil {
		return nil, nil, err
	}
	warnings = append(warnings, notes...)
	slices.SortFunc(edits, func(a, b Edit) int { return strings.Compare(a.Path, b.Path) })
	edits, err = onePerFile(edits)
	return edits, warnings, err
}

// revision gathers the splices to each file, which can come from the gates of several modules.
type revision struct {
	files   []*module.File
	splices map[*module.File][]splice
	// moves holds each module's moved sleeps, by address.
	moves map[*module.Module]map[string]change
}

// add takes splices of the file's Source. With none, it still has the file's references repointed.
func (r *revision) add(file *module.File, splices ...splice) {
	if _, isKnown := r.splices[file]; !isKnown {
		r.files = append(r.files, file)
	}
	r.splices[file] = append(r.splices[file], splices...)
}

func (r *revision) edits() (edits []Edit, err error) {
	for _, file := range r.files {
		source := string(file.Source)
		// References come last, since new text may hold a reference to a moved sleep.
		after, err := repointed(spliced(source, r.splices[file]...), file.Path, r.moves[file.Module])
		if err != nil {
			return nil, fmt.Errorf("the rewritten %s would not parse: %w", file.Path, err)
		}
		if after != source {
			edits = append(edits, Edit{Path: file.Path, Before: file.Source, After: []byte(after)})
		}
	}
	return edits, nil
}

// revise adds all that the module's changes need, in its own files and in its callers'.
func (m *target) revise(r *revision, changes []change) error {
	r.moves[m.Module] = map[string]change{}
	var file *module.File
	var source, eol string
	for _, c := range changes {
		if c.Block.File != file {
			file, source = c.Block.File, string(c.Block.File.Source)
			eol = lineEnd(source)
		}
		splices, err := c.splices(source, eol)
		if err != nil {
			return fmt.Errorf("rewriting %s: %w", file.Path, err)
		}
		r.add(file, splices...)
		if !c.keepsSleep {
			r.moves[m.Module][c.Block.Address()] = c
			for _, u := range m.Index().Uses(c.Block.Address()) {
				r.add(u.User.File)
			}
		}
	}
	m.addInputs(r, changes)
	if m.sources["readiness"] == "" {
		settings, home := m.settings(), changes[0].Block.File
		if settings != nil {
			home = settings.File
		}
		source := string(home.Source)
		r.add(home, requiring(source, settings, lineEnd(source)))
	}
	return nil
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
		return appendingToFile(source, format("terraform {\n"+block+"}\n"))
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
