package advice

import (
	"regexp"
	"strings"

	"terraform-provider-readiness/internal/scan/module"
)

// attributeReference splits a reference such as a.b[0].id into the address, the key and the attribute.
var attributeReference = regexp.MustCompile(`^((?:data\.)?[\w-]+\.[\w-]+)(\[[^\[\]]+])?\.([\w-]+)$`)

// choiceOfReferences splits a choice on one variable, such as between a new vault and one that exists.
var choiceOfReferences = regexp.MustCompile(`^(var\.[\w-]+) \? (\S+) : (\S+)$`)

// otherAttribute turns an expression that reads a resource of the kind into one that reads another of its attributes.
// It follows locals and a child module's outputs, and is empty if the resource is out of reach.
func otherAttribute(m *module.Module, text, kind, attribute string) string {
	for range 10 {
		if local := m.Index().Node(text); local != nil && local.Value != nil {
			text = local.Text(local.Value)
		}
	}
	choice := choiceOfReferences.FindStringSubmatch(text)
	if choice == nil {
		return siblingOfReference(m, text, kind, attribute)
	}
	yes, no := siblingOfReference(m, choice[2], kind, attribute), siblingOfReference(m, choice[3], kind, attribute)
	if yes == "" || no == "" {
		return ""
	}
	return choice[1] + " ? " + yes + " : " + no
}

func siblingOfReference(m *module.Module, text, kind, attribute string) string {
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
