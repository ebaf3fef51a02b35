package plan

import (
	"maps"
	"reflect"
	"slices"
)

// value is JSON from a plan, with the mask of the same shape that is true where it is unknown.
type value struct{ known, mask any }

func (d Diff) after() value  { return value{d.After, d.Unknown} }
func (d Diff) before() value { return value{known: d.Before} }

func (v value) unknown() bool { return v.mask == true }

func (v value) field(name string) value {
	known, _ := v.known.(map[string]any)
	mask, _ := v.mask.(map[string]any)
	return value{known[name], mask[name]}
}

func (v value) elements() []value {
	known, _ := v.known.([]any)
	mask, _ := v.mask.([]any)
	elements := make([]value, len(known))
	for i := range known {
		elements[i].known = known[i]
		if i < len(mask) {
			elements[i].mask = mask[i]
		}
	}
	return elements
}

// fieldNames includes the unknown fields, which only the mask has.
func fieldNames(values ...value) (names []string) {
	for _, v := range values {
		known, _ := v.known.(map[string]any)
		mask, _ := v.mask.(map[string]any)
		names = slices.AppendSeq(slices.AppendSeq(names, maps.Keys(known)), maps.Keys(mask))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (v value) partlyUnknown() bool {
	return v.unknown() || slices.ContainsFunc(v.elements(), value.partlyUnknown) ||
		slices.ContainsFunc(fieldNames(v), func(name string) bool { return v.field(name).partlyUnknown() })
}

// admits says whether next keeps all that is known of v.
func (v value) admits(next value) bool {
	if v.unknown() || next.unknown() {
		return v.unknown()
	}
	switch v.known.(type) {
	case map[string]any:
		_, isObject := next.known.(map[string]any)
		names := fieldNames(v)
		return isObject && slices.Equal(names, fieldNames(next)) &&
			!slices.ContainsFunc(names, func(name string) bool { return !v.field(name).admits(next.field(name)) })
	case []any:
		_, isList := next.known.([]any)
		// The JSON does not tell a set from a list, but a set's order changes only when an unknown in it becomes known.
		return isList && (slices.EqualFunc(v.elements(), next.elements(), value.admits) ||
			v.partlyUnknown() && pairUp(v.elements(), next.elements()))
	}
	return reflect.DeepEqual(v.known, next.known)
}

// pairUp says whether each approved element can have a new one of its own, by augmenting paths.
func pairUp(approved, next []value) bool {
	if len(approved) != len(next) {
		return false
	}
	owner := map[int]int{}
	var place func(i int, tried []bool) bool
	place = func(i int, tried []bool) bool {
		for j := range next {
			if tried[j] || !approved[i].admits(next[j]) {
				continue
			}
			tried[j] = true
			if other, taken := owner[j]; !taken || place(other, tried) {
				owner[j] = i
				return true
			}
		}
		return false
	}
	for i := range approved {
		if !place(i, make([]bool, len(next))) {
			return false
		}
	}
	return true
}

// otherValues names the attributes that next would set to something that was not approved.
func otherValues(approved, next Diff) []string {
	return slices.DeleteFunc(fieldNames(approved.after(), next.after()), func(name string) bool {
		return approved.after().field(name).admits(next.after().field(name)) ||
			approved.is(Update) && approved.keeps(name) && next.keeps(name) // such as an etag
	})
}

func (d Diff) keeps(name string) bool { return d.before().field(name).admits(d.after().field(name)) }

// drifted names the attributes that have changed since the approval, and that next would overwrite or delete.
func drifted(approved, next Diff) []string {
	return slices.DeleteFunc(fieldNames(approved.before(), next.before()), func(name string) bool {
		was, is := approved.before().field(name), next.before().field(name)
		switch {
		case was.admits(is):
			return true
		case next.After == nil:
			// A parent lists its children, which this apply may just have deleted.
			return isCollection(was.known) || isCollection(is.known)
		case approved.is(Update) && next.keeps(name):
			return true
		}
		return name != "id" && next.after().field(name).unknown() // The provider computes it.
	})
}

func isCollection(known any) bool {
	switch known.(type) {
	case []any, map[string]any:
		return true
	}
	return false
}
