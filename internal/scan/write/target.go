package write

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/module"
)

// providerSource is the address that rewritten modules require. make rename replaces its text.
const providerSource = "readiness/readiness"

// target is a module to be rewritten, with what all of its sleeps need to know about it.
type target struct {
	*module.Module
	// sources holds required_providers by local name, and requirements is the block that has them.
	sources      map[string]string
	requirements *module.Block
	// tests is the text of the module's test files, which can refer to its resources.
	tests string
	// obstacle is findObstacle, run once since it looks at the disk.
	obstacle func() string
	// isChild is findIsChild, run once.
	isChild func() bool
	// versions is checkVersions, run once.
	versions func() (obstacle, warning string)
	// inputs are the new variables of the gates decided on so far.
	inputs map[string]advice.Input
}

// targets is what one pass over the waits has learned and decided.
type targets struct {
	modules map[*module.Module]*target
	// gates holds, for each object, the sleeps whose gates will read it.
	gates map[object][]*module.Block
	*facts
}

// facts are costly to find, and do not depend on what is decided.
type facts struct {
	// versions holds a verdict for each root, and tests the text of each module's test files.
	versions map[*module.Module]versionVerdict
	tests    map[*module.Module]string
}

func newFacts() *facts {
	return &facts{versions: map[*module.Module]versionVerdict{}, tests: map[*module.Module]string{}}
}

func (f *facts) testsOf(mod *module.Module) string {
	if _, isKnown := f.tests[mod]; !isKnown {
		f.tests[mod] = readTests(mod.Dir)
	}
	return f.tests[mod]
}

func (o Options) newTargets() targets {
	return targets{
		modules: map[*module.Module]*target{}, gates: map[object][]*module.Block{},
		facts: cmp.Or(o.shared, newFacts()),
	}
}

func (known targets) of(mod *module.Module) *target {
	if known.modules[mod] != nil {
		return known.modules[mod]
	}
	m := &target{Module: mod, sources: map[string]string{}, inputs: map[string]advice.Input{}}
	m.obstacle = sync.OnceValue(m.findObstacle)
	m.versions = sync.OnceValues(func() (string, string) { return known.checkVersions(mod) })
	m.isChild = sync.OnceValue(m.findIsChild)
	m.tests = known.testsOf(mod)
	known.modules[mod] = m
	for _, block := range mod.Blocks {
		if block.Type == "terraform" {
			m.noteRequirements(block)
		}
	}
	return m
}

func (m *target) noteRequirements(settings *module.Block) {
	note := func(name string, requirement hcl.Expression) {
		m.sources[name] = "hashicorp/" + name
		pairs, _ := hcl.ExprMap(requirement) // A bare version has no source.
		for _, pair := range pairs {
			if key, _ := module.Constant(pair.Key); key == "source" {
				source, _ := module.Constant(pair.Value)
				m.sources[name] = strings.ToLower(source)
			}
		}
	}
	// JSON does not tell a block from an object.
	block, object := nested(settings.Body, "required_providers"), settings.Attribute("required_providers")
	if block != nil {
		for name, requirement := range block.Body.Attributes {
			note(name, requirement.Expr)
		}
	} else if object != nil {
		pairs, _ := hcl.ExprMap(object)
		for _, pair := range pairs {
			name, _ := module.Constant(pair.Key)
			note(name, pair.Value)
		}
	}
	if (block != nil || object != nil) && !settings.File.IsOverride {
		m.requirements = settings
	}
}

// isSource takes a source in lower case, with or without its host.
func isSource(source, want string) bool {
	return strings.HasSuffix("/"+source, "/"+strings.ToLower(want))
}

// findObstacle returns what stands in the way of any gate in the module.
func (m *target) findObstacle() string {
	if m.Incomplete {
		return "A file in its folder could not be read, and may refer to it."
	}
	for _, file := range m.Files {
		stem, isJSON := strings.CutSuffix(file.Path, ".json")
		twin := strings.TrimSuffix(stem, filepath.Ext(stem)) +
			map[string]string{".tf": ".tofu", ".tofu": ".tf"}[filepath.Ext(stem)]
		if isJSON {
			twin += ".json"
		}
		if _, err := os.Stat(twin); err == nil {
			return "Terraform and OpenTofu each read only one of " + filepath.Base(file.Path) + " and " +
				filepath.Base(twin) + "."
		}
	}
	for name, source := range m.sources {
		if (name == "readiness") != isSource(source, providerSource) {
			return "Its module's required_providers gives the name " + name + " to " + source + "."
		}
	}
	if m.sources["readiness"] == "" && m.requirements != nil && m.requirements.File.IsJSON {
		return "Its module's required_providers is in a JSON file, where readiness must be added by hand."
	}
	return ""
}

// findIsChild says that the module has callers, or takes variables and configures no provider or backend,
// as one for reuse does.
func (m *target) findIsChild() bool {
	hasVariables, isRoot := false, false
	for _, block := range m.Blocks {
		hasVariables = hasVariables || block.Type == "variable"
		isRoot = isRoot || block.Type == "provider" ||
			block.Type == "terraform" && (nested(block.Body, "backend") != nil || nested(block.Body, "cloud") != nil)
	}
	return len(m.Calls) > 0 || hasVariables && !isRoot
}
