package provider

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// arg is a value in a configuration or a state, with its path. What is null or unknown reads as empty, at any depth,
// so one function can read a resource at validate, plan and apply, and report each fault on its attribute.
type arg struct {
	path  path.Path
	value tftypes.Value
	diags *diag.Diagnostics
}

func newArg(value tftypes.Value, diags *diag.Diagnostics) arg {
	return arg{path: path.Empty(), value: value, diags: diags}
}

// unchecked reads a value whose faults are reported elsewhere, or no longer matter.
func unchecked(value tftypes.Value) arg { return newArg(value, &diag.Diagnostics{}) }

// given is also true while the value is unknown, when it may yet turn out null.
func (a arg) given() bool { return !a.value.IsNull() }

func (a arg) unknown() bool { return !a.value.IsKnown() }

// present says that there is a value to read.
func (a arg) present() bool { return a.given() && !a.unknown() }

func (a arg) fullyKnown() bool { return a.value.IsFullyKnown() }

func as[T any](a arg) (value T) {
	if a.present() {
		if err := a.value.As(&value); err != nil {
			panic(fmt.Sprintf("%s is read as another type than its schema has: %v", a.path, err))
		}
	}
	return value
}

func (a arg) text() string { return as[string](a) }

func (a arg) flag() bool { return as[bool](a) }

func (a arg) number() int {
	number := as[big.Float](a)
	whole, _ := number.Int64()
	return int(whole)
}

// field of a null or unknown object is itself null or unknown.
func (a arg) field(name string) arg {
	child := arg{a.path.AtName(name), a.value, a.diags}
	if a.present() {
		var exists bool
		if child.value, exists = as[map[string]tftypes.Value](a)[name]; !exists {
			panic(fmt.Sprintf("%s is not in the schema", child.path))
		}
	}
	return child
}

// needed is field for one that a present object must have.
func (a arg) needed(name string) arg {
	child := a.field(name)
	if a.present() && !child.given() {
		a.refuse("it needs %s", name)
	}
	return child
}

// exclusive refuses an object that has both fields.
func (a arg) exclusive(first, second string) {
	if a.field(first).present() && a.field(second).present() {
		a.field(second).refuse("it cannot be set together with %s. Remove one of the two", first)
	}
}

func (a arg) items() []arg {
	var items []arg
	for i, value := range as[[]tftypes.Value](a) {
		items = append(items, arg{a.path.AtListIndex(i), value, a.diags}.refuseNull())
	}
	return items
}

func (a arg) entries() map[string]arg {
	entries := map[string]arg{}
	for key, value := range as[map[string]tftypes.Value](a) {
		entries[key] = arg{a.path.AtMapKey(key), value, a.diags}.refuseNull()
	}
	return entries
}

// filledList refuses a list that is given but has nothing in it.
func (a arg) filledList() arg {
	if a.present() && a.empty() {
		a.refuse("it is empty, so it would check nothing. Add an element, or leave it out")
	}
	return a
}

func (a arg) refuseNull() arg {
	if !a.given() {
		a.refuse("it is null. Leave the element out")
	}
	return a
}

// texts reads a map of strings.
func (a arg) texts() map[string]string {
	texts := map[string]string{}
	for key, entry := range a.entries() {
		texts[key] = entry.text()
	}
	return texts
}

// empty says that a value is not there, or is a list, map or object that is known to have nothing in it.
func (a arg) empty() bool {
	switch {
	case !a.present():
		return !a.unknown()
	case a.value.Type().Is(tftypes.List{}):
		return len(as[[]tftypes.Value](a)) == 0
	case a.value.Type().Is(tftypes.Map{}):
		return len(as[map[string]tftypes.Value](a)) == 0
	case a.value.Type().Is(tftypes.Object{}):
		return !slices.ContainsFunc(sortedKeys(as[map[string]tftypes.Value](a)), func(name string) bool { return !a.field(name).empty() })
	}
	return false
}

// refuse reports a fault. The reason follows "x is not valid: ", and says how to mend it.
func (a arg) refuse(reason string, values ...any) {
	a.diags.AddAttributeError(a.path, "Invalid "+a.path.String(),
		sentence(fmt.Sprintf("%s is not valid: %s", a.path, fmt.Sprintf(reason, values...))))
}

func (a arg) caution(headline, detail string) { a.diags.AddAttributeWarning(a.path, headline, detail) }

func sentence(text string) string {
	if strings.HasSuffix(text, ".") || strings.HasSuffix(text, "?") {
		return text
	}
	return text + "."
}

// parse reads a string. It returns the zero value for one that is null, unknown or refused.
func parse[T any](a arg, parser func(string) (T, error)) (parsed T) {
	if !a.present() {
		return parsed
	}
	value, err := parser(a.text())
	if err != nil {
		a.refuse("%v", err)
		return parsed
	}
	return value
}

// parseEach reads a list of strings.
func parseEach[T any](a arg, parser func(string) (T, error)) []T {
	var parsed []T
	for _, item := range a.items() {
		parsed = append(parsed, parse(item, parser))
	}
	return parsed
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// distinct drops repeats and keeps the order.
func distinct(names []string) []string {
	var kept []string
	for _, name := range names {
		if !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
	}
	return kept
}
