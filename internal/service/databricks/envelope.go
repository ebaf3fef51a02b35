package databricks

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/wait"
)

// envelope is the top level of a JSON object, which tells an answer from an error, and the API from a gateway.
type envelope map[string]json.RawMessage

// envelopeOf is nil unless the body is a JSON object.
func envelopeOf(reply httpcall.Reply) envelope { return reply.Members() }

func (e envelope) hasValue(name string) bool {
	return !slices.Contains([]string{"", "null", `""`, "false", "0", "[]", "{}"},
		strings.Join(strings.Fields(string(e[name])), ""))
}

// scalar is a field's text or number.
func (e envelope) scalar(name string) string { return strings.Trim(string(e[name]), `"`) }

// isError knows Databricks' forms of error, and those of gateways that say outright that they are one.
func (e envelope) isError() bool {
	for _, name := range []string{"statusCode", "status", "code"} {
		if status, _ := strconv.Atoi(e.scalar(name)); status >= http.StatusBadRequest && status < 600 {
			return true
		}
	}
	return slices.ContainsFunc([]string{"error_code", "error", "errors", "fault"}, e.hasValue) ||
		strings.Contains(string(e["schemas"]), "scim:api:messages:2.0:Error")
}

// isBareMessage is how many gateways word an error.
func (e envelope) isBareMessage() bool {
	return len(e) == 1 && slices.ContainsFunc([]string{"message", "Message", "detail"}, e.hasValue)
}

// restAPI leaves out an app's own /api/ paths, where a bare message can be the answer.
var restAPI = regexp.MustCompile(`^/api/\d`)

// JudgeSuccess is nil unless a 2xx reply holds an error, or is a web page where the API should have answered.
func (t Target) JudgeSuccess(reply httpcall.Reply) *wait.Observation {
	var path string
	if reply.URL != nil {
		path = reply.URL.Path
	}
	switch fields := envelopeOf(reply); {
	case !reply.Success():
		return nil
	case fields.isError(), fields.isBareMessage() && restAPI.MatchString(path):
		return new(t.JudgeError(reply))
	case reply.IsMarkup() && strings.HasPrefix(path, "/api/"):
		return new(reply.UnexpectedBody())
	}
	return nil
}

const orgIDHeader = "X-Databricks-Org-Id"

// IsOwnReply says that an error reply has Databricks' own headers, or its form of error.
func IsOwnReply(reply httpcall.Reply) bool {
	fields := envelopeOf(reply)
	return reply.Header.Get("X-Databricks-Reason-Phrase") != "" || reply.Header.Get(orgIDHeader) != "" ||
		reply.Header.Get("Server") == "databricks" || (fields.hasValue("error_code") && fields.hasValue("message"))
}
