package config_test

import (
	"testing"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"terraform-provider-readiness/internal/config"
)

func roundTrip[T any](result config.Result[T], value T, isSet bool) func(*testing.T) {
	return func(t *testing.T) {
		var zero T
		for _, blank := range []config.Results{nil, {result.Name: cty.NullVal(result.Type)},
			{result.Name: cty.UnknownVal(result.Type)}} {
			equal(t, result.IsSet(blank), false)
			equal(t, result.Get(blank), zero)
		}

		results := config.Results{}
		result.Set(results, value)
		equal(t, result.IsSet(results), isSet)
		equal(t, result.Get(results), value)

		// State gives the value back in its declared type.
		stored, err := convert.Convert(results[result.Name], result.Type)
		equal(t, err, nil)
		equal(t, result.Get(config.Results{result.Name: stored}), value)
	}
}

func TestResults(t *testing.T) {
	for name, test := range map[string]func(*testing.T){
		"string":       roundTrip(config.StringResult("r", ""), "a", true),
		"empty string": roundTrip(config.StringResult("r", ""), "", false),
		"true":         roundTrip(config.BoolResult("r", ""), true, true),
		"false":        roundTrip(config.BoolResult("r", ""), false, true),
		"whole":        roundTrip(config.NumberResult[int]("r", ""), 42, true),
		"fraction":     roundTrip(config.NumberResult[float64]("r", ""), 1.5, true),
		"list":         roundTrip(config.StringsResult("r", ""), []string{"b", "a"}, true),
		"empty list":   roundTrip(config.StringsResult("r", ""), nil, true),
		"map":          roundTrip(config.StringMapResult("r", ""), map[string]string{"a": "x", "b": ""}, true),
		"empty map":    roundTrip(config.StringMapResult("r", ""), map[string]string{}, true),
	} {
		t.Run(name, test)
	}
}

func TestOnlyFloatsAreFractional(t *testing.T) {
	equal(t, config.NumberResult[int]("r", "").Fractional, false)
	equal(t, config.NumberResult[float64]("r", "").Fractional, true)
}
