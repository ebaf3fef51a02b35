package config

import "github.com/zclconf/go-cty/cty"

// Results holds the values of computed attributes by name. Use a Result to read or set one.
type Results map[string]cty.Value

// Output declares a computed attribute.
type Output struct {
	Name, Description string
	Type              cty.Type
	// Fractional marks a number that need not be whole.
	Fractional bool
}

// Result is an Output with its Go type.
type Result[T any] struct {
	Output
	encode func(T) cty.Value
	decode func(cty.Value) T
}

// Set stores the value.
func (r Result[T]) Set(results Results, value T) { results[r.Name] = r.encode(value) }

// IsSet says whether the results hold a value that is not null.
func (r Result[T]) IsSet(results Results) bool {
	value, found := results[r.Name]
	return found && value.IsKnown() && !value.IsNull()
}

// Get returns the stored value, or the zero value.
func (r Result[T]) Get(results Results) (value T) {
	if r.IsSet(results) {
		value = r.decode(results[r.Name])
	}
	return value
}

// StringResult declares a string, which is null when it is empty.
func StringResult(name, description string) Result[string] {
	return Result[string]{Output{Name: name, Description: description, Type: cty.String}, func(text string) cty.Value {
		if text == "" {
			return cty.NullVal(cty.String)
		}
		return cty.StringVal(text)
	}, cty.Value.AsString}
}

// BoolResult declares a flag.
func BoolResult(name, description string) Result[bool] {
	return Result[bool]{Output{Name: name, Description: description, Type: cty.Bool}, cty.BoolVal, cty.Value.True}
}

// NumberResult declares a number.
func NumberResult[T int | float64](name, description string) Result[T] {
	_, fractional := any(T(0)).(float64)
	return Result[T]{Output{name, description, cty.Number, fractional},
		func(number T) cty.Value { return cty.NumberFloatVal(float64(number)) },
		func(value cty.Value) T {
			number, _ := value.AsBigFloat().Float64()
			return T(number)
		}}
}

// StringsResult declares a list of strings.
func StringsResult(name, description string) Result[[]string] {
	return Result[[]string]{Output{Name: name, Description: description, Type: cty.List(cty.String)}, func(texts []string) cty.Value {
		var values []cty.Value
		for _, text := range texts {
			values = append(values, cty.StringVal(text))
		}
		return cty.TupleVal(values)
	}, func(value cty.Value) (texts []string) {
		for _, element := range value.AsValueSlice() {
			texts = append(texts, element.AsString())
		}
		return texts
	}}
}

// StringMapResult declares a map of strings.
func StringMapResult(name, description string) Result[map[string]string] {
	output := Output{Name: name, Description: description, Type: cty.Map(cty.String)}
	return Result[map[string]string]{output, func(texts map[string]string) cty.Value {
		values := map[string]cty.Value{}
		for key, text := range texts {
			values[key] = cty.StringVal(text)
		}
		return cty.ObjectVal(values)
	}, func(value cty.Value) map[string]string {
		texts := map[string]string{}
		for key, element := range value.AsValueMap() {
			texts[key] = element.AsString()
		}
		return texts
	}}
}
