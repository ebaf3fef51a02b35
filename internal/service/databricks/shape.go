package databricks

import (
	"slices"

	"terraform-provider-readiness/internal/httpcall"
)

// Shape names the fields by which an API's reply is known from a gateway's. Databricks leaves out what is empty, so {}
// fits every shape that this file makes. Nothing fits the zero Shape, so a call that declares none never succeeds.
type Shape struct {
	declared bool
	list     string
	fields   []string
	// trustsHeader accepts any object that comes with Databricks' header. It is for a write whose reply has no documented field.
	trustsHeader bool
}

// ObjectWith is the shape of an object that has any of the fields. Since {} fits, the caller must still demand a value.
func ObjectWith(fields ...string) Shape { return Shape{declared: true, fields: fields} }

// ListOf is the shape of a page whose items are in the named field. Its other fields are by default those of paging.
func ListOf(name string, others ...string) Shape {
	if others == nil {
		others = []string{"next_page_token", "prev_page_token", "has_more"}
	}
	return Shape{declared: true, list: name, fields: others}
}

// Acknowledgment is the shape of the reply to a write that returns nothing.
var Acknowledgment = Shape{declared: true, fields: []string{"cluster_id", "object_id", "credentials_id"}, trustsHeader: true}

func (s Shape) fits(reply httpcall.Reply) bool {
	if !s.declared {
		return false
	}
	fields := envelopeOf(reply)
	if list, has := fields[s.list]; has && s.list != "" {
		return list[0] == '[' || string(list) == "null"
	}
	return len(fields) == 0 || slices.ContainsFunc(s.fields, func(name string) bool { return fields[name] != nil }) ||
		(s.trustsHeader && reply.Header.Get(orgIDHeader) != "")
}
