package operation

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"terraform-provider-readiness/internal/cause"
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/wait"
)

// busy matches the 409s and 412s that mean "later", and not "never", but name no cause.
var busy = regexp.MustCompile(`(?i)in[ -]?progress|retry|try again`)

func (p plan) onStart(s Progress, got azure.Response) reading {
	if got.Problem == nil {
		s.Accepted, s.MayBeRunning = true, true
		return p.onAccepted(s, got)
	}

	seen, method, failure := *got.Problem, p.Start.Method, azure.ReadError(got.Reply)
	seen.State = method + ": " + seen.State
	canResend, lagging := true, p.lagOf(got.Reply)
	switch status := got.Status; {
	case method == http.MethodDelete && got.Gone && (s.Accepted || s.existed || p.Until == UntilGone):
		seen.Verdict = wait.Ready
		return reading{seen, s.to(awaitingDeletion, p.target).report}
	case got.Err != nil && got.Peer == "", status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable:
		// It was surely not accepted, so the next attempt sends it again.
	case got.Err != nil, status >= http.StatusInternalServerError, status == http.StatusRequestTimeout:
		s.Accepted, s.MayBeRunning = true, true
		if canResend = p.Start.repeatable(); !canResend {
			seen.Verdict, seen.TimedOut = wait.Failed, false
			seen.Hint = "The request may have been accepted, so it was not sent again. " + idempotentHint
		}
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
	case failure.Has("ScopeLocked"):
		seen.Grace, seen.Permanent = azure.ReplicationGrace, false
		seen.Hint = "A management lock forbids the request. One that was just removed can still count for minutes."
	case lagging != nil:
		lagging.giveGrace(&seen)
		s.existed = s.existed || (method == http.MethodDelete && lagging.ID == cause.StillInUse)
		if failure.Has("PrincipalNotFound") && strings.Contains(strings.ToLower(p.target.Path), "/roleassignments/") {
			seen.Hint += " Setting principalType in ${start.body} skips the lookup."
		}
	case got.Gone && status == http.StatusNotFound:
		seen.Hint = "The target or its parent was not found. Check the id; a new parent can take minutes to appear."
	case status == http.StatusNotFound:
	case (status == http.StatusConflict || status == http.StatusPreconditionFailed) && busy.MatchString(failure.String()):
		seen.Grace, seen.Permanent = azure.ReplicationGrace, false
		seen.Hint = "The message suggests that a later try may pass, so the request was given a grace."
	default:
		seen.Verdict, seen.Hint = wait.Failed, resendHint(failure)
	}

	return reading{seen, func(seen wait.Observation) transition {
		if seen.Verdict == wait.Ready || !canResend {
			return p.afterStatus(s, got, judgment{Observation: seen}, nil)
		}
		return s.report(seen)
	}}
}

// plainCode can go into HCL as it is.
var plainCode = regexp.MustCompile(`^[\w.-]{1,80}$`)

// resendHint offers the rule that would send a refused request again.
func resendHint(failure azure.Error) message.Text {
	const hint = "The request was not sent again. If this refusal clears by itself, add"
	if !plainCode.MatchString(failure.Code) {
		return hint + " a pending rule to ${rules}."
	}
	return hint + ": " + message.Argument{Path: "rules",
		Value: fmt.Sprintf(`[{ error_code = %q, verdict = "pending", grace = "10m" }]`, failure.Code)}.Text()
}

// The first of these that a reply has is followed.
var pollingHeaders = []struct {
	name  string
	phase phase
}{{"Azure-AsyncOperation", pollingStatus}, {"Operation-Location", pollingStatus}, {"Location", pollingLocation}}

// onAccepted chooses what to poll from the first reply.
func (p plan) onAccepted(s Progress, got azure.Response) reading {
	first := got.Reply
	underWay := func(next Progress) reading {
		accepted := first.Observe("", "")
		accepted.State = p.Start.Method + " accepted"
		return reading{accepted, func(seen wait.Observation) transition {
			if seen.Verdict == wait.Ready {
				seen.Verdict = wait.Pending // A rule passed the request, and the operation is still to come.
			}
			return next.report(seen)
		}}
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
			return p.asStatus(s, got, own, nil)
		case header.phase == pollingLocation && p.Start.LeavesResource() && first.Status != http.StatusAccepted &&
			(finished || !hasState):
			// This Location is the new resource's address, and often a wrong one.
			if failure := p.judgeStateless(s, first); !hasState && failure.Verdict == wait.Failed {
				return p.asStatus(s, got, failure, nil)
			}
			return underWay(p.watch(s))
		case problem != nil:
			return reading{*problem, s.end}
		}
		// The header is followed even if the body says Succeeded: that can be left from the last operation.
		s.resultAddress = first.Header.Get("Location")
		return underWay(s.to(header.phase, polling))
	}

	switch inProgress := first.Status == http.StatusAccepted; {
	case p.Start.LeavesResource() && inProgress:
		return underWay(p.watch(s))
	case p.Start.LeavesResource():
		return p.onResource(p.watch(s), got)
	case inProgress && p.Start.Method == http.MethodDelete:
		return underWay(s.to(awaitingDeletion, p.target))
	}
	return p.asStatus(s, got, p.judgeOnlyReply(s, first), nil)
}

// judgeOnlyReply reads the reply to a POST or DELETE that names nothing to poll.
func (p plan) judgeOnlyReply(s Progress, reply httpcall.Reply) judgment {
	if reply.Status == http.StatusAccepted {
		return judgment{Observation: reply.WithVerdict(wait.Observation{Verdict: wait.Failed,
			State: "POST: HTTP 202 with no polling header",
			Hint: "The service gave no way to follow the operation. To pass without waiting for it, add: " +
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
