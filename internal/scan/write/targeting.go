package write

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/internal/scan/module"
)

// maxPaths bounds the instances of one module that are spelled out, since nested calls multiply.
const maxPaths = 1000

// anyKey stands for a key that only a plan can work out.
const anyKey = "[KEY]"

var plainWord = regexp.MustCompile(`^[\w./=-]+$`)

func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// orderDeferrals puts each gate in a later stage than the deferring gates that it waits for. To apply both at once
// would also apply the deferred reads between them. A later gate is no move, since the first apply must have all moves.
func orderDeferrals(changes []change) {
	bySleep := map[object]*change{}
	for i, c := range changes {
		bySleep[object{c.Block.File.Module, c.Block.Address()}] = &changes[i]
	}
	for i, first := range changes {
		if first.behind == nil {
			continue
		}
		for at := range first.behind.outputs {
			if later := bySleep[at]; later != nil && later != &changes[i] {
				later.stage++
				later.keepsSleep, later.fixedTriggers = true, false
			}
		}
	}
}

// instancePath is how one root addresses an instance of a module, as in "module.a[0].".
type instancePath struct {
	root   *module.Module
	prefix string
}

// pathsTo remembers its results in known.
func pathsTo(mod *module.Module, known map[*module.Module][]instancePath) []instancePath {
	paths, isKnown := known[mod]
	if isKnown {
		return paths
	}
	known[mod] = nil // A module that calls itself ends here.
	if len(mod.Calls) == 0 {
		paths = []instancePath{{root: mod}}
	}
	for _, call := range mod.Calls {
		for _, outer := range pathsTo(call.File.Module, known) {
			if len(paths) < maxPaths {
				paths = append(paths, instancePath{outer.root, outer.prefix + call.Address() + keyOf(call) + "."})
			}
		}
	}
	known[mod] = paths
	return paths
}

// keyOf is needed since a -target with no key matches no instance of a repeated module.
func keyOf(call *module.Block) string {
	count := call.Attribute("count")
	switch {
	case count == nil && call.Attribute("for_each") == nil:
		return ""
	case count != nil && isAtMostOne(call, count):
		return "[0]"
	}
	return anyKey
}

func isAtMostOne(call *module.Block, count hclsyntax.Expression) bool {
	if choice, isChoice := count.(*hclsyntax.ConditionalExpr); isChoice {
		return isAtMostOne(call, choice.TrueResult) && isAtMostOne(call, choice.FalseResult)
	}
	return call.Text(count) == "0" || call.Text(count) == "1"
}

// targetWarnings gives, for each root with a gate that defers reads, the commands that apply its gates alone.
func (known targets) targetWarnings(changes []change) (warnings []string) {
	var roots []*module.Module
	paths, stages := map[*module.Module][]instancePath{}, map[*module.Module]map[int][]string{}
	if !slices.ContainsFunc(changes, func(c change) bool { return c.behind != nil }) {
		return nil
	}
	defers := map[*module.Module]bool{}
	for _, c := range changes {
		// Terraform refuses a targeted plan that leaves out either end of any move.
		addresses := []string{c.Block.Address(), c.address()}
		if c.keepsSleep && c.behind == nil {
			continue
		} else if c.keepsSleep {
			addresses = addresses[1:]
		}
		for _, path := range pathsTo(c.Block.File.Module, paths) {
			if stages[path.root] == nil {
				roots, stages[path.root] = append(roots, path.root), map[int][]string{}
			}
			defers[path.root] = defers[path.root] || c.behind != nil
			for _, address := range addresses {
				word := shellWord("-target=" + path.prefix + address)
				stages[path.root][c.stage] = append(stages[path.root][c.stage], word)
			}
		}
	}
	for _, root := range roots {
		if defers[root] {
			warnings = append(warnings, targetWarning(known.of(root), stages[root]))
		}
	}
	return warnings
}

func targetWarning(root *target, stages map[int][]string) string {
	commands := ""
	for _, stage := range slices.Sorted(maps.Keys(stages)) {
		commands += "terraform apply " + strings.Join(stages[stage], " ") + "\n"
	}
	text := "A new gate defers data sources, which can replace their users. "
	if root.isChild() {
		text += "If another module calls this one, run it there, with the call's address before each target. "
	}
	if strings.Contains(commands, anyKey) {
		text += "Repeat a target that has KEY for each instance that terraform state list shows. "
	}
	return text + fmt.Sprintf("If the project in %s has state, run this there after init, before any other apply:",
		root.Dir) + asCode(commands)
}
