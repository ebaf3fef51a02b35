package databricks

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

var (
	// fileAPI answers with a file's own content, which may look like anything.
	fileAPI     = regexp.MustCompile(`^/api/[\d.]+/(fs/files/|workspace-files/|workspace/export$)`)
	missingCode = regexp.MustCompile(`(DOES_NOT_EXIST|NOT_FOUND)$`)
	// notAboutTheObject matches the 404s that come whether or not the object exists.
	notAboutTheObject = AnyOf(`^ENDPOINT_NOT_FOUND\b`, "No API found", "No metastore assigned", "worker env")
)

// isPlatformAPI is false for an app or a driver proxy, whose replies are the user's own.
func isPlatformAPI(target *url.URL) bool {
	return !strings.Contains(target.Hostname(), ".databricksapps.") &&
		(restAPI.MatchString(target.Path) || strings.HasPrefix(target.Path, "/serving-endpoints/"))
}

// JudgeRedirect implements endpoint.Service.
func (t Target) JudgeRedirect(reply httpcall.Reply) *wait.Observation {
	if got := t.Judge(reply); got.Cause == CauseNetwork {
		return &got.Observation
	}
	return nil
}

// JudgeAccepted implements endpoint.Service.
func (t Target) JudgeAccepted(asked *url.URL, reply httpcall.Reply, hasState, hasPattern bool) *wait.Observation {
	if !reply.Success() {
		return t.judgeListedStatus(asked, reply)
	}
	fields, isAPI := envelopeOf(reply), isPlatformAPI(asked)
	switch {
	case hasState && !fields.hasValue("error_code"): // A run's output has an error beside its state.
		return nil
	case fileAPI.MatchString(reply.URL.Path) && IsOwnReply(reply) && !fields.hasValue("error_code"):
		return nil
	case fields.hasValue("Error"), fields.hasValue("Errors"): // as gateways write it
		return new(t.JudgeError(reply))
	case isAPI && reply.IsMarkup():
		return new(reply.UnexpectedBody())
	}
	reply.URL = asked
	if problem := t.JudgeSuccess(reply); problem != nil || !isAPI || hasPattern || IsOwnReply(reply) {
		return problem
	}
	seen := reply.UnexpectedBody()
	seen.Hint = "The reply has none of Databricks' headers, so a proxy or gateway may have sent it. Check the address and " +
		"HTTPS_PROXY. If a proxy removes those headers, set state_path or body_regex to something that only Databricks sends."
	return &seen
}

func (t Target) judgeListedStatus(asked *url.URL, reply httpcall.Reply) *wait.Observation {
	isAPI := isPlatformAPI(asked)
	isSCIM := strings.Contains(string(envelopeOf(reply)["schemas"]), "scim:api:messages:2.0:Error")
	code, text := parseError(reply)
	isOwn := IsOwnReply(reply) || isSCIM || code == "RESOURCE_DOES_NOT_EXIST"
	seen := reply.Observe(code, text)
	switch {
	case isAPI && !isOwn, reply.IsWebPage() && !reply.Redirect() && (isAPI || !isOwn):
		seen.State = reply.Observe("", "").State + " that is not the API's"
		seen.Doubt(observe.DefaultGrace, "The status is listed, but the reply is not in Databricks' own form, "+
			"so a proxy or gateway may have sent it. Check the address and HTTPS_PROXY.")
	case isAPI && reply.Status == http.StatusNotFound &&
		(notAboutTheObject.MatchString(code+" "+text) || (!missingCode.MatchString(code) && !isSCIM && !reply.Empty())):
		seen.Doubt(observe.DefaultGrace, "The status is listed, but this 404 does not say that the object is missing. "+
			"Check the URL's path against the message.")
	default:
		return nil
	}
	return &seen
}
