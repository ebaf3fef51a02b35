package config

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// Changed lists the arguments that differ between two objects, or that are unknown.
// It ignores write-only values, which state does not have.
func Changed(arguments []Argument, before, after cty.Value) []Argument {
	return slices.DeleteFunc(slices.Clone(arguments), func(a Argument) bool {
		return a.same(before.GetAttr(a.Name), after.GetAttr(a.Name))
	})
}

func (a Argument) same(before, after cty.Value) bool {
	switch {
	case a.IsWriteOnly:
		return true
	case !before.IsKnown() || !after.IsKnown():
		return false
	case a.OnChange == Replace && isEmpty(before) && isEmpty(after):
		return true // Writing triggers = {} is no reason to replace anything.
	case a.Nesting == NestedBlocks && isEmpty(before) && isEmpty(after):
		return true
	case before.IsNull() || after.IsNull():
		return before.IsNull() == after.IsNull()
	case a.Nesting == NestedBlock:
		return len(Changed(a.Fields(), before, after)) == 0
	case a.Nesting == NestedBlocks:
		a.Nesting = NestedBlock
		return slices.EqualFunc(before.AsValueSlice(), after.AsValueSlice(), a.same)
	}
	return after.IsWhollyKnown() && before.RawEquals(after)
}

func isEmpty(value cty.Value) bool {
	return value.IsNull() || (value.CanIterateElements() && value.LengthInt() == 0)
}
