package provider

import (
	"maps"
	"math/big"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/message"
)

func as[T any](value tftypes.Value) (converted T) {
	if err := value.As(&converted); err != nil {
		panic(err) // Each caller has checked the type.
	}
	return converted
}

// toCty gives lists as tuples and maps as objects, which need no element type.
func toCty(value tftypes.Value) cty.Value {
	switch {
	case !value.IsKnown():
		return cty.DynamicVal
	case value.IsNull():
		return cty.NullVal(cty.DynamicPseudoType)
	}
	switch value.Type().(type) {
	case tftypes.List:
		var items []cty.Value
		for _, item := range as[[]tftypes.Value](value) {
			items = append(items, toCty(item))
		}
		return cty.TupleVal(items)
	case tftypes.Map, tftypes.Object:
		fields := map[string]cty.Value{}
		for name, field := range as[map[string]tftypes.Value](value) {
			fields[name] = toCty(field)
		}
		return cty.ObjectVal(fields)
	}
	switch {
	case value.Type().Is(tftypes.Bool):
		return cty.BoolVal(as[bool](value))
	case value.Type().Is(tftypes.Number):
		return cty.NumberVal(new(as[big.Float](value)))
	}
	return cty.StringVal(as[string](value))
}

func fromCty(value cty.Value, to tftypes.Type) tftypes.Value {
	switch {
	case !value.IsKnown():
		return tftypes.NewValue(to, tftypes.UnknownValue)
	case value.IsNull():
		return tftypes.NewValue(to, nil)
	}
	switch to := to.(type) {
	case tftypes.List:
		items := []tftypes.Value{}
		for _, item := range value.AsValueSlice() {
			items = append(items, fromCty(item, to.ElementType))
		}
		return tftypes.NewValue(to, items)
	case tftypes.Map:
		entries := map[string]tftypes.Value{}
		for key, entry := range value.AsValueMap() {
			entries[key] = fromCty(entry, to.ElementType)
		}
		return tftypes.NewValue(to, entries)
	}
	switch value.Type() {
	case cty.Bool:
		return tftypes.NewValue(to, value.True())
	case cty.Number:
		return tftypes.NewValue(to, value.AsBigFloat())
	}
	return tftypes.NewValue(to, value.AsString())
}

// withResults returns the object with the results in it. The framework's SetAttribute would walk the whole schema for each one.
func withResults(object tftypes.Value, results config.Results) tftypes.Value {
	fields := maps.Clone(as[map[string]tftypes.Value](object))
	for name, value := range results {
		fields[name] = fromCty(value, fields[name].Type())
	}
	return tftypes.NewValue(object.Type(), fields)
}

// completed is the plan, with the results in the places that it left unknown.
func completed(plan tftypes.Value, results config.Results) tftypes.Value {
	planned := as[map[string]tftypes.Value](plan)
	maps.DeleteFunc(results, func(name string, _ cty.Value) bool { return planned[name].IsKnown() })
	return withResults(plan, results)
}

func reportProblems(diags *diag.Diagnostics, problems config.Problems) {
	for _, problem := range problems {
		if problem.Warning {
			diags.AddAttributeWarning(attributePath(problem.Path), problem.Summary, message.Spell(problem.Detail, message.HCL))
		} else {
			diags.AddAttributeError(attributePath(problem.Path), problem.Summary, message.Spell(problem.Detail, message.HCL))
		}
	}
}

func attributePath(steps config.Path) path.Path {
	at := path.Empty()
	for _, step := range steps {
		switch step := step.(type) {
		case cty.GetAttrStep:
			at = at.AtName(step.Name)
		case cty.IndexStep:
			if step.Key.Type() == cty.String {
				at = at.AtMapKey(step.Key.AsString())
			} else {
				index, _ := step.Key.AsBigFloat().Int64()
				at = at.AtListIndex(int(index))
			}
		}
	}
	return at
}

func reportResponse(diags *diag.Diagnostics, response gate.Response) {
	for _, warning := range response.Warnings {
		diags.AddWarning(warning.Summary, warning.Detail)
	}
	if response.Failure != nil {
		diags.AddError(response.Failure.Summary, response.Failure.Detail)
	}
}
