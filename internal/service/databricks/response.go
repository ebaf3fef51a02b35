package databricks

import (
	"net/http"
	"regexp"
	"time"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/wait"
)

// Response is a judged reply. It is Ready when the API gave a JSON object of the call's shape that is not an error.
type Response struct {
	wait.Observation
	Reply httpcall.Reply
	Cause Cause
}

// OK says that the call succeeded.
func (r Response) OK() bool { return r.Verdict == wait.Ready }

// WriteStatus says whether a write took effect, as far as the reply tells.
func (r Response) WriteStatus() httpcall.WriteStatus {
	if r.OK() {
		return httpcall.Written
	}
	return r.Reply.WriteStatus(r.Evidence.Code != "" || IsOwnReply(r.Reply))
}

// NotFound says that Databricks itself reports the object missing. A proxy can send a bare 404, or NOT_FOUND, too.
func (r Response) NotFound() bool {
	code := r.Evidence.Code
	return (r.Reply.Status == http.StatusNotFound || r.Reply.Status == http.StatusBadRequest) && !r.Reply.IsMarkup() &&
		(code == "RESOURCE_DOES_NOT_EXIST" || (code == "NOT_FOUND" && IsOwnReply(r.Reply)))
}

// NamesMissingObject says that the service knows the API, and not the object that was asked for.
func (r Response) NamesMissingObject() bool { return namesMissingObject(r.Reply) }

// ErrorMatches looks at the error's code and message.
func (r Response) ErrorMatches(pattern *regexp.Regexp) bool {
	return !r.OK() && pattern.MatchString(r.Evidence.Code+" "+r.Evidence.Text)
}

// InStep labels the observation as that of an earlier step, and not of the check's main request.
func (r Response) InStep(step string) *wait.Observation { return new(r.Preliminary(step)) }

// Pending is for a good reply that is not yet the awaited one.
func (r Response) Pending(state string, hint message.Text) Response {
	return Response{Observation: r.Reply.WithVerdict(wait.Observation{State: state, Hint: hint}), Reply: r.Reply}
}

// InProgress is pending for a reply that shows the work going on.
func (r Response) InProgress(state string) Response {
	r = r.Pending(state, "")
	r.Progress = true
	return r
}

// Doubtful is for a good reply that may never become the awaited one. It fails after the grace period.
func (r Response) Doubtful(state string, grace time.Duration, hint message.Text) Response {
	r = r.Pending(state, hint)
	r.Doubt(grace, hint)
	return r
}
