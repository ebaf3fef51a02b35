package rewrite

import (
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/internal/scan"
)

const providerSource = "readiness/readiness"

// use is a reference, and the block that it is in.
type use struct {
	reference
	block *scan.Block
	// user is the address of the block, or of the local.
	user string
}

// index is what all the sleeps of a module need to know about it.
type index struct {
	*scan.Module
	uses  map[string][]use
	taken map[string]bool
	// declared counts the blocks that have an address, since an override file repeats one.
	declared map[string]int
	// sources holds required_providers by local name, and requirements is the block that has them.
	sources      map[string]string
	requirements *scan.Block
	// tests is the text of the module's test files, which can refer to its resources.
	tests string
	// obstacle is findObstacle, run once since it looks at the disk.
	obstacle func() string
}

type indexes map[*scan.Module]*index

func (all indexes) of(module *scan.Module) *index {
	if all[module] != nil {
		return all[module]
	}
	m := &index{Module: module, uses: map[string][]use{}, taken: takenIn(module), declared: map[string]int{}, sources: map[string]string{}}
	m.obstacle = sync.OnceValue(m.findObstacle)
	all[module] = m
	note := func(block *scan.Block, user string, node hclsyntax.Node) {
		for _, found := range references(node) {
			m.uses[found.address] = append(m.uses[found.address], use{found, block, user})
		}
	}
	for _, block := range module.Blocks {
		m.declared[block.Address()]++
		switch block.Type {
		case "locals":
			for name, local := range block.Body.Attributes {
				note(block, "local."+name, local.Expr)
			}
		case "terraform":
			m.noteRequirements(block)
		default:
			note(block, block.Address(), block.Block)
		}
	}
	for _, dir := range []string{module.Dir, filepath.Join(module.Dir, "tests")} {
		entries, _ := os.ReadDir(dir) // Most modules have no tests.
		for _, entry := range entries {
			if name := entry.Name(); entry.Type().IsRegular() && (strings.Contains(name, ".tftest.") || strings.Contains(name, ".tofutest.")) {
				text, _ := os.ReadFile(filepath.Join(dir, name))
				m.tests += string(text)
			}
		}
	}
	return m
}

func (m *index) noteRequirements(settings *scan.Block) {
	note := func(name string, requirement hcl.Expression) {
		m.sources[name] = "hashicorp/" + name
		pairs, _ := hcl.ExprMap(requirement) // A bare version has no source.
		for _, pair := range pairs {
			if literal(pair.Key) == "source" {
				m.sources[name] = strings.ToLower(literal(pair.Value))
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
			note(literal(pair.Key), pair.Value)
		}
	}
	if (block != nil || object != nil) && !settings.File.IsOverride {
		m.requirements = settings
	}
}

func isSource(source, want string) bool { return strings.HasSuffix("/"+source, "/"+want) }

// findObstacle returns what stands in the way of any gate in the module.
func (m *index) findObstacle() string {
	if m.Incomplete {
		return "A file in its folder could not be read, and may refer to it."
	}
	for _, file := range m.Files {
		stem, isJSON := strings.CutSuffix(file.Path, ".json")
		twin := strings.TrimSuffix(stem, filepath.Ext(stem)) + map[string]string{".tf": ".tofu", ".tofu": ".tf"}[filepath.Ext(stem)]
		if isJSON {
			twin += ".json"
		}
		if _, err := os.Stat(twin); err == nil {
			return "Terraform and OpenTofu each read only one of " + filepath.Base(file.Path) + " and " + filepath.Base(twin) + "."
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

// downstream has the address and all that depends on it in the module.
func (m *index) downstream(address string) map[string]bool {
	found := map[string]bool{address: true}
	for queue := []string{address}; len(queue) > 0; queue = queue[1:] {
		for _, u := range m.uses[queue[0]] {
			if !found[u.user] {
				found[u.user] = true
				queue = append(queue, u.user)
			}
		}
	}
	return found
}

// isChild says that the module has callers, or takes variables and configures no provider or backend, as one for reuse does.
func (m *index) isChild() bool {
	hasVariables, isRoot := false, false
	for _, block := range m.Blocks {
		hasVariables = hasVariables || block.Type == "variable"
		isRoot = isRoot || block.Type == "provider" || block.Type == "terraform" && (nested(block.Body, "backend") != nil || nested(block.Body, "cloud") != nil)
	}
	return len(m.Calls) > 0 || hasVariables && !isRoot
}
