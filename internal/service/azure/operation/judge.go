package operation

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/jsonpath"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/wait"
)

// judgment is an observation of a 2xx reply, with what the operation keeps of that reply.
type judgment struct {
	wait.Observation
	// word is the state that was read, if there was one.
	word   string
	output map[string]string
	// operationFailed says that the service itself reported the failure.
	operationFailed bool
}

// isOver says that the service reported an end. Ask before the user's rules change the verdict.
func (j judgment) isOver() bool { return j.operationFailed || j.Verdict == wait.Ready }

func (s Progress) record(judged judgment) Progress {
	if judged.Verdict == wait.Ready {
		s.State = cmp.Or(judged.word, s.State)
	}
	if judged.output != nil {
		s.Output = judged.output
	}
	return s
}

// usersVerdict looks a word of the operation up in the user's own table, unless that table is about the resource.
func (p plan) usersVerdict(word any) (verdict wait.Verdict, listed bool) {
	verdict, listed = p.States[observe.Word(azure.TextOf(word))]
	return verdict, listed && p.StatePath == nil
}

// judgeStatus reads the standard state of a body.
func (p plan) judgeStatus(reply httpcall.Reply) (judged judgment, hasState bool) {
	place, word := azure.StandardState(reply)
	if word == nil {
		return judged, false
	}
	return p.judgeWord(reply, place, word), true
}

// judgeWord reads a word of the operation, as against one of the resource.
func (p plan) judgeWord(reply httpcall.Reply, place string, word any) judgment {
	seen := jsonpath.Judge(p.statusStates, place, word)
	if _, listed := p.statusStates[observe.Word(jsonpath.Text(word))]; p.StatePath != nil && !listed {
		seen.Hint = unlistedStatusHint(place, jsonpath.Text(word))
	}
	return p.explain(reply, seen, word)
}

// unlistedStatusHint offers a rule, since the user's table is about the resource.
func unlistedStatusHint(place, word string) message.Text {
	const hint = "This is the operation's own status, which ${states} does not cover beside ${state_path} or ${preset}."
	// The word alone would also match a field such as percentDone.
	pattern := fmt.Sprintf(`(?i)"%s"\s*:\s*"%s"`, strings.TrimPrefix(place, "properties."), regexp.QuoteMeta(word))
	rule := func(verdict string) message.Text {
		return message.Argument{Path: "rules", Value: fmt.Sprintf(`[{ message_regex = %q, verdict = %q }]`, pattern, verdict)}.Text()
	}
	switch {
	case jsonpath.LooksFailed(word):
		return hint + " If it means failed, add: " + rule("failed")
	case jsonpath.CouldMeanDone(word):
		return hint + " If it means done, add: " + rule("ready")
	}
	return ""
}

// explain adds the word to an observation, and the service's reason to one that is not ready.
func (p plan) explain(reply httpcall.Reply, seen wait.Observation, word any) judgment {
	judged := judgment{Observation: reply.WithVerdict(seen), word: azure.TextOf(word),
		operationFailed: seen.Verdict == wait.Failed}
	if !judged.operationFailed {
		if seen.Verdict != wait.Ready {
			judged.Observation = p.withReason(reply, judged.Observation)
		}
		return judged
	}
	failure := azure.ReadError(reply)
	judged.Detail, judged.Items = p.reason(reply), failure.SupportLines(reply)
	judged.Evidence.Code, judged.Evidence.InnerCodes = failure.Code, failure.InnerCodes
	return judged
}

// judgeStateless reads a 2xx as done, unless it is an error, is cut short, or is not the service's.
func (p plan) judgeStateless(s Progress, reply httpcall.Reply) judgment {
	start := bytes.TrimSpace(reply.Body)
	switch {
	case !azure.TopLevelError(reply).IsEmpty():
		return p.explain(reply, wait.Observation{Verdict: wait.Failed,
			State: fmt.Sprintf("HTTP %d with an error", reply.Status)}, nil)
	case reply.IsWebPage(), len(start) > 0 && (start[0] == '{' || start[0] == '[') && reply.JSONError() != nil:
		return judgment{Observation: reply.UnexpectedBody()}
	case s.expectsRequestID && !azure.HasRequestID(reply):
		seen := reply.UnexpectedBody()
		seen.State = fmt.Sprintf("HTTP %d with no state and no Azure request id", reply.Status)
		return judgment{Observation: seen}
	}
	return p.explain(reply, wait.Observation{Verdict: wait.Ready}, nil)
}

var (
	inProgressWord = regexp.MustCompile(`(?i)^(in[ _-]?progress|running|accepted|pending|not[ _-]?started|started|` +
		`(en|de)?queued|(creat|updat|delet|provision|process|start|stopp|wait|deploy)ing)$`)
	// A Location ends on any 2xx, so a failure in the service's own words, such as TestFailed, must not
	// pass for lack of a list.
	failureWord = regexp.MustCompile(`(?i)(fail(ed|ure)|error|cancell?ed|aborted|timed?[ _-]?out)$`)
)

// judgeLocation reads a 2xx from a Location, where it is the status code that says whether the operation is over.
func (p plan) judgeLocation(s Progress, reply httpcall.Reply) judgment {
	status, provisioning := azure.StandardWords(reply)
	own, hasState := p.judgeStatus(reply)
	if _, isUsers := p.usersVerdict(own.word); hasState && (isUsers || own.Verdict == wait.Failed) {
		return own
	}
	if failed, found := p.failedResource(reply); found {
		return failed
	}
	if reply.Status == http.StatusAccepted {
		seen := reply.Observe("", "")
		seen.Detail = own.word
		return judgment{Observation: p.withReason(reply, seen)}
	}

	judged := p.judgeStateless(s, reply)
	switch {
	case judged.operationFailed:
		return judged
	case provisioning != nil && p.judgeWord(reply, azure.ProvisioningPath, provisioning).Verdict != wait.Ready:
		return p.judgeWord(reply, azure.ProvisioningPath, provisioning)
	case own.Verdict == wait.Ready, status != nil && inProgressWord.MatchString(own.word) && !s.answered202 &&
		provisioning == nil:
		return own
	case status != nil && failureWord.MatchString(own.word):
		return p.explain(reply, wait.Observation{Verdict: wait.Failed, State: own.State}, status)
	}
	judged.word = own.word
	return judged
}
