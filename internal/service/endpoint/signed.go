package endpoint

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/jsonpath"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

// Service knows the replies of the API behind a signed check.
type Service interface {
	// JudgeError reads a 4xx or 5xx that the check does not accept.
	JudgeError(httpcall.Reply) wait.Observation
	// JudgeRedirect is nil unless the service uses this redirect to refuse a request.
	JudgeRedirect(httpcall.Reply) *wait.Observation
	// JudgeAccepted reads a reply whose status the check accepts. It is nil if that can be the service's answer to the
	// URL that was asked, before any redirect. hasState says that the user's state_path found something in it.
	// hasPattern says that the user's body_regex tells the service's body from others, so that no header has to.
	JudgeAccepted(asked *url.URL, reply httpcall.Reply, hasState, hasPattern bool) *wait.Observation
}

var (
	signInPath = regexp.MustCompile(`(?i)/(log[-_]?[io]n|sign[-_]?in|sso|saml2?|authorize|oauth2/start)(\.\w+)?/?$|` +
		`^/(\.auth/)?login/`)
	signInTitle = regexp.MustCompile(`(?i)\b(log|sign)[- ]?[io]n\b`)
)

const signInHint = "The request was sent to a sign-in page, which does not show that the service is ready. " +
	"Check the credentials, the address, and any proxy in front of it."

// redirectsToSignIn is false for a check of the sign-in page itself.
func (e HTTP) redirectsToSignIn(reply httpcall.Reply) bool {
	if !reply.Redirect() || signInPath.MatchString(e.URL.Path) {
		return false
	}
	next, err := httpcall.ResolveURL(reply.URL, reply.Header.Get("Location"))
	return err == nil && signInPath.MatchString(next.Path)
}

// refusingRedirect is nil unless the reply turns a signed request away, whether or not it would be followed or accepted.
func (e HTTP) refusingRedirect(reply httpcall.Reply) *wait.Observation {
	if e.Service == nil || !reply.Redirect() {
		return nil
	}
	if problem := e.Service.JudgeRedirect(reply); problem != nil || !e.redirectsToSignIn(reply) {
		return problem
	}
	return new(redirectProblem(reply, "to a sign-in page", signInHint))
}

// foreignReply is nil unless something other than the service may have sent a reply that a signed check accepts.
func (e HTTP) foreignReply(reply httpcall.Reply) *wait.Observation {
	switch {
	case e.Service == nil:
		return nil
	case httpcall.Origin(reply.URL) != httpcall.Origin(e.URL) && (reply.IsWebPage() || reply.Status >= http.StatusBadRequest):
		seen := reply.Observe("", "")
		seen.State, seen.Detail = seen.State+" from another origin", httpcall.Origin(reply.URL)
		seen.Doubt(observe.DefaultGrace, "A redirect led to a host that gets no credential, so its page or error "+
			"says nothing of the service. Check the credentials, the address, and any proxy in front of it.")
		return &seen
	case reply.IsWebPage() && signInTitle.MatchString(reply.Excerpt()) && !signInPath.MatchString(e.URL.Path):
		seen := reply.UnexpectedBody()
		seen.Hint = signInHint
		return &seen
	}
	return e.Service.JudgeAccepted(e.URL, reply, e.hasState(reply), e.hasPattern())
}

// hasPattern ignores a pattern that a gateway's usual replies would match too, as `.` does.
func (e HTTP) hasPattern() bool {
	return e.BodyRegex != nil && !slices.ContainsFunc([]string{`{"status":"ok"}`, "{}", "OK"}, e.BodyRegex.MatchString)
}

// hasState ignores a value that the path would give for any JSON, as `!clusters` does.
func (e HTTP) hasState(reply httpcall.Reply) bool {
	if e.StatePath == nil {
		return false
	}
	found, _ := reply.Find(e.StatePath)
	fromNothing, _ := e.StatePath.Find(map[string]any{})
	return found != nil && jsonpath.Text(found) != jsonpath.Text(fromNothing)
}
