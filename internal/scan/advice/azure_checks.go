package advice

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/internal/scan/module"
)

// accessCheck is one block of an access gate.
type accessCheck struct {
	block, argument string
	// value is the argument's. With isList it is a list, which gives a block for each element.
	value  string
	isList bool
}

// addCheck takes the block's other arguments, as lines.
func (d *draft) addCheck(check accessCheck, others ...string) {
	body := func(value string) string {
		return strings.Join(append([]string{check.argument + " = " + value}, others...), "\n")
	}
	if !check.isList {
		d.add("%s {\n%s\n}", check.block, body(check.value))
		return
	}
	d.add("dynamic %q {\nfor_each = %s\ncontent {\n%s\n}\n}", check.block, check.value, body(check.block+".value"))
}

// allowEmpty lets the gate open for a caller whose collections are all empty.
func (d *draft) allowEmpty() {
	if !slices.ContainsFunc(d.lines, func(block string) bool { return !strings.HasPrefix(block, "dynamic ") }) {
		d.add("allow_empty = true")
	}
}

// asTrigger is the check's value as one string.
func (check accessCheck) asTrigger() string {
	if check.isList {
		return `join(",", ` + check.value + ")"
	}
	return check.value
}

// callOf is the block in the wait's module that calls the node's module, if there is just one.
func (d *draft) callOf(n *module.Node) *module.Node {
	var found *module.Node
	for _, call := range n.Module().Calls {
		if call.File.Module == d.module {
			if found != nil {
				return nil
			}
			found = d.module.Index().Node(call.Address())
		}
	}
	return found
}

// argumentHere finds an argument's expression in the wait's module: in the block itself, or in the call that
// passes it on to a block that always exists. The node is nil if there is none that the gate can read.
func (d *draft) argumentHere(n *module.Node, argument string) (*module.Node, string) {
	if n.Module() != d.module {
		name, isVariable := strings.CutPrefix(n.Text(n.Attribute(argument)), "var.")
		if !isVariable || repetition(n.Block) != "" {
			return nil, ""
		}
		if n, argument = d.callOf(n), name; n == nil {
			return nil, ""
		}
	}
	read := module.References(n.Attribute(argument), n.Attribute("count"), n.Attribute("for_each"))
	if !sets(n, argument) || d.dependsOnWait(read, map[*module.Node]bool{}) {
		return nil, ""
	}
	return n, n.Text(n.Attribute(argument))
}

var (
	instanceSymbol = regexp.MustCompile(`(^|[^\w.-])(?:each\.(key|value)|count\.(index))\b`)
	// A heredoc cannot be moved into brackets, and an inner loop could hide the names of ours.
	unsafeInLoop = regexp.MustCompile(`<<|\bfor\s`)
)

// forInstances takes an expression that is valid in the block. Where the block repeats, the result is a list,
// which is empty for a caller that makes no instance: the expression may then be null, or out of range.
func (d *draft) forInstances(n *module.Node, check accessCheck) (_ accessCheck, ok bool) {
	if n == nil || check.value == "" || unsafeInLoop.MatchString(check.value) {
		return check, false
	}
	if theirs := repetition(n.Block); theirs == "" || theirs == repetition(d.Block) {
		return check, true
	}
	loop := "index in range(" + n.Text(n.Attribute("count")) + ")"
	if collection := n.Attribute("for_each"); collection != nil {
		loop = "key, value in " + n.Text(collection)
		if _, isConditional := collection.(*hclsyntax.ConditionalExpr); isConditional {
			loop = "key, value in (" + n.Text(collection) + ")"
		}
	}
	check.value = "distinct([for " + loop + " : " + instanceSymbol.ReplaceAllString(check.value, "$1$2$3") + "])"
	check.isList = true
	return check, !strings.Contains(loop, "<<")
}

// attributeReference splits a reference such as a.b[0].id into the address, the key and the attribute.
var attributeReference = regexp.MustCompile(`^((?:data\.)?[\w-]+\.[\w-]+)(\[[^\[\]]+])?\.([\w-]+)$`)

// sibling turns an expression that reads a resource of the kind into one that reads another of its attributes.
// It follows locals and a child module's outputs, and is empty if the resource is out of reach.
func sibling(m *module.Module, text, kind, attribute string) string {
	for range 10 {
		if local := m.Index().Node(text); local != nil && local.Value != nil {
			text = local.Text(local.Value)
		}
	}
	parts := attributeReference.FindStringSubmatch(text)
	if parts == nil {
		return ""
	}
	instance := parts[1] + parts[2]
	if strings.HasPrefix(strings.TrimPrefix(instance, "data."), kind+".") {
		return instance + "." + attribute
	}
	name, isCall := strings.CutPrefix(parts[1], "module.")
	child := m.Children[name]
	if !isCall || child == nil || child.Index().Node("output."+parts[3]) == nil {
		return ""
	}
	output := child.Index().Node("output." + parts[3])
	inner := attributeReference.FindStringSubmatch(output.Text(output.Attribute("value")))
	if inner == nil || !strings.HasPrefix(inner[1], kind+".") {
		return ""
	}
	if found := outputOf(child, inner[1]+inner[2], attribute); found != "" {
		return instance + "." + found
	}
	return ""
}

// outputOf is how a caller reads an attribute of a resource in the module, after the call's address, or empty.
func outputOf(m *module.Module, instance, attribute string) string {
	address, _, _ := strings.Cut(instance, "[")
	for _, use := range m.Index().Uses(address) {
		if use.User.Type != "output" || use.User.Attribute("sensitive") != nil {
			continue
		}
		switch use.User.Text(use.User.Attribute("value")) {
		case instance + "." + attribute:
			return use.User.Labels[0]
		case instance:
			return use.User.Labels[0] + "." + attribute
		}
	}
	return ""
}
