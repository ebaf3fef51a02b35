package module

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
)

// installation is a record in .terraform/modules/modules.json. Key is the path of calls from the root, as in "a.b".
type installation struct{ Key, Source, Version, Dir string }

// manifest is what init installed for one root module.
type manifest struct {
	rootDir string
	byKey   map[string]installation
}

// linkRemoteCalls reads the modules that init has installed for a root.
func (l *loader) linkRemoteCalls(root *Module) {
	dir := l.realDirs[root]
	path := filepath.Join(dir, ".terraform", "modules", "modules.json")
	if _, err := os.Stat(path); err != nil || !l.needsRemote(root, map[*Module]bool{}) {
		return
	}
	source, problem := readConfigFile(path)
	var document struct{ Modules []installation }
	if problem != nil || json.Unmarshal(source, &document) != nil {
		return // It is only a cache, so the modules stay unknown.
	}
	installed := manifest{dir, map[string]installation{}}
	for _, record := range document.Modules {
		installed.byKey[record.Key] = record
	}
	l.linkInstalled(installed, root, "")
}

func (l *loader) needsRemote(module *Module, seen map[*Module]bool) bool {
	if l.NeedsRemote == nil || slices.ContainsFunc(module.Blocks, l.NeedsRemote) {
		return true
	}
	seen[module] = true
	for _, child := range module.Children {
		if !seen[child] && l.needsRemote(child, seen) {
			return true
		}
	}
	return false
}

// linkInstalled ends even if modules call each other, since each level needs a longer key in the manifest.
func (l *loader) linkInstalled(installed manifest, module *Module, keyPrefix string) {
	for _, call := range module.Index().ModuleCalls {
		name := call.Labels[0]
		record, found := installed.byKey[keyPrefix+name]
		if !found || module.Index().Node(call.Address) != call {
			continue
		}
		if module.Children[name] == nil && record.satisfies(call) {
			l.link(call.Block, filepath.Join(installed.rootDir, record.Dir))
			l.parseNewModules()
		}
		if child := module.Children[name]; child != nil {
			l.linkInstalled(installed, child, keyPrefix+name+".")
		}
	}
}

// satisfies is false if the call has changed since init.
func (i installation) satisfies(call *Node) bool {
	source, known := mergedConstant(call, "source")
	if !known || isLocalSource(source) || canonicalSource(source) != canonicalSource(i.Source) {
		return false
	}
	wanted, known := mergedConstant(call, "version")
	if wanted == "" {
		return known
	}
	constraints, err := version.NewConstraint(wanted)
	if err != nil {
		return false
	}
	actual, err := version.NewVersion(i.Version)
	return err == nil && constraints.Check(actual)
}

// mergedConstant is an argument's value after overrides. One that is not set is known to be empty.
func mergedConstant(n *Node, name string) (text string, known bool) {
	expression := n.Attribute(name)
	for _, declaration := range n.Module().Index().Declarations(n.Address) {
		if declaration.File.IsOverride && declaration.Attribute(name) != nil {
			expression = declaration.Attribute(name)
		}
	}
	if expression == nil {
		return "", true
	}
	return Constant(expression)
}

// impliedPrefix is what init adds to a short source: a getter, a scheme, or the default registry.
var impliedPrefix = regexp.MustCompile(`^(\w+::)?(\w+://)?(registry\.(terraform\.io|opentofu\.org)/)?`)

// canonicalSource is the same for a source as it is written and as init records it,
// such as github.com/a/b and git::https://github.com/a/b.git.
func canonicalSource(source string) string {
	address, query, _ := strings.Cut(impliedPrefix.ReplaceAllString(source, ""), "?")
	parts := strings.FieldsFunc(address, func(r rune) bool { return r == '/' || r == ':' })
	for i, part := range parts {
		parts[i] = strings.TrimSuffix(part, ".git")
	}
	if values, err := url.ParseQuery(query); err == nil {
		query = values.Encode()
	}
	return strings.Join(parts, "/") + "?" + query
}
