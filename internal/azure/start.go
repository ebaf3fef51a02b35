package azure

import (
	"context"
	"net/http"
	"regexp"

	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/wait"
)

var otherOperation = regexp.MustCompile(`(?i)in ?progress|another ?operation|RetryableError`)

func (o *Operation) start(ctx context.Context) wait.Observation {
	reply, unsent := o.caller.send(ctx, o.Start.Method, o.target, o.Start.Body)
	if unsent != nil {
		return *unsent
	}
	if reply.Success() {
		o.MayBeRunning = true
		return o.accepted(ctx, reply)
	}

	seen := o.caller.judgeError(reply)
	deleted := o.Start.Method == http.MethodDelete && gone(seen) && (o.MayBeRunning || o.Until == UntilGone)
	seen.State = o.Start.Method + ": " + seen.State
	switch status := reply.Status; {
	case deleted:
		o.step = o.pollGone
		seen.Verdict = wait.Ready
	case reply.Err != nil && reply.Peer == "", status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable:
		// It was surely not accepted, so the next attempt sends it again.
	case reply.Err != nil, status >= http.StatusInternalServerError:
		o.MayBeRunning = true
		if o.Start.Method != http.MethodPut && o.Start.Method != http.MethodDelete && !o.Start.Idempotent {
			seen.Verdict, seen.TimedOut = wait.Failed, false
			seen.Hint = "The request may have been accepted, so it was not sent again. If repeating it is safe, set start.idempotent = true."
			o.stop(seen)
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
	return seen
}

// stop makes the observation final: whatever a rule makes of it, nothing more is sent.
func (o *Operation) stop(seen wait.Observation) wait.Observation {
	final := seen
	if seen.Verdict != wait.Ready {
		final.Evidence = wait.Evidence{}
	}
	o.step = func(context.Context) wait.Observation { return final }
	return seen
}

// accepted chooses what to poll from the first reply.
func (o *Operation) accepted(ctx context.Context, first probe.Reply) wait.Observation {
	underWay := first.Observe("", "")
	underWay.State = o.Start.Method + " accepted"

	for _, header := range []string{"Azure-AsyncOperation", "Operation-Location", "Location"} {
		if first.Header.Get(header) == "" {
			continue
		}
		polling, unusable := o.pollingURL(first, header, first.Header.Get(header))
		if unusable != nil {
			if seen, hasState := o.judgeStatus(first); first.Status == http.StatusOK && hasState && seen.Verdict != wait.Pending {
				o.stop(seen)
				return o.afterStatus(ctx, first, seen, nil)
			}
			return o.stop(*unusable)
		}
		// The header is followed even if the body says Succeeded: that can be left from the last operation.
		if o.step = o.pollStatus(polling, first); header == "Location" {
			o.step = o.pollLocation(polling)
		}
		return underWay
	}

	switch inProgress := first.Status == http.StatusAccepted; {
	case o.Start.LeavesResource():
		o.step = o.pollResource(o.resourceURL(), false)
		if inProgress {
			return underWay
		}
		return o.judgeResource(first, false)
	case inProgress && o.Start.Method == http.MethodDelete:
		o.step = o.pollGone
		return underWay
	case inProgress:
		return o.stop(first.Judged(wait.Observation{Verdict: wait.Failed, State: "POST: HTTP 202 with no polling header",
			Hint: "The service gave no way to follow the operation. To accept that, add: rules = [{ status = [202], verdict = \"ready\" }]"}))
	case first.Markup():
		seen := first.Unusable()
		seen.Verdict = wait.Failed
		return o.stop(seen)
	}
	seen, _ := o.judgeStatus(first)
	if seen.Verdict != wait.Failed {
		seen = first.Judged(wait.Observation{Verdict: wait.Ready})
	}
	o.stop(seen)
	return o.afterStatus(ctx, first, seen, nil)
}
