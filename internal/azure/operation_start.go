package azure

import (
	"net/http"
	"regexp"

	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/wait"
)

var otherOperation = regexp.MustCompile(`(?i)in ?progress|another ?operation|RetryableError`)

func (p plan) onStart(s Progress, got response) transition {
	if got.problem == nil {
		s.MayBeRunning = true
		return p.onAccepted(s, got.Reply)
	}

	seen, method := *got.problem, p.Start.Method
	deleted := method == http.MethodDelete && gone(seen) && (s.MayBeRunning || p.Until == UntilGone)
	seen.State = method + ": " + seen.State
	switch status := got.Status; {
	case deleted:
		s, seen.Verdict = s.to(awaitingDeletion, p.target), wait.Ready
	case got.Err != nil && got.Peer == "", status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable:
		// It was surely not accepted, so the next attempt sends it again.
	case got.Err != nil, status >= http.StatusInternalServerError:
		s.MayBeRunning = true
		if method != http.MethodPut && method != http.MethodDelete && !p.Start.Idempotent {
			seen.Verdict, seen.TimedOut = wait.Failed, false
			seen.Hint = "The request may have been accepted, so it was not sent again. If repeating it is safe, set start.idempotent = true."
			return s.end(seen)
		}
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
	case status == http.StatusNotFound:
		if !mistyped(seen) {
			seen.Hint = "The target or its parent was not found. Check the id; a new parent can take minutes to appear."
		}
	case status == http.StatusConflict && otherOperation.MatchString(seen.Evidence.Code+" "+seen.Evidence.Text):
		seen.Grace, seen.Hint = wait.DefaultGrace, "Another operation on this resource has not ended."
	default:
		seen.Verdict, seen.Hint = wait.Failed, ""
	}
	return s.report(seen)
}

// The first of these that a reply has is followed.
var pollingHeaders = []struct {
	name  string
	phase phase
}{{"Azure-AsyncOperation", pollingStatus}, {"Operation-Location", pollingStatus}, {"Location", pollingLocation}}

// onAccepted chooses what to poll from the first reply.
func (p plan) onAccepted(s Progress, first probe.Reply) transition {
	underWay := first.Observe("", "")
	underWay.State = p.Start.Method + " accepted"

	for _, header := range pollingHeaders {
		if first.Header.Get(header.name) == "" {
			continue
		}
		polling, problem := p.pollingURL(first.URL, header.name, first.Header.Get(header.name))
		if problem == nil {
			// The header is followed even if the body says Succeeded: that can be left from the last operation.
			s.resultAddress = first.Header.Get("Location")
			return s.to(header.phase, polling).report(underWay)
		}
		if judged, hasState := p.judgeStatus(first); first.Status == http.StatusOK && hasState && judged.Verdict != wait.Pending {
			return p.afterStatus(s, first, judged, nil)
		}
		return s.end(*problem)
	}

	switch inProgress := first.Status == http.StatusAccepted; {
	case p.Start.LeavesResource() && inProgress:
		return p.watch(s).report(underWay)
	case p.Start.LeavesResource():
		return p.onResource(p.watch(s), response{Reply: first})
	case inProgress && p.Start.Method == http.MethodDelete:
		return s.to(awaitingDeletion, p.target).report(underWay)
	case inProgress:
		return s.end(first.WithVerdict(wait.Observation{Verdict: wait.Failed, State: "POST: HTTP 202 with no polling header",
			Hint: "The service gave no way to follow the operation. To accept that, add: rules = [{ status = [202], verdict = \"ready\" }]"}))
	case first.IsMarkup():
		seen := first.UnexpectedBody()
		seen.Verdict = wait.Failed
		return s.end(seen)
	}
	judged, _ := p.judgeStatus(first)
	if judged.Verdict != wait.Failed {
		judged.Observation = first.WithVerdict(wait.Observation{Verdict: wait.Ready})
	}
	return p.afterStatus(s, first, judged, nil)
}
