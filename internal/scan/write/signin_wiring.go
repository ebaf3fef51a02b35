package write

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"terraform-provider-readiness/internal/scan/module"
)

// defaultName is that of this provider's default configuration.
const defaultName = "readiness"

// wiring gives each configuration that gates sign in like a twin of this provider, and passes that down the same calls.
// A twin is the default where that changes nothing for any other gate, and has an alias elsewhere.
type wiring struct {
	known targets
	texts *fileTexts
	// twins holds the names given so far, and taken the same by their own module and name.
	twins map[configuration]string
	taken map[configuration]bool
	// others lists the new gates in or below each module that are left with the default configuration.
	others   map[*module.Module][]otherGate
	warnings []string
}

type otherGate struct {
	behind  func() *reach
	service string
}

// carrySignIns adds the provider configurations that the changes need to their edits.
func (known targets) carrySignIns(
	modules []*module.Module, inModule map[*module.Module][]change, edits []Edit,
) ([]Edit, []string, error) {
	var changes []change
	for _, mod := range modules {
		changes = append(changes, inModule[mod]...)
	}
	w := wiring{known: known, texts: textsOf(edits), twins: map[configuration]string{},
		taken: map[configuration]bool{}, others: map[*module.Module][]otherGate{}}
	for _, c := range changes {
		s := c.signIn
		w.warn(s.notes...)
		if s.gap != "" {
			w.warn(fmt.Sprintf("%s in %s may only warn. %s", c.address(), c.Block.File.Module.Dir, s.gap))
		}
		if !s.isCarried {
			behind := sync.OnceValue(func() *reach { return reachOf(c.Block, known.gates) })
			for mod := range modulesFrom(c.Block.File.Module, callers) {
				w.others[mod] = append(w.others[mod], otherGate{behind, s.service})
			}
		}
	}
	for _, c := range changes {
		if s := c.signIn; s.isCarried {
			if name := w.twin(s.from, s.service); name != defaultName {
				w.texts.setArgument(c.Block.File, c.address(), "provider", name)
			}
		}
	}
	edits, err := w.texts.edits()
	return edits, w.warnings, err
}

func (w *wiring) warn(warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(w.warnings, warning) {
			w.warnings = append(w.warnings, warning)
		}
	}
}

// twin writes the configuration's twin if need be, and returns its name in the same module.
func (w *wiring) twin(c configuration, service string) string {
	if name := w.twins[c]; name != "" {
		return name
	}
	blocks := c.blocks()
	if !c.isInherited() && len(blocks) == 0 && w.known.of(c.module).isChild() {
		// Its callers are out of sight, and a provider block would keep them from using count or depends_on.
		w.texts.require(w.known.of(c.module))
		return defaultName
	}
	name := defaultName
	if !w.canBeDefault(c, service) {
		name = firstFree(defaultName+"."+strings.ReplaceAll(c.name, ".", "_"), func(name string) bool {
			twin := configuration{c.module, name}
			return w.taken[twin] || len(twin.blocks()) > 0 || len(c.module.Index().Uses(name)) > 0
		})
	}
	w.twins[c], w.taken[configuration{c.module, name}] = name, true
	w.texts.require(w.known.of(c.module))
	if !c.isInherited() {
		w.declare(c, service, name)
		return name
	}
	if name != defaultName {
		w.texts.expectAlias(c.module, name)
		w.warn(fmt.Sprintf("The gates in %s need more than one sign-in. Any caller that was not scanned "+
			"must now pass %s in its providers map, or it will fail.", c.module.Dir, name))
	}
	for _, call := range c.module.Calls {
		outer := w.twin(w.known.inCaller(c, call), service)
		if name != defaultName || outer != defaultName || call.Attribute("providers") != nil {
			w.texts.pass(call, name, outer)
		}
	}
	return name
}

func (w *wiring) canBeDefault(c configuration, service string) bool {
	if w.taken[configuration{c.module, defaultName}] {
		return false
	}
	for mod := range modulesFrom(c.module, children) {
		if slices.ContainsFunc(mod.Blocks, usesReadiness) {
			return false
		}
	}
	for _, call := range c.module.Calls {
		if _, to := passedProviders(call); to[defaultName] != "" {
			return false
		}
	}
	var settings []setting
	origins, _ := w.known.origins(c)
	for _, origin := range origins {
		more, _ := translate(service, origin.blocks())
		settings = append(settings, more...)
	}
	reads := readsOf(settings...)
	return !slices.ContainsFunc(w.others[c.module], func(other otherGate) bool {
		// A Databricks gate falls back on the Azure settings.
		return other.service == service || other.service == "databricks" && service == "azure" ||
			slices.ContainsFunc(reads, other.behind().has)
	})
}

func usesReadiness(block *module.Block) bool {
	return slices.Contains([]string{"provider", "resource", "ephemeral", "action"}, block.Type) &&
		strings.HasPrefix(block.Labels[0]+"_", defaultName+"_")
}

// declare writes the twin's block. It repeats what the default block says of other matters, such as ca_file.
func (w *wiring) declare(c configuration, service, name string) {
	var sections []string
	if _, alias, hasAlias := strings.Cut(name, "."); hasAlias {
		sections = append(sections, fmt.Sprintf("alias = %q\n", alias))
	}
	blocks := c.blocks()
	if settings, _ := translate(service, blocks); len(settings) > 0 {
		sections = append(sections, service+" = {\n"+assignments(settings)+"}\n")
	}
	if len(sections) == 0 {
		return
	}
	general := slices.DeleteFunc(settingsOf(configuration{c.module, defaultName}.blocks()), func(s setting) bool {
		return s.value == nil || knownSettings()[s.name] != nil
	})
	if len(general) > 0 {
		sections = append(sections, assignments(general))
	}
	text := format(fmt.Sprintf("provider %q {\n%s}\n", defaultName, strings.Join(sections, "\n")))
	if len(blocks) == 0 {
		w.texts.addBlock(w.texts.home(w.known.of(c.module)), "", text)
		return
	}
	w.texts.addBlock(blocks[0].File, c.name, "# Gates sign in like the provider "+c.name+".\n"+text)
}

func assignments(settings []setting) (text string) {
	for _, s := range settings {
		text += s.name + " = " + withLineEnd(s.block.Text(s.value), "\n") + "\n"
	}
	return text
}

func callers(mod *module.Module) (found []*module.Module) {
	for _, call := range mod.Calls {
		found = append(found, call.File.Module)
	}
	return found
}

func children(mod *module.Module) (found []*module.Module) {
	for _, child := range mod.Children {
		found = append(found, child)
	}
	return found
}

// modulesFrom has the module and all that the steps lead to.
func modulesFrom(start *module.Module, step func(*module.Module) []*module.Module) map[*module.Module]bool {
	found := map[*module.Module]bool{}
	for queue := []*module.Module{start}; len(queue) > 0; queue = queue[1:] {
		if !found[queue[0]] {
			found[queue[0]], queue = true, append(queue, step(queue[0])...)
		}
	}
	return found
}
