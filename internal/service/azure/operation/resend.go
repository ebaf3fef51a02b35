package operation

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"terraform-provider-readiness/internal/cause"
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/wait"
)

// lag is a cause of refusal that can clear by itself, so that the same request passes later.
type lag struct {
	// pattern matches an error's code or its message.
	pattern *regexp.Regexp
	// method, if set, is the only one that the cause applies to.
	method string
	grace  time.Duration
	hint   message.Text
}

// The first that matches names the cause.
var lags = []lag{
	{pattern: cause.MissingRole,
		grace: azure.RoleGrace,
		hint:  "The message reports a missing permission. A new role assignment can take 15 minutes to work."},
	{pattern: cause.MissingPrincipal,
		grace: azure.ReplicationGrace,
		hint: "The service did not find a principal. A new one takes minutes to replicate. " +
			"If it is not new, check its id and its tenant."},
	{pattern: cause.InUse,
		method: http.MethodDelete, grace: azure.ReplicationGrace,
		hint: "Azure says that it still has children or users. It can go on counting them for minutes after their deletion. " +
			"If they still exist, delete them first."},
	{pattern: cause.OtherOperation,
		grace: azure.ReplicationGrace,
		hint:  "Another operation on this resource, or on one that it needs, has not ended."},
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
	for i, known := range lags {
		if (known.method == "" || known.method == p.Start.Method) &&
			(known.pattern.MatchString(azure.TextOf(failure.Code)) || known.pattern.MatchString(azure.TextOf(failure.Message))) {
			return &lags[i]
		}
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
	seen.Doubt(l.grace, l.hint)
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
