package operation

import (
	"net/http"
	"regexp"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/wait"
)

// busy matches the 409s and 412s that mean "later", and not "never".
var busy = regexp.MustCompile(`(?i)in[ -]?progress|another ?operation|DeploymentActive|not (in a )?terminal|retry|try again`)

func (p plan) onStart(s Progress, got azure.Response) transition {
	if got.Problem == nil {
		s.MayBeRunning = true
		return p.onAccepted(s, got.Reply)
	}

	seen, method, failure := *got.Problem, p.Start.Method, azure.ReadError(got.Reply)
	seen.State = method + ": " + seen.State
	canResend := true
	switch status := got.Status; {
	case method == http.MethodDelete && got.Gone && (s.MayBeRunning || p.Until == UntilGone):
		seen.Verdict = wait.Ready
		return s.to(awaitingDeletion, p.target).report(seen)
	case got.Err != nil && got.Peer == "", status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable:
		// It was surely not accepted, so the next attempt sends it again.
	case got.Err != nil, status >= http.StatusInternalServerError:
		s.MayBeRunning = true
		if canResend = method == http.MethodPut || method == http.MethodDelete || p.Start.Idempotent; !canResend {
			seen.Verdict, seen.TimedOut = wait.Failed, false
			seen.Hint = "The request may have been accepted, so it was not sent again. " +
				"If repeating it is safe, set ${start.idempotent = true}."
		}
	case got.Gone && status == http.StatusNotFound:
		seen.Hint = "The target or its parent was not found. Check the id; a new parent can take minutes to appear."
	case status == http.StatusUnauthorized, status == http.StatusForbidden, status == http.StatusNotFound:
	case (status == http.StatusConflict || status == http.StatusPreconditionFailed) && busy.MatchString(failure.String()):
		seen.Grace, seen.Permanent, seen.Hint = azure.ReplicationGrace, false,
			"Another operation on this resource, or on its parent, has not ended."
	case status == http.StatusBadRequest && failure.Has("PrincipalNotFound"):
		seen.Grace, seen.Permanent = azure.ReplicationGrace, false
		seen.Hint = "A new principal takes minutes to replicate. " +
			"Check its object id, and set principalType in ${start.body} to skip the lookup."
	default:
		seen.Verdict, seen.Hint = wait.Failed, ""
	}

	if seen = p.Overrule(seen); seen.Verdict == wait.Ready || !canResend {
		return p.afterStatus(s, got.Reply, judgment{Observation: seen}, nil)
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
	if underWay = p.Overrule(underWay); underWay.Verdict == wait.Ready {
		underWay.Verdict = wait.Pending // The rule passed the request, and the operation is still to come.
	}
	own, hasState := p.judgeStatus(first)
	finished := hasState && own.Verdict != wait.Pending

	for _, header := range pollingHeaders {
		if first.Header.Get(header.name) == "" {
			continue
		}
		polling, problem := p.pollingURL(first.URL, header.name, first.Header.Get(header.name))
		switch {
		case problem != nil && first.Status == http.StatusOK && finished:
			return p.afterStatus(s, first, own, nil)
		case header.phase == pollingLocation && p.Start.LeavesResource() && first.Status != http.StatusAccepted &&
			(finished || !hasState):
			// This Location is the new resource's address, and often a wrong one.
			if failure := p.judgeStateless(s, first); !hasState && failure.Verdict == wait.Failed {
				return p.afterStatus(s, first, failure, nil)
			}
			return p.watch(s).report(underWay)
		case problem != nil:
			return s.end(*problem)
		}
		// The header is followed even if the body says Succeeded: that can be left from the last operation.
		s.resultAddress = first.Header.Get("Location")
		return s.to(header.phase, polling).report(underWay)
	}

	switch inProgress := first.Status == http.StatusAccepted; {
	case p.Start.LeavesResource() && inProgress:
		return p.watch(s).report(underWay)
	case p.Start.LeavesResource():
		return p.onResource(p.watch(s), azure.Response{Reply: first})
	case inProgress && p.Start.Method == http.MethodDelete:
		return s.to(awaitingDeletion, p.target).report(underWay)
	}
	return p.afterStatus(s, first, p.judgeOnlyReply(s, first), nil)
}

// judgeOnlyReply reads the reply to a POST or DELETE that names nothing to poll.
func (p plan) judgeOnlyReply(s Progress, reply probe.Reply) judgment {
	if reply.Status == http.StatusAccepted {
		return judgment{Observation: reply.WithVerdict(observe.Observation{Verdict: wait.Failed,
			State: "POST: HTTP 202 with no polling header",
			Hint: "The service gave no way to follow the operation. To accept that, add: " +
				message.Argument{Path: "rules", Value: `[{ status = [202], verdict = "ready" }]`}.Text()})}
	}
	judged := p.judgeStateless(s, reply)
	// A DELETE's body is the old resource, so its state does not count.
	if place, word := azure.StandardState(reply); word != nil && p.Start.Method == http.MethodPost {
		own := p.judgeWord(reply, place, word)
		switch verdict, isUsers := p.usersVerdict(word); {
		case isUsers && verdict == wait.Pending:
			judged, judged.Hint = own, nothingToPollHint+" Watch the resource with a second wait that has no ${start}."
		case own.Verdict == wait.Failed, own.Verdict == wait.Ready && (isUsers || !judged.operationFailed):
			judged = own
		}
	}
	if judged.Verdict != wait.Ready {
		judged.Verdict = wait.Failed
	}
	return judged
}
