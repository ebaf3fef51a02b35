package operation

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/cause"
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/wait"
)

// lag is a cause of refusal that can clear by itself, so that the same request passes later.
type lag cause.Verdict

var lagHints = map[string]message.Text{
	cause.AzureRole: "The message reports a missing permission. A new role assignment can take 15 minutes to work.",
	cause.Entra: "The service did not find a principal. A new one takes minutes to replicate. " +
		"If it is not new, check its id and its tenant.",
	cause.StillInUse: "Azure says that it still has children or users. It can go on counting them for minutes after their deletion. " +
		"If they still exist, delete them first.",
}

// errorTree keeps the nesting of ARM's error, which azure.Error flattens.
type errorTree struct {
	Code, Message any
	InnerError    *errorTree
	Details       []errorTree
}

// lagOf finds why the error in a reply may clear, or is nil.
func (p plan) lagOf(reply httpcall.Reply) *lag {
	var body struct {
		Error      errorTree
		Properties struct{ Error errorTree }
	}
	_ = reply.Decode(&body) // An error of another shape is left to ReadError.
	failure := azure.ReadError(reply)
	return cmp.Or(p.lagIn(errorTree{Code: failure.Code, Message: failure.Message}), p.lagIn(body.Error),
		p.lagIn(body.Properties.Error))
}

func (p plan) lagIn(failure errorTree) *lag {
	action := "create"
	if p.Start.Method == http.MethodDelete {
		action = "delete"
	}
	// The request is one that azapi could have sent, and what it needs may have been made a moment ago.
	verdict := cause.Classify(cause.Failure{Text: azure.TextOf(failure.Code) + ": " + azure.TextOf(failure.Message),
		ResourceType: "azapi_resource", Action: action, Changed: true})
	if verdict.Patience > 0 && !verdict.Vague {
		return new(lag(verdict))
	}
	// A deployment lists each part that failed, and passes only if all of them clear.
	var causes []*lag
	for _, detail := range failure.Details {
		causes = append(causes, p.lagIn(detail))
	}
	if len(causes) > 0 && !slices.Contains(causes, nil) {
		return causes[0]
	}
	if failure.InnerError != nil {
		return p.lagIn(*failure.InnerError)
	}
	return nil
}

// giveGrace makes a failure pending until the cause has had time to clear.
func (l *lag) giveGrace(seen *wait.Observation) {
	seen.Doubt(l.Patience, cmp.Or(lagHints[l.ID], message.Format("It seems that %s, which can clear by itself.", l.Words)))
	seen.Permanent = false
}

// repeatable says that the request may be sent again even though Azure may have acted on it.
func (s Start) repeatable() bool {
	return s.Method == http.MethodPut || s.Method == http.MethodDelete || s.Idempotent
}

const idempotentHint = "If repeating it is safe, set ${start.idempotent = true}."

// withLag gives a grace to a failed operation whose cause may clear. One that was canceled is not ours to start again.
func (p plan) withLag(reply httpcall.Reply, judged judgment) judgment {
	if judged.operationFailed && !strings.HasPrefix(observe.Word(judged.word), "cancel") {
		if found := p.lagOf(reply); found != nil {
			found.giveGrace(&judged.Observation)
		}
	}
	return judged
}

// afterFailure goes on from an operation that has ended in failure. It is never polled again: only a new request can pass.
// The observation has been through the user's rules.
func (p plan) afterFailure(s Progress, got azure.Response, seen wait.Observation) transition {
	s.MayBeRunning = false
	s.failingSince = cmp.Or(s.failingSince, got.At)
	var why message.Text
	switch {
	case seen.Verdict == wait.Failed:
	case !p.Start.repeatable():
		why = message.Format("The operation has ended, and the %s was not sent again, since part of it may have run. ",
			p.Start.Method) + idempotentHint
	// The grace is timed here, since the engine restarts its own each time a request is accepted.
	case seen.Verdict == wait.Doubtful && got.At.Sub(s.failingSince) >= seen.Grace:
		why = message.Format("No %s succeeded within the grace of %s. ", p.Start.Method, seen.Grace) +
			"If it only needs longer, raise ${grace} or add a rule to ${rules}."
	default:
		seen.Verdict = wait.Pending
		again := p.initial()
		again.Accepted, again.existed, again.failingSince, again.expectsRequestID = true, true, s.failingSince, s.expectsRequestID
		return again.report(seen)
	}
	if seen.Hint != "" && why != "" {
		seen.Hint += " "
	}
	seen.Verdict, seen.Hint = wait.Failed, seen.Hint+why
	return s.end(seen)
}
