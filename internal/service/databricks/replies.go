package databricks

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/databricks/databricks-sdk-go/apierr"
	"github.com/databricks/databricks-sdk-go/common"

	"terraform-provider-readiness/internal/cause"
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

// How long a doubtful reply may last, beside observe.DefaultGrace.
const (
	ShortGrace   = time.Minute
	AccessGrace  = 5 * time.Minute
	networkGrace = 10 * time.Minute
)

// Cause is why a request was refused, for the callers that act on it.
type Cause int

// The causes.
const (
	CauseOther Cause = iota
	CauseNetwork
	CauseAccess
	CauseCredentials
	CauseNoWorkers
	CauseNotFound
	CauseThrottled
)

// replyRow is one line of the reply table. It matches if its statuses and its pattern do, where it has them.
type replyRow struct {
	statuses []int
	// pattern is matched against the error code and message, since statuses mislead.
	pattern *regexp.Regexp
	verdict wait.Verdict
	grace   time.Duration
	// label tells apart causes that share a status and a code, so that each has its own grace clock.
	label string
	cause Cause
	// permanent is for a doubtful reply that more time cannot clear.
	permanent bool
	hint      func(Target, httpcall.Reply) message.Text
}

// AnyOf matches any of the expressions, in either letter case.
func AnyOf(phrases ...string) *regexp.Regexp {
	return regexp.MustCompile("(?is)" + strings.Join(phrases, "|"))
}

func fixedHint(hint message.Text) func(Target, httpcall.Reply) message.Text {
	return func(Target, httpcall.Reply) message.Text { return hint }
}

func refusedCredentials(statuses []int, pattern *regexp.Regexp, hint message.Text) replyRow {
	return replyRow{statuses: statuses, pattern: pattern, verdict: wait.Doubtful, grace: observe.DefaultGrace,
		cause: CauseCredentials, permanent: true, hint: fixedHint(hint)}
}

var invalidToken = AnyOf("Invalid access token")

// InvalidGrant matches OAuth's refusal of a key, an assertion or a login.
var InvalidGrant = AnyOf("invalid_grant")

// The first match wins.
var replyTable = []replyRow{
	{pattern: cause.NoWorkers, cause: CauseNoWorkers,
		hint: fixedHint("The workspace's compute plane is still being set up.")},
	{pattern: cause.NoRootStorage,
		hint: fixedHint("The workspace's own storage is not reachable yet. " +
			"If this lasts, check the root storage and its access policy.")},
	{pattern: cause.PermissionNotSpread, hint: fixedHint("A permission has not reached the workspace yet.")},
	{pattern: AnyOf("REQUEST_LIMIT_EXCEEDED", "RESOURCE_EXHAUSTED", "throttled"), cause: CauseThrottled,
		hint: fixedHint(throttledHint)},
	{pattern: AnyOf("ClusterNotReadyException", "Timed out after ", "deadline exceeded", "temporarily[ _]unavailable"),
		hint: fixedHint(startingHint)},

	{pattern: cause.DBFSDisabled, verdict: wait.Failed,
		hint: fixedHint("This workspace has its DBFS root turned off, so waiting cannot help. " +
			"Remove dbfs from ${checks} and ${canaries}.")},
	{pattern: AnyOf("FEATURE_DISABLED"), verdict: wait.Failed,
		hint: fixedHint("The workspace does not have this feature, so waiting cannot help. " +
			"Remove the check, or turn the feature on.")},
	{pattern: AnyOf("LOCATION_OVERLAP", "overlaps with"), verdict: wait.Failed,
		hint: fixedHint("The URL overlaps an existing external location. " +
			"Name that location in ${storage.external_location}.")},
	{pattern: AnyOf("Expected iss claim to be"), verdict: wait.Failed, cause: CauseCredentials,
		hint: fixedHint("The token is from another tenant than the workspace's, so waiting cannot help. Sign in to " +
			"the tenant that the message expects: check ${provider.azure.tenant_id} and ARM_TENANT_ID.")},
	{pattern: AnyOf("Scopes? .* not assigned to the client"), verdict: wait.Failed, cause: CauseCredentials,
		hint: fixedHint("The secret does not have the scope that the message names, so waiting cannot help. " +
			"List the secret's own scopes in ${provider.databricks.scopes}. Without that, sign-in asks for all-apis.")},
	{pattern: AnyOf("does not have required scopes"), verdict: wait.Failed, cause: CauseAccess,
		hint: fixedHint("The token lacks the scope that the message names, so waiting cannot help. Give that scope to the " +
			"token, or to the secret and ${provider.databricks.scopes}. Or remove the check that needs it.")},
	{statuses: []int{405, 501}, verdict: wait.Failed,
		hint: fixedHint("The host does not take that request. Check that ${host} is a workspace, and any proxy in front of it.")},

	{pattern: cause.NoMetastore,
		hint: fixedHint("The workspace has no metastore yet. Check that the gate depends on the metastore assignment.")},
	{pattern: cause.NoIdentityFederation,
		hint: fixedHint("Identity federation is not on yet. It follows the metastore assignment, so check that the " +
			"gate depends on that.")},
	{pattern: cause.NotInWorkspace,
		hint: fixedHint("A principal has not reached the workspace yet. Check that it is assigned to the workspace.")},

	{statuses: []int{403}, verdict: wait.Doubtful, grace: networkGrace, label: " (network refused)", cause: CauseNetwork,
		hint:    networkHint,
		pattern: cause.WorkspaceNetworkDenied},
	refusedCredentials(nil, AnyOf("invalid_client"),
		credentialHint+" The same reply means that the service principal is not assigned to the workspace."),
	refusedCredentials(nil, InvalidGrant, InvalidGrantHint),
	refusedCredentials([]int{401, 403}, invalidToken,
		"The token is bad: it is mistyped, expired or revoked, or is for another workspace. "+credentialHint),
	{statuses: []int{403}, pattern: cause.GoogleAPIDisabled, verdict: wait.Doubtful, grace: AccessGrace,
		hint: fixedHint(cause.GoogleAPIDisabledHint)},
	{statuses: []int{403}, verdict: wait.Doubtful, grace: AccessGrace, cause: CauseAccess, hint: accessHint},
	refusedCredentials([]int{401}, nil, credentialHint),
	{statuses: []int{408}, hint: fixedHint("The workspace, or a proxy in front of it, timed out.")},
	{statuses: []int{429}, cause: CauseThrottled, hint: fixedHint(throttledHint)},
	{statuses: []int{404}, verdict: wait.Doubtful, grace: observe.DefaultGrace, cause: CauseNotFound, hint: notFoundHint},
}

