package operation

import (
	"bytes"
	"cmp"
	"maps"
	"net/http"
	"slices"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/jsonpath"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/wait"
)

// failedResource finds a failure in a body that may be the resource, whichever of its fields is watched.
func (p plan) failedResource(reply httpcall.Reply) (judgment, bool) {
	if p.StatePath != nil && reply.JSONError() == nil {
		if seen, word := p.StatePath.Judge(reply.Document(), p.resourceStates); seen.Verdict == wait.Failed {
			return p.explain(reply, seen, word), true
		}
	}
	if _, word := azure.StandardWords(reply); word != nil {
		if seen := jsonpath.Judge(observe.Override(standardStates, p.States), azure.ProvisioningPath,
			word); seen.Verdict == wait.Failed {
			return p.explain(reply, seen, word), true
		}
	}
	return judgment{}, false
}

// judgeResource reads a 2xx reply from the resource, or from the result of a POST.
// Once the operation has succeeded, only a failure or a path that the user chose can overrule it.
func (p plan) judgeResource(s Progress, reply httpcall.Reply) judgment {
	own, hasState := p.judgeStatus(reply)
	stateless := p.judgeStateless(s, reply)
	unfinished := reply.Status == http.StatusCreated || reply.Status == http.StatusAccepted
	if failed, found := p.failedResource(reply); found && p.Until == UntilReady && (p.StatePath != nil || s.succeeded) {
		return failed
	}

	switch {
	case stateless.operationFailed && !hasState && !p.hasWatchedValue(reply):
		return stateless
	case (reply.JSONError() != nil || string(bytes.TrimSpace(reply.Body)) == "null") && !unfinished &&
		reply.Status != http.StatusNoContent:
		return judgment{Observation: reply.UnexpectedBody()}
	case p.StatePath != nil:
		return p.judgeWatchedField(reply)
	case hasState && p.Until == UntilReady && !s.succeeded:
		return own
	case unfinished && (!s.succeeded || reply.Status == http.StatusAccepted):
		return judgment{Observation: p.withReason(reply, reply.Observe("", ""))}
	case p.Start == nil && p.Until == UntilReady:
		return judgment{Observation: reply.WithVerdict(wait.Observation{
			State: "no status or " + azure.ProvisioningPath, Permanent: true,
			Hint: `The resource has no standard state. If being there is enough, set ${until = "exists"}; ` +
				"otherwise set ${state_path} or ${preset}."})}
	case p.Start == nil && p.cloud.Serves(reply.URL) && !azure.HasRequestID(reply) && !azure.NamesAResource(reply):
		return judgment{Observation: reply.UnexpectedBody()}
	case own.Verdict == wait.Ready:
		stateless = own
	}
	stateless.word = cmp.Or(s.State, own.word)
	return stateless
}

func (p plan) hasWatchedValue(reply httpcall.Reply) bool {
	if p.StatePath == nil {
		return false
	}
	value, err := reply.Find(p.StatePath)
	return err == nil && value != nil
}

func (p plan) judgeWatchedField(reply httpcall.Reply) judgment {
	seen, word := p.StatePath.Judge(reply.Document(), p.resourceStates)
	holds := func(test string) bool {
		met, _ := reply.Find(jsonpath.MustParse(test)) // An error is not met either.
		return met == true
	}
	key, also := observe.Word(azure.TextOf(word)), p.Preset.AlsoReady
	_, isUsers := p.States[key]
	pending, isKnown := p.Preset.Pending[key]
	switch {
	case seen.Verdict == wait.Ready && p.Preset.Requires != "" && !holds(p.Preset.Requires):
		seen = wait.Observation{State: p.Preset.Unmet}
	case seen.Verdict != wait.Pending, isUsers:
	case also.Test != "" && key == observe.Word(also.Word) && holds(also.Test):
		seen = wait.Observation{Verdict: wait.Ready, State: seen.State}
	case isKnown && pending.Grace > 0:
		seen.Doubt(pending.Grace, pending.Hint)
	case isKnown:
		seen.Hint = pending.Hint
	case word != nil && p.StatePath.String() == p.Preset.StatePath && !failureWord.MatchString(key):
		seen.Hint = "" // The preset has every word that means done.
	}
	judged := p.explain(reply, seen, word)
	if word != nil {
		judged.word = jsonpath.Text(word)
	}
	return judged
}

// export keeps only what the user named, since a whole reply can hold keys. It also returns a name that has no value.
func (p plan) export(reply httpcall.Reply) (output map[string]string, missing string) {
	output = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(p.Export)) {
		if value, err := reply.Find(p.Export[name]); err == nil && value != nil {
			output[name] = jsonpath.Text(value)
		} else {
			missing = cmp.Or(missing, name)
		}
	}
	return output, missing
}
