package write

import (
	"maps"
	"slices"

	"terraform-provider-readiness/internal/scan/module"
)

// closure is the module, and then all that the steps lead to from it.
func closure(from *module.Module, step func(*module.Module) []*module.Module) []*module.Module {
	found, seen := []*module.Module{from}, map[*module.Module]bool{from: true}
	for i := 0; i < len(found); i++ {
		for _, next := range step(found[i]) {
			if !seen[next] {
				seen[next], found = true, append(found, next)
			}
		}
	}
	return found
}

func calledBy(mod *module.Module) (found []*module.Module) {
	for _, name := range slices.Sorted(maps.Keys(mod.Children)) {
		found = append(found, mod.Children[name])
	}
	return found
}

func callersOf(mod *module.Module) (found []*module.Module) {
	for _, call := range mod.Calls {
		found = append(found, call.File.Module)
	}
	return found
}

// rootsOf lists the modules with no caller in sight from which this one is reached. It may be one itself.
func rootsOf(mod *module.Module) []*module.Module {
	return slices.DeleteFunc(closure(mod, callersOf), func(m *module.Module) bool { return len(m.Calls) > 0 })
}
