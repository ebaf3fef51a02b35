package azure

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/wait"
)

var standardPaths = []*probe.Path{probe.MustParsePath("status"), probe.MustParsePath("properties.provisioningState")}

func isWord(value any) bool {
	switch value := value.(type) {
	case nil, map[string]any, []any:
		return false
	case string:
		return wait.Word(value) != ""
	}
	return true
}

// standardState finds the state where ARM's contract puts it. The word is nil if there is none.
func standardState(body []byte) (place string, word any) {
	document, _ := probe.DecodeJSON(body) // What is not JSON has no state.
	for _, path := range standardPaths {
		if value, err := path.Find(document); err == nil && isWord(value) {
			return path.String(), value
		}
	}
	return "", nil
}

// judgment is an observation of a 2xx reply, with what the operation keeps of that reply.
type judgment struct {
	wait.Observation
	// word is the state that passed, if there was one.
	word   string
	output map[string]string
	// operationFailed says that the service itself reported the failure.
	operationFailed bool
}

func (s Progress) record(judged judgment) Progress {
	s.State = cmp.Or(judged.word, s.State)
	s.MayBeRunning = s.MayBeRunning && !judged.operationFailed
	if judged.output != nil {
		s.Output = judged.output
	}
	return s
}

// judgeStatus reads the standard state of a body.
func (p plan) judgeStatus(reply probe.Reply) (judged judgment, hasState bool) {
	place, word := standardState(reply.Body)
	if word == nil {
		return judged, false
	}
	seen := p.statusStates.Judge(place, word)
	if p.StatePath != nil && seen.Hint != "" {
		seen.Hint = fmt.Sprintf("This is the operation's own status, which states does not cover beside state_path or preset. "+
			"If it means done, add: rules = [{ message_regex = %q, verdict = \"ready\" }]", wait.Text(word))
	}
	return p.explain(reply, seen, word), true
}

// explain adds the word to an observation that passed, and the service's reason to one that failed.
func (p plan) explain(reply probe.Reply, seen wait.Observation, word any) judgment {
	judged := judgment{Observation: reply.WithVerdict(seen), operationFailed: seen.Verdict == wait.Failed}
	if seen.Verdict == wait.Ready && word != nil {
		judged.word = wait.Text(word)
	}
	if !judged.operationFailed {
		return judged
	}
	failure := errorIn(reply.Body)
	judged.Detail, judged.Items, judged.Evidence.Code = failure.String(), supportLines(reply, failure), failure.Code
	if document, err := probe.DecodeJSON(reply.Body); err == nil && p.ErrorPath != nil {
		if reason, err := p.ErrorPath.Find(document); err == nil && reason != nil {
			judged.Detail = cmp.Or(wait.Text(reason), judged.Detail)
		}
	}
	return judged
}

// judgeStateless reads a 2xx with no state as done, unless its body is an error.
func (p plan) judgeStateless(reply probe.Reply) judgment {
	var body struct {
		Error armError `json:"error"`
	}
	if json.Unmarshal(reply.Body, &body) == nil && body.Error.Code != "" {
		return p.explain(reply, wait.Observation{Verdict: wait.Failed, State: fmt.Sprintf("HTTP %d with an error", reply.Status)}, nil)
	}
	return p.explain(reply, wait.Observation{Verdict: wait.Ready}, nil)
}

// judgeResource reads a 2xx reply from the resource, or from the result of a POST.
// Once the operation has succeeded, only a path that the user chose can overrule it.
func (p plan) judgeResource(s Progress, reply probe.Reply) (judged judgment) {
	document, err := probe.DecodeJSON(reply.Body)
	_, word := standardState(reply.Body)
	unfinished := reply.Status == http.StatusCreated || reply.Status == http.StatusAccepted

	switch {
	case (err != nil || document == nil) && !unfinished && reply.Status != http.StatusNoContent:
		return judgment{Observation: reply.UnexpectedBody()}
	case p.StatePath != nil:
		seen, word := p.StatePath.Judge(document, p.resourceStates)
		judged = p.explain(reply, seen, word)
	case word != nil && p.Until == UntilReady && !s.succeeded:
		judged, _ = p.judgeStatus(reply)
	case unfinished && (!s.succeeded || reply.Status == http.StatusAccepted):
		judged.Observation = reply.Observe("", "")
	case p.Start == nil && p.Until == UntilReady:
		judged.Observation = reply.WithVerdict(wait.Observation{State: "no status or properties.provisioningState",
			Hint: `The resource has no standard state. If being there is enough, set until = "exists"; otherwise set state_path or preset.`})
	default:
		if judged = p.judgeStateless(reply); word != nil && s.State == "" {
			judged.word = wait.Text(word)
		}
	}
	var missing string
	if judged.output, missing = p.export(document); missing != "" && judged.Verdict == wait.Ready {
		judged.Observation = reply.WithVerdict(wait.Observation{State: "no value for export." + missing, Detail: p.Export[missing].String(),
			Hint: "An exported path is awaited too. If it may be absent, end it with: || ''"})
	}
	return judged
}

// export keeps only what the user named, since a whole reply can hold keys. It also returns a name that has no value.
func (p plan) export(document any) (output map[string]string, missing string) {
	output = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(p.Export)) {
		if value, err := p.Export[name].Find(document); err == nil && value != nil {
			output[name] = wait.Text(value)
		} else {
			missing = cmp.Or(missing, name)
		}
	}
	return output, missing
}
