package azure

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/jsonpath"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

const maxErrorDetails = 10

// Error is an error as any Azure service reports it.
type Error struct {
	Code, Message string
	// InnerCodes are those of innererror, outermost first. They often hold the real cause.
	InnerCodes []string
	// details are ARM's further errors, as lines.
	details []string
	// foreign marks an error in a shape that gateways use and ARM does not.
	foreign bool
}

// jsonError takes any type for a field, since services and gateways disagree. Field names match in either case.
type jsonError struct {
	Code, Message any
	InnerError    *jsonError
	Details       []jsonError
}

// ReadError finds the error in a reply: in JSON, in XML or in the x-ms-error-code header.
func ReadError(reply httpcall.Reply) Error {
	found := TopLevelError(reply)
	if found.IsEmpty() {
		var body struct {
			jsonError
			Properties struct{ Error jsonError }
		}
		_ = reply.Decode(&body) // A field of another type is skipped, and the rest is still read.
		if found = body.Properties.Error.flatten(); found.IsEmpty() {
			found = body.flatten()
		}
	}
	if code := reply.Header.Get("x-ms-error-code"); found.Code == "" && code != "" {
		found.Code, found.foreign = code, false
	}
	return found
}

// TopLevelError is the error that a whole body stands for, whatever the reply's status.
// A resource's own fields do not count.
func TopLevelError(reply httpcall.Reply) Error {
	if reply.IsMarkup() {
		var root struct {
			XMLName       xml.Name
			Code, Message string
		}
		if xml.Unmarshal(reply.Body, &root) != nil || !strings.EqualFold(root.XMLName.Local, "Error") {
			return Error{}
		}
		return Error{Code: strings.TrimSpace(root.Code), Message: strings.TrimSpace(root.Message), foreign: true}
	}

	var body struct {
		Error              json.RawMessage
		OData              jsonError `json:"odata.error"`
		StatusCode, Status any
		Message, Title     any
	}
	_ = reply.Decode(&body) // What is not an object has no error.
	var nested jsonError
	var text string
	if json.Unmarshal(body.Error, &text) == nil && !meansNoError(text) {
		return Error{Message: text, foreign: true}
	}
	_ = json.Unmarshal(body.Error, &nested)
	for _, found := range []Error{nested.flatten(), body.OData.flatten()} {
		if !found.IsEmpty() {
			return found
		}
	}
	for _, field := range []any{body.StatusCode, body.Status} {
		if status, isNumber := field.(float64); isNumber && status >= 400 && status < 600 {
			return Error{Message: cmp.Or(TextOf(body.Message), TextOf(body.Title), TextOf(status)), foreign: true}
		}
	}
	return Error{}
}

// Some services fill in the error of a successful operation.
func meansNoError(code string) bool {
	return slices.Contains([]string{"", "none", "0"}, observe.Word(code))
}

// TextOf is the text of a JSON value, and empty for null.
func TextOf(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case map[string]any:
		return TextOf(value["value"]) // as OData wraps a message
	}
	return jsonpath.Text(value)
}

// Azure's codes are one word, as ResourceNotFound is. Other clouds and gateways write NOT_FOUND, or a number.
var azureCode = regexp.MustCompile(`^[A-Za-z0-9.]+$`)

func (e jsonError) flatten() Error {
	code, isText := e.Code.(string)
	found := Error{Code: TextOf(e.Code), Message: TextOf(e.Message), foreign: !isText || !azureCode.MatchString(code)}
	if found.Code != "" && meansNoError(found.Code) {
		return Error{}
	}
	for inner := e.InnerError; inner != nil && len(found.InnerCodes) < maxErrorDetails; inner = inner.InnerError {
		if code := TextOf(inner.Code); code != "" {
			found.InnerCodes = append(found.InnerCodes, code)
		}
	}
	for _, detail := range e.Details {
		flat := detail.flatten()
		if found.details = append(append(found.details, flat.String()),
			flat.details...); len(found.details) > maxErrorDetails {
			found.details = append(found.details[:maxErrorDetails], "and more")
			break
		}
	}
	return found
}

// IsEmpty says that no error was found.
func (e Error) IsEmpty() bool { return e.Code == "" && e.Message == "" && len(e.details) == 0 }

func (e Error) String() string { return strings.Trim(e.Code+": "+e.Message, ": ") }

// Codes lists the code and the inner ones.
func (e Error) Codes() []string { return append([]string{e.Code}, e.InnerCodes...) }

// Has looks for any of the codes, in any letter case and among the inner ones too.
func (e Error) Has(codes ...string) bool {
	return slices.ContainsFunc(e.Codes(), func(own string) bool {
		return slices.ContainsFunc(codes, func(code string) bool { return strings.EqualFold(own, code) })
	})
}

// observe starts a pending observation of the reply that held the error.
func (e Error) observe(reply httpcall.Reply) wait.Observation {
	seen := reply.Observe(e.Code, cmp.Or(e.Message, reply.Excerpt()))
	seen.Items, seen.Evidence.InnerCodes = e.SupportLines(reply), e.InnerCodes
	if codes := slices.DeleteFunc(slices.Clone(e.InnerCodes), func(code string) bool { return !observe.IsCode(code) }); len(codes) > 0 {
		seen.State += " (" + strings.Join(codes, ", ") + ")"
	}
	return seen
}

// SupportLines is what Azure support asks for.
func (e Error) SupportLines(reply httpcall.Reply) []string {
	lines := slices.Clone(e.details)
	for _, id := range []string{"request", "correlation-request"} {
		if value := reply.Header.Get("x-ms-" + id + "-id"); value != "" {
			lines = append(lines, fmt.Sprintf("%s id: %s", strings.TrimSuffix(id, "-request"), value))
		}
	}
	return lines
}

// HasRequestID says that the reply has a header that Azure adds to its replies, and that a proxy's own lack.
func HasRequestID(reply httpcall.Reply) bool {
	return slices.ContainsFunc([]string{"x-ms-request-id", "x-ms-correlation-request-id", "x-ms-routing-request-id"},
		func(name string) bool { return reply.Header.Get(name) != "" })
}
