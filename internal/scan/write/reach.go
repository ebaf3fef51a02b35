package write

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"terraform-provider-readiness/internal/scan/module"
)

// maxFrames bounds the chains of module calls that are told apart. Past it, an output leads to all of its callers.
const maxFrames = 1000

const noOutput, everyOutput = "", "*"

// object is something that a module declares.
type object struct {
	module  *module.Module
	address string
}

// read is a reference that a change would add to a module.
type read struct {
	module *module.Module
	module.Reference
}

// frame is the call through which a search entered a module. Nil stands for any call.
type frame struct {
	call  *module.Block
	outer *frame
}

// place is something that would depend on the gate. For a module call, output says which of its outputs do.
type place struct {
	object
	output string
	via    *frame
}

// reach is all that would wait for a gate in a sleep's place, in any module.
type reach struct {
	// gates holds the sleeps whose gates, already decided on, will read an object.
	gates  map[object][]*module.Block
	seen   map[place]bool
	frames map[frame]*frame
	// outputs has each object that is reached, with the outputs of its places.
	outputs map[object][]string
	// readers are the data sources, and the modules that may have some, which a new gate would defer.
	readers []*module.Block
}

func reachOf(sleep *module.Block, gates map[object][]*module.Block) *reach {
	r := &reach{gates: gates, seen: map[place]bool{}, frames: map[frame]*frame{}, outputs: map[object][]string{}}
	own := place{object: object{sleep.File.Module, sleep.Address()}, output: everyOutput}
	r.visit(own)
	r.leave(own, noOutput)
	return r
}

// has says that what the reference reads would wait for the gate.
func (r *reach) has(found read) bool {
	at := object{found.module, found.Address}
	return slices.ContainsFunc(r.outputs[at], func(output string) bool {
		return !readsAnotherOutput(place{object: at, output: output}, found.Reference)
	})
}

// leave goes on at the call of the place's module.
func (r *reach) leave(from place, output string) {
	calls, outer := from.module.Calls, (*frame)(nil)
	if from.via != nil {
		calls, outer = []*module.Block{from.via.call}, from.via.outer
	}
	for _, call := range calls {
		r.visit(place{object{call.File.Module, call.Address()}, output, outer})
	}
}

// enter goes on at an address in the module that the call leads to.
func (r *reach) enter(call *module.Block, outer *frame, address string) {
	key := frame{call, outer}
	if r.frames[key] == nil && len(r.frames) < maxFrames {
		r.frames[key] = &key
	}
	r.visit(place{object{childOf(call), address}, everyOutput, r.frames[key]})
}

// childOf is nil unless the block calls a module that was read.
func childOf(call *module.Block) *module.Module {
	if call.Type != "module" || len(call.Labels) != 1 {
		return nil
	}
	return call.File.Module.Children[call.Labels[0]]
}

func (r *reach) visit(at place) {
	if r.seen[at] {
		return
	}
	r.seen[at], r.outputs[at.object] = true, append(r.outputs[at.object], at.output)
	kind, name, _ := strings.Cut(at.address, ".")
	switch kind {
	case "output":
		r.leave(at, name)
	case "module":
		r.leave(at, noOutput)
	}
	for _, sleep := range r.gates[at.object] {
		r.visit(place{object{sleep.File.Module, sleep.Address()}, everyOutput, nil})
	}
	for _, u := range at.module.Index().Uses(at.address) {
		if u.Argument == "depends_on" || !readsAnotherOutput(at, u.Reference) {
			if isDeferred(kind, u) {
				r.readers = append(r.readers, u.User.Block)
			}
			r.visitUser(at, u.User, u.Argument)
		}
	}
}

func (r *reach) visitUser(from place, user *module.Node, argument string) {
	next := place{object{from.module, user.Address}, everyOutput, from.via}
	switch child := childOf(user.Block); {
	case user.Type == "provider" && len(user.Labels) == 1:
		alias, _ := module.Constant(user.Attribute("alias"))
		r.visitProvider(from, strings.TrimSuffix(user.Labels[0]+"."+alias, "."))
		return
	case child != nil && child.Index().Node("var."+argument) != nil:
		r.enter(user.Block, from.via, "var."+argument)
		next.output = noOutput
	case child != nil && !r.seen[next]:
		// A meta-argument holds back all that is in the module.
		r.visit(next)
		for _, inner := range child.Blocks {
			r.enter(user.Block, from.via, inner.Address())
		}
	}
	r.visit(next)
}

// visitProvider goes on at all that uses a provider's configuration, such as aws or aws.west.
func (r *reach) visitProvider(from place, name string) {
	at := place{object{from.module, "provider " + name}, everyOutput, from.via}
	if r.seen[at] {
		return
	}
	r.seen[at] = true
	for _, block := range from.module.Blocks {
		if child := childOf(block); child != nil {
			for _, inner := range passedAs(block, name) {
				r.enterProvider(block, from.via, inner)
			}
		} else if block.Type == "module" && len(passedAs(block, name)) > 0 || providerUsedBy(block) == name {
			r.visit(place{object{from.module, block.Address()}, everyOutput, from.via})
		}
	}
}

func (r *reach) enterProvider(call *module.Block, outer *frame, name string) {
	r.enter(call, outer, "")
	r.visitProvider(place{object: object{module: childOf(call)}, via: r.frames[frame{call, outer}]}, name)
	r.visit(place{object{call.File.Module, call.Address()}, noOutput, outer})
}

// passedAs lists the names that a provider's configuration has in a called module.
func passedAs(call *module.Block, name string) (names []string) {
	isInherited := !strings.Contains(name, ".")
	if passed := call.Attribute("providers"); passed != nil {
		pairs, _ := hcl.ExprMap(passed)
		for _, pair := range pairs {
			key := string(pair.Key.Range().SliceBytes(call.File.Source))
			isInherited = isInherited && key != name
			if value := string(pair.Value.Range().SliceBytes(call.File.Source)); configurationIn(value) == name {
				names = append(names, configurationIn(key))
			}
		}
	}
	if isInherited {
		names = append(names, name)
	}
	return names
}

// providerUsedBy is empty for a block that uses none.
func providerUsedBy(block *module.Block) string {
	if !slices.Contains([]string{"resource", "data", "ephemeral"}, block.Type) {
		return ""
	}
	if chosen := block.Attribute("provider"); chosen != nil {
		return configurationIn(block.Text(chosen))
	}
	name, _, _ := strings.Cut(block.Labels[0], "_")
	return name
}

// configurationIn drops the quotes of old code, and OpenTofu's instance key.
func configurationIn(text string) string {
	name, _, _ := strings.Cut(strings.Trim(text, `"`), "[")
	return name
}

func readsAnotherOutput(call place, r module.Reference) bool {
	name, isCall := strings.CutPrefix(call.address, "module.")
	child := call.module.Children[name]
	if !isCall || child == nil || r.Argument == "depends_on" || call.output == everyOutput ||
		call.output != noOutput && slices.Contains(r.Steps, call.output) {
		return false
	}
	return slices.ContainsFunc(r.Steps, func(step string) bool { return child.Index().Node("output."+step) != nil })
}
