package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"terraform-provider-readiness/internal/message"
)

// Read fills the arguments' targets from an object. Problems, now and from later calls of Errorf, go to the list.
func Read(object cty.Value, arguments []Argument, problems *Problems) Node {
	root := Node{problems: problems}.child(nil, object)
	root.readFields(object, arguments)
	return root
}

func (n Node) child(path Path, raw cty.Value) Node {
	child := Node{path: path, problems: n.problems, state: Valid}
	switch {
	case !raw.IsKnown():
		child.state, child.hasUnknown, child.hasContent = Unknown, true, true
	case raw.IsNull():
		child.state = Null
	}
	return child
}

func (n *Node) include(child Node) {
	n.hasUnknown = n.hasUnknown || child.hasUnknown
	n.hasInvalid = n.hasInvalid || child.hasInvalid
	n.hasContent = n.hasContent || child.hasContent
}

func (n *Node) invalidate(reason message.Text, values ...any) {
	n.state, n.hasInvalid, n.hasContent = Invalid, true, true
	n.Errorf(reason, values...)
}

func (n *Node) entries(raw cty.Value) map[string]cty.Value {
	if n.state != Valid {
		return nil
	}
	if !raw.Type().IsObjectType() && !raw.Type().IsMapType() {
		n.invalidate("it must be written as { name = value }")
		return nil
	}
	return raw.AsValueMap()
}

func (n *Node) readFields(raw cty.Value, fields []Argument) {
	values := n.entries(raw)
	for _, field := range fields {
		value, given := values[field.Name]
		if n.IsUnknown() {
			value = cty.DynamicVal
		} else if !given {
			value = cty.NullVal(cty.DynamicPseudoType)
		}
		delete(values, field.Name)

		node := field.node
		*node = n.child(n.path.field(field.Name), value)
		if field.allowsNullElements && node.state == Valid {
			kept := node.entries(value)
			maps.DeleteFunc(kept, func(_ string, element cty.Value) bool { return element.IsNull() })
			value = cty.ObjectVal(kept)
		}
		field.fill(value)
		switch {
		case field.nonEmpty && node.IsKnown() && node.IsEmpty():
			node.invalidate("it is empty, so it would check nothing. Add an element, or leave it out")
		case field.IsRequired && node.IsNull() && len(n.path) == 0:
			node.Errorf("it is required")
			n.hasInvalid = true
		case field.IsRequired && node.IsNull() && n.state == Valid:
			n.Requires(*node)
			n.hasInvalid = true
		}
		n.include(*node)
	}
	// Terraform refuses unknown keys itself. The command relies on this check.
	for _, name := range slices.Sorted(maps.Keys(values)) {
		_, err := OneOf(Names(fields)...)(name)
		n.invalidate("%v", cmp.Or(err, fmt.Errorf("%q must be in lower case", name)))
	}
}

// Names lists the arguments' names.
func Names(arguments []Argument) []string {
	names := make([]string, len(arguments))
	for i, argument := range arguments {
		names[i] = argument.Name
	}
	return names
}

func (l *List[T]) filler(fill func(*Value[T], cty.Value)) func(cty.Value) {
	return func(raw cty.Value) {
		if l.Items = nil; l.state != Valid {
			return
		}
		if !raw.Type().IsTupleType() && !raw.Type().IsListType() {
			l.invalidate("it must be a list, written as [ ... ]")
			return
		}
		for i, item := range raw.AsValueSlice() {
			l.Items = append(l.Items, readElement(&l.Node, cty.NumberIntVal(int64(i)), item, fill))
		}
	}
}

func readElement[T any](parent *Node, key, raw cty.Value, fill func(*Value[T], cty.Value)) Value[T] {
	element := Value[T]{Node: parent.child(parent.path.index(key), raw)}
	if element.IsNull() {
		element.Errorf("it is null. Leave the element out")
		element.hasInvalid = true
	}
	fill(&element, raw)
	parent.include(element.Node)
	parent.hasContent = true
	return element
}

// scalar reads a string, a number or a bool.
type scalar[T any] struct {
	ctyType cty.Type
	parse   func(cty.Value) (T, error)
}

func (s scalar[T]) fill(target *Value[T], raw cty.Value) {
	if target.state != Valid {
		return
	}
	converted, err := convert.Convert(raw, s.ctyType)
	if raw.Type() == exactType && s.ctyType == cty.String {
		converted, err = raw, nil
	}
	if err != nil {
		target.invalidate("it must be a %s", s.ctyType.FriendlyName())
	} else if parsed, err := s.parse(converted); err != nil {
		target.invalidate("%v", err)
	} else {
		target.value, target.hasContent = parsed, true
	}
}

func fromString[T any](parse Parser[T]) scalar[T] {
	return scalar[T]{cty.String, func(raw cty.Value) (T, error) { return parse(textOf(raw)) }}
}

func fromNumber(check func(int) error) scalar[int] {
	return scalar[int]{cty.Number, func(raw cty.Value) (int, error) {
		whole, accuracy := raw.AsBigFloat().Int64()
		if accuracy != big.Exact {
			return 0, errors.New("it must be a whole number")
		}
		return int(whole), check(int(whole))
	}}
}
