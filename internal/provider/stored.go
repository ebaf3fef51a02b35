package provider

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-readiness/internal/config"
)

// Any planned change of a gate defers the data sources behind it, which can replace their users. So an edit of how a gate
// waits must plan nothing. Terraform lets a provider plan the stored value in place of the configured one if:
//
//   - the stored value is not null, so an unset argument is stored as "" or false;
//   - the argument is computed, so that it may have a value while it is not configured;
//   - its block, if it has one, is present whether or not it is written, which is the nesting mode "group".
//
// A wait reads the configuration, so only Read and Delete ever see these stored values.

// plannedArguments is the configuration, with the stored value of each argument that keep accepts.
func plannedArguments(arguments []config.Argument, configured, prior tftypes.Value, keep func(config.Argument) bool) tftypes.Value {
	return editValues(arguments, configured, prior, func(a config.Argument, value, stored tftypes.Value) tftypes.Value {
		switch {
		case a.IsWriteOnly:
			return tftypes.NewValue(value.Type(), nil)
		case !a.IsHowToWait():
			return value
		case !stored.IsNull() && keep(a):
			return stored
		case value.IsNull():
			return unset(value.Type())
		}
		return value
	})
}

// toStored fills in a state that no plan has made: one that is imported, moved, or from an earlier release.
func toStored(arguments []config.Argument, state tftypes.Value) tftypes.Value {
	return plannedArguments(arguments, state, tftypes.Value{}, nil)
}

// fromStored makes the unset arguments of a state null again.
func fromStored(arguments []config.Argument, state tftypes.Value) tftypes.Value {
	return editValues(arguments, state, tftypes.Value{}, func(a config.Argument, value, _ tftypes.Value) tftypes.Value {
		if a.IsHowToWait() && value.Equal(unset(value.Type())) {
			return tftypes.NewValue(value.Type(), nil)
		}
		return value
	})
}

func unset(of tftypes.Type) tftypes.Value {
	if of.Is(tftypes.Bool) {
		return tftypes.NewValue(of, false)
	}
	return tftypes.NewValue(of, "")
}

// editValues passes each argument that is not nested through edit, with the value at the same place in prior.
func editValues(arguments []config.Argument, object, prior tftypes.Value,
	edit func(a config.Argument, value, prior tftypes.Value) tftypes.Value) tftypes.Value {
	if object.IsNull() || !object.IsKnown() {
		return object
	}
	fields, before := maps.Clone(as[map[string]tftypes.Value](object)), orNone[map[string]tftypes.Value](prior)
	for _, a := range arguments {
		switch value := fields[a.Name]; {
		case a.Nesting == config.NotNested:
			fields[a.Name] = edit(a, value, before[a.Name])
		case a.IsHowToWait() && value.IsNull():
			fields[a.Name] = editValues(a.Fields(), allNull(value.Type()), before[a.Name], edit)
		case value.Type().Is(tftypes.Object{}):
			fields[a.Name] = editValues(a.Fields(), value, before[a.Name], edit)
		case value.IsKnown() && !value.IsNull():
			items := slices.Clone(as[[]tftypes.Value](value))
			itemsBefore, itemFields := make([]tftypes.Value, len(items)), a.Fields()
			copy(itemsBefore, orNone[[]tftypes.Value](before[a.Name]))
			for i := range items {
				items[i] = editValues(itemFields, items[i], itemsBefore[i], edit)
			}
			fields[a.Name] = tftypes.NewValue(value.Type(), items)
		}
	}
	return tftypes.NewValue(object.Type(), fields)
}

func orNone[T any](value tftypes.Value) (converted T) {
	if value.IsNull() {
		return converted
	}
	return as[T](value)
}

func allNull(object tftypes.Type) tftypes.Value {
	fields := map[string]tftypes.Value{}
	for name, field := range object.(tftypes.Object).AttributeTypes {
		fields[name] = tftypes.NewValue(field, nil)
	}
	return tftypes.NewValue(object, fields)
}

// groupBlocks sets the nesting mode "group", which the protocol has and the framework does not offer.
func groupBlocks(arguments []config.Argument, schema *tfprotov6.Schema) {
	for _, block := range schema.Block.BlockTypes {
		if slices.ContainsFunc(arguments, func(a config.Argument) bool { return a.Name == block.TypeName && a.IsHowToWait() }) {
			block.Nesting = tfprotov6.SchemaNestedBlockNestingModeGroup
		}
	}
}
