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

// judgeStatus reads the standard state of a body.
func (o *Operation) judgeStatus(reply probe.Reply) (seen wait.Observation, hasState bool) {
	place, word := standardState(reply.Body)
	if word == nil {
		return seen, false
	}
	seen = o.statusStates.Judge(place, word)
	if o.StatePath != nil && seen.Hint != "" {
		seen.Hint = fmt.Sprintf("This is the operation's own status, which states does not cover beside state_path or preset. "+
			"If it means done, add: rules = [{ message_regex = %q, verdict = \"ready\" }]", wait.Text(word))
	}
	return o.conclude(reply, seen, word), true
}

// conclude keeps the word of a reply that passed, and explains one that failed.
func (o *Operation) conclude(reply probe.Reply, seen wait.Observation, word any) wait.Observation {
	seen = reply.Judged(seen)
	if seen.Verdict == wait.Ready && word != nil {
		o.State = wait.Text(word)
	}
	if seen.Verdict != wait.Failed {
		return seen
	}
	o.MayBeRunning = false
	failure := errorIn(reply.Body)
	seen.Detail, seen.Items, seen.Evidence.Code = failure.String(), supportLines(reply, failure), failure.Code
	if document, err := probe.DecodeJSON(reply.Body); err == nil && o.ErrorPath != nil {
		if reason, err := o.ErrorPath.Find(document); err == nil && reason != nil {
			seen.Detail = cmp.Or(wait.Text(reason), seen.Detail)
		}
	}
	return seen
}

// statelessSuccess reads a 2xx with no state as done, unless its body is an error.
func (o *Operation) statelessSuccess(reply probe.Reply) wait.Observation {
	var body struct {
		Error armError `json:"error"`
	}
	if json.Unmarshal(reply.Body, &body) == nil && body.Error.Code != "" {
		return o.conclude(reply, wait.Observation{Verdict: wait.Failed, State: fmt.Sprintf("HTTP %d with an error", reply.Status)}, nil)
	}
	return reply.Judged(wait.Observation{Verdict: wait.Ready})
}

// judgeResource reads a 2xx reply from the resource, or from the result of a POST.
func (o *Operation) judgeResource(reply probe.Reply, succeeded bool) wait.Observation {
	document, err := probe.DecodeJSON(reply.Body)
	_, word := standardState(reply.Body)
	unfinished := reply.Status == http.StatusCreated || reply.Status == http.StatusAccepted

	var seen wait.Observation
	switch {
	case (err != nil || document == nil) && !unfinished && reply.Status != http.StatusNoContent:
		return reply.Unusable()
	case o.StatePath != nil:
		seen, word = o.StatePath.Judge(document, o.resourceStates)
		seen = o.conclude(reply, seen, word)
	case word != nil && o.Until == UntilReady && !succeeded:
		seen, _ = o.judgeStatus(reply)
	case unfinished && (!succeeded || reply.Status == http.StatusAccepted):
		seen = reply.Observe("", "")
	case o.Start == nil && o.Until == UntilReady:
		seen = reply.Judged(wait.Observation{State: "no status or properties.provisioningState",
			Hint: `The resource has no standard state. If being there is enough, set until = "exists"; otherwise set state_path or preset.`})
	default:
		if seen = o.statelessSuccess(reply); word != nil && o.State == "" {
			o.State = wait.Text(word)
		}
	}
	if missing := o.export(document); missing != "" && seen.Verdict == wait.Ready {
		return reply.Judged(wait.Observation{State: "no value for export." + missing, Detail: o.Export[missing].String(),
			Hint: "An exported path is awaited too. If it may be absent, end it with: || ''"})
	}
	return seen
}

// export keeps only what the user named, since a whole reply can hold keys. It returns a name that has no value.
func (o *Operation) export(document any) (missing string) {
	o.Output = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(o.Export)) {
		if value, err := o.Export[name].Find(document); err == nil && value != nil {
			o.Output[name] = wait.Text(value)
		} else {
			missing = cmp.Or(missing, name)
		}
	}
	return missing
}