const privateLinkRefusal = "private-link-validation-error"

// Judge reads a reply through the table. It is Ready only as a JSON object that is not an error.
func (t Target) Judge(reply httpcall.Reply) Response {
	got := Response{Reply: reply}
	fields := envelopeOf(reply)
	switch {
	case reply.Err != nil:
		got.Observation = httpcall.Unreachable(reply.Err)
	case reply.Redirect():
		got.Observation = reply.Observe("", "")
		got.Doubt(observe.DefaultGrace, "The API answered with a redirect, which is never followed. "+
			"Check the host, and any proxy or login in front of it.")
		if strings.Contains(reply.Header.Get("Location"), privateLinkRefusal) {
			got.State, got.Detail, got.Cause = got.State+" to the login page", privateLinkRefusal, CauseNetwork
			got.Doubt(networkGrace, networkHint(t, reply))
		}
	case reply.Status >= http.StatusBadRequest:
		return t.judgeError(reply)
	case !reply.Success() || fields == nil:
		got.Observation = reply.UnexpectedBody()
	case fields.isError() || fields.isBareMessage():
		return t.judgeError(reply)
	default:
		got.Observation = reply.WithVerdict(wait.Observation{Verdict: wait.Ready})
	}
	return got
}

// JudgeError reads an error reply through the table.
func (t Target) JudgeError(reply httpcall.Reply) wait.Observation {
	return t.judgeError(reply).Observation
}

func (t Target) judgeError(reply httpcall.Reply) Response {
	code, message := parseError(reply)
	seen := Response{Observation: reply.Observe(code, message), Reply: reply}
	text := code + " " + message
	if reply.IsMarkup() {
		text = reply.Text()
	}
	text = text[:min(len(text), 16<<10)]
	for _, row := range replyTable {
		if (row.statuses == nil || slices.Contains(row.statuses, reply.Status)) &&
			(row.pattern == nil || row.pattern.MatchString(text)) {
			seen.State, seen.Evidence.Matched = seen.State+row.label, observe.MatchedWords(row.pattern, text)
			seen.Verdict, seen.Grace, seen.Hint, seen.Cause = row.verdict, row.grace, row.hint(t, reply), row.cause
			seen.Permanent, seen.Throttled = row.permanent || row.verdict == wait.Failed, row.cause == CauseThrottled
			return seen
		}
	}
	switch {
	case reply.Status >= http.StatusInternalServerError:
		seen.Hint = startingHint
		if !IsOwnReply(reply) {
			seen.Hint += " The reply has none of Databricks' marks, so a proxy or a gateway may have sent it."
		}
	case reply.Success() && !IsOwnReply(reply):
		seen.Doubt(observe.DefaultGrace, "The reply has a success status, but holds an error. "+
			"A gateway or proxy may have sent it: check the host and HTTPS_PROXY.")
	default:
		seen.Doubt(ShortGrace, "")
	}
	return seen
}

// parseError reads the service's code and message from any of the forms that its errors take.
func parseError(reply httpcall.Reply) (code, message string) {
	var oauth struct {
		Code        string `json:"error"`
		Description string `json:"error_description"`
	}
	if reply.Decode(&oauth) == nil && oauth.Code != "" && oauth.Description != "" {
		return oauth.Code, oauth.Description
	}
	if reply.Empty() {
		return "", reply.Header.Get("X-Databricks-Reason-Phrase")
	}

	// The SDK reads only error statuses, and an error can come inside a 200.
	parsed, isAPIError := errors.AsType[*apierr.APIError](apierr.GetAPIError(context.Background(), common.ResponseWrapper{
		Response: &http.Response{
			StatusCode: max(reply.Status, http.StatusBadRequest), Header: reply.Header,
			Request: &http.Request{Method: http.MethodGet, URL: reply.URL},
		},
		ReadCloser: io.NopCloser(bytes.NewReader(reply.Body)),
	}))
	if !isAPIError || (parsed.ErrorCode == "UNKNOWN" && reply.JSONError() != nil) || parsed.Message == "" &&
		parsed.ErrorCode == "<nil>" {
		return "", reply.Excerpt()
	}
	if parsed.ErrorCode == "<nil>" || parsed.ErrorCode == "UNKNOWN" {
		return "", parsed.Message
	}
	return parsed.ErrorCode, parsed.Message
}
