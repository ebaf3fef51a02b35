package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// Nesting says whether an argument is a block, and whether it may be repeated.
type Nesting int

// Every structure is a block, since Terraform refuses a misspelled key in a block and silently drops one in an object.
const (
	NotNested Nesting = iota
	NestedBlock
	NestedBlocks
)

// Effect is what a change of an argument does to a resource.
type Effect int

const (
	// WaitAgain updates the resource in place, and runs its wait.
	WaitAgain Effect = iota
	// UpdateOnly updates the resource in place, with no request.
	UpdateOnly
	// HowToWait plans nothing, unless the gate waits on destroy. The argument is a string, a flag, or a block of them.
	HowToWait
	// HowToDelete is like HowToWait, but a resource that owns its target also reads the argument on delete.
	HowToDelete
	// Replace replaces the resource.
	Replace
)

// Argument declares an argument, and binds it to the field that Read fills.
// It has no default: one in the schema would give every user a diff when it changed.
type Argument struct {
	Name, Description string
	// Type is set unless the argument is nested, and Fields if it is.
	Type    cty.Type
	Nesting Nesting
	Fields  func() []Argument

	IsRequired, IsSensitive, IsWriteOnly bool
	// IsResourceOnly marks an argument that means nothing without state.
	IsResourceOnly bool
	OnChange       Effect

	nonEmpty, allowsNullElements bool
	// node points into the target, and fill parses a value into the target.
	node *Node
	fill func(raw cty.Value)
	// choices is nil unless the argument is a string or a list of them.
	choices func() []string
}

// Node is the state of the argument's target.
func (a Argument) Node() Node { return *a.node }

// Choices lists the values of an argument that takes only certain words.
func (a Argument) Choices() []string {
	if a.choices == nil {
		return nil
	}
	return a.choices()
}

// Required refuses a null.
func (a Argument) Required() Argument {
	a.IsRequired = true
	return a
}

// NonEmpty refuses a list that is given with nothing in it.
func (a Argument) NonEmpty() Argument {
	a.nonEmpty = true
	return a
}

// AllowNullElements lets a map hold nulls, and leaves them out.
func (a Argument) AllowNullElements() Argument {
	a.allowsNullElements = true
	return a
}

// Sensitive hides the value in plans.
func (a Argument) Sensitive() Argument {
	a.IsSensitive = true
	return a
}

// WriteOnly keeps the value out of plans and state.
func (a Argument) WriteOnly() Argument {
	a.IsSensitive, a.IsWriteOnly = true, true
	return a
}

// ResourceOnly leaves the argument out of the forms of a gate that have no state.
func (a Argument) ResourceOnly() Argument {
	a.IsResourceOnly = true
	return a
}

// Changing sets the effect of a change, which is WaitAgain by default.
func (a Argument) Changing(effect Effect) Argument {
	a.OnChange = effect
	return a
}

// IsHowToWait says that a change of the argument changes neither the target nor what is expected of it.
func (a Argument) IsHowToWait() bool { return a.OnChange == HowToWait || a.OnChange == HowToDelete }

// Parser checks a string and converts it. Its error follows "x is not valid: ", and should name the fix.
type Parser[T any] = func(string) (T, error)

// String declares a string.
func String[T any](target *Value[T], name string, parse Parser[T], description string) Argument {
	argument := single(target, name, fromString(parse), description)
	argument.choices = func() []string { return choicesOf(parse) }
	return argument
}

// Strings declares a list of strings.
func Strings[T any](target *List[T], name string, parse Parser[T], description string) Argument {
	argument := list(target, name, fromString(parse), description)
	argument.choices = func() []string { return choicesOf(parse) }
	return argument
}

// StringMap declares a map of strings.
func StringMap[T any](target *Map[T], name string, parse Parser[T], description string) Argument {
	element := fromString(parse)
	return Argument{Name: name, Description: description, Type: cty.Map(cty.String), node: &target.Node, fill: func(raw cty.Value) {
		target.Entries = map[string]Value[T]{}
		entries := target.entries(raw)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			target.Entries[key] = readElement(&target.Node, cty.StringVal(key), entries[key], element.fill)
		}
	}}
}

// Bool declares a flag.
func Bool(target *Value[bool], name, description string) Argument {
	return single(target, name, scalar[bool]{cty.Bool, func(raw cty.Value) (bool, error) { return raw.True(), nil }}, description)
}

// Int declares a whole number.
func Int(target *Value[int], name string, check func(int) error, description string) Argument {
	return single(target, name, fromNumber(check), description)
}

// Ints declares a list of whole numbers.
func Ints(target *List[int], name string, check func(int) error, description string) Argument {
	return list(target, name, fromNumber(check), description)
}

// Block declares a block that may be written once.
func Block(target *Node, name, description string, fields ...Argument) Argument {
	return Argument{Name: name, Description: description, Nesting: NestedBlock, Fields: func() []Argument { return fields },
		node: target, fill: func(raw cty.Value) { target.readFields(raw, fields) }}
}

// Blocks declares a block that may be repeated. With none, the list may be null or empty, so test it with IsEmpty.
func Blocks[T any](target *List[T], name string, fields func(*T) []Argument, description string) Argument {
	return Argument{Name: name, Description: description, Nesting: NestedBlocks,
		Fields: func() []Argument { return fields(new(T)) },
		node:   &target.Node, fill: target.filler(func(item *Value[T], raw cty.Value) { item.readFields(raw, fields(&item.value)) })}
}

func single[T any](target *Value[T], name string, kind scalar[T], description string) Argument {
	return Argument{Name: name, Description: description, Type: kind.ctyType, node: &target.Node,
		fill: func(raw cty.Value) { kind.fill(target, raw) }}
}

func list[T any](target *List[T], name string, kind scalar[T], description string) Argument {
	return Argument{Name: name, Description: description, Type: cty.List(kind.ctyType), node: &target.Node,
		fill: target.filler(kind.fill)}
}

// CodeList writes names for a description.
func CodeList(names []string) string { return "`" + strings.Join(names, "`, `") + "`" }
