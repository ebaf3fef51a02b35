package write

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/module"
)

// declineUnwritable takes back all of a module's rewrites if one of the files that they change cannot be replaced.
func (o Options) declineUnwritable(waits []*advice.Wait) {
	var modules []*module.Module
	inModule := map[*module.Module][]*advice.Wait{}
	for _, w := range waits {
		if w.Rewritable {
			mod := w.Block.File.Module
			if inModule[mod] == nil {
				modules = append(modules, mod)
			}
			inModule[mod] = append(inModule[mod], w)
		}
	}
	planned := map[*module.Module][]Edit{}
	decline := func(mod *module.Module, obstacle string) {
		delete(planned, mod)
		for _, w := range inModule[mod] {
			w.Rewritable, w.Obstacle = false, obstacle
		}
	}
	for _, mod := range modules {
		edits, _, err := o.Plan(inModule[mod])
		if planned[mod] = edits; err != nil {
			decline(mod, fmt.Sprintf("Its module cannot be rewritten: %v.", err))
		}
	}

	// A module that is declined takes with it those that share a file with it.
	known := links{}
	for count := -1; count != len(planned); {
		count = len(planned)
		texts := map[string][]byte{}
		for _, mod := range modules {
			for _, edit := range planned[mod] {
				texts[absolute(edit.Path)] = edit.After
			}
		}
		for _, mod := range modules {
			if obstacle := fileObstacle(planned[mod], texts, known); obstacle != "" {
				decline(mod, obstacle)
			}
		}
	}
}

// fileObstacle takes the new text of every file that is to change, by absolute path.
func fileObstacle(edits []Edit, texts map[string][]byte, known links) string {
	for _, edit := range edits {
		target, err := realPath(edit.Path)
		if err == nil {
			err = checkReplaceable(target)
		}
		if err != nil {
			return fmt.Sprintf("%s would have to change, but %v.", edit.Path, err)
		}
		own := absolute(edit.Path)
		names, isInSight := known.namesOf(own, target)
		for _, name := range slices.Sorted(maps.Keys(names)) {
			if !bytes.Equal(texts[name], texts[own]) {
				return fmt.Sprintf("%s would have to change, but a link makes it one file with %s, "+
					"whose module would not get the same change.", edit.Path, relative(name))
			}
		}
		if !isInSight {
			return fmt.Sprintf("%s would have to change, but it is a link to %s, whose other users cannot be seen.",
				edit.Path, relative(target))
		}
	}
	return ""
}
