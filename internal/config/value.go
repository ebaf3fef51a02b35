// Package config declares arguments, and reads their values with a path for each problem.
// One reader serves Terraform's validate, plan and apply, and anything else that can make a cty value.
package config

import "terraform-provider-readiness/internal/message"

// State says what there is to read.
type State int

const (
	// Null is a value that was not given.
	Null State = iota
	// Unknown is a value that Terraform learns only during the apply. It may still turn out null.
	Unknown
	// Invalid is a value that its parser refused. The problem has been reported.
	Invalid
	// Valid is a value that was parsed.
	Valid
)

// Node is the place of a value and its state. The fields of a null or unknown object are null or unknown too.
type Node struct {
	path     Path
	problems *Problems
	state    State
	// hasUnknown and hasInvalid cover the value and everything inside it.
	hasUnknown, hasInvalid bool
	// hasContent is false for a null, and for a list, map or object with nothing in it.
	hasContent bool
}

// Path is where the value is.
func (n Node) Path() Path { return n.path }

// IsNull says that the value was not given. It is false while the value is unknown.
func (n Node) IsNull() bool { return n.state == Null }

// IsUnknown says that the value itself is unknown.
func (n Node) IsUnknown() bool { return n.state == Unknown }

// IsInvalid says that the value, or one inside it, was refused.
func (n Node) IsInvalid() bool { return n.hasInvalid }

// IsKnown says that a value was given, whether or not it is valid.
func (n Node) IsKnown() bool { return n.state == Valid || n.state == Invalid }

// HasUnknown says that the value, or one inside it, is unknown.
func (n Node) HasUnknown() bool { return n.hasUnknown }

// IsEmpty says that the value is null, or is known to have nothing in it.
func (n Node) IsEmpty() bool { return !n.hasContent }

// Errorf reports a problem. The reason follows "x is not valid: ", and should name the fix.
func (n Node) Errorf(reason message.Text, values ...any) {
	name, subject := "configuration", message.Text("configuration")
	if len(n.path) > 0 {
		name, subject = n.path.String(), n.path.Text()
	}
	detail := subject + " is not valid: " + message.Format(reason, values...)
	n.problems.add(Problem{Path: n.path, Summary: "Invalid " + name, Detail: message.Sentence(detail)})
}

// Warn reports something that is allowed, but probably not meant.
func (n Node) Warn(summary string, detail message.Text) {
	n.problems.add(Problem{Path: n.path, Warning: true, Summary: summary, Detail: detail})
}

// WarnInTerraform is Warn for something that only Terraform does, such as saving state.
func (n Node) WarnInTerraform(summary string, detail message.Text) {
	n.problems.add(Problem{Path: n.path, Warning: true, AboutTerraform: true, Summary: summary, Detail: detail})
}

// ConflictsWith reports an error on this value if the other is given too.
func (n Node) ConflictsWith(other Node) {
	if n.IsKnown() && other.IsKnown() {
		n.Errorf("it cannot be set together with %s. Remove one of the two", other.path.Name())
	}
}

// Requires reports an error on this object if it is given without the field.
func (n Node) Requires(field Node) {
	if n.IsKnown() && field.IsNull() {
		n.Errorf("it needs %s", field.path.Name())
	}
}

// Value is a parsed argument.
type Value[T any] struct {
	Node
	value T
}

// Get returns the parsed value. A string, number or bool that is not Valid gives the zero value,
// so nothing may act on a configuration that has an error or an unknown value.
func (v Value[T]) Get() T { return v.value }

// Or returns the parsed value, or the default if it is not Valid.
func (v Value[T]) Or(fallback T) T {
	if v.state != Valid {
		return fallback
	}
	return v.value
}

// Pointer returns the parsed value, or nil if it is not Valid.
func (v Value[T]) Pointer() *T {
	if v.state != Valid {
		return nil
	}
	return &v.value
}

// List is a parsed list.
type List[T any] struct {
	Node
	Items []Value[T]
}

// Values returns each item's value.
func (l List[T]) Values() []T {
	var values []T
	for _, item := range l.Items {
		values = append(values, item.value)
	}
	return values
}

// Map is a parsed map.
type Map[T any] struct {
	Node
	Entries map[string]Value[T]
}

// Values returns each entry's value.
func (m Map[T]) Values() map[string]T {
	values := map[string]T{}
	for key, entry := range m.Entries {
		values[key] = entry.value
	}
	return values
}

// Distinct drops repeats and keeps the order.
func Distinct[T comparable](all []T) []T {
	var kept []T
	seen := map[T]bool{}
	for _, value := range all {
		if !seen[value] {
			seen[value], kept = true, append(kept, value)
		}
	}
	return kept
}
