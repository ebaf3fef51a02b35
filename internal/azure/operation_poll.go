package azure

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/wait"
)

// pollingURL resolves an address from a reply. One that may not be sent the token gives an observation that fails.
func (p plan) pollingURL(base *url.URL, source, address string) (*url.URL, *wait.Observation) {
	resolved, err := base.Parse(strings.ReplaceAll(strings.TrimSpace(address), " ", "%20"))
	if err != nil || resolved.Host == "" || resolved.User != nil || len(resolved.RawQuery) > 64<<10 {
		return nil, &wait.Observation{Verdict: wait.Failed, State: source + " is not a usable URL"}
	}
	if probe.Origin(resolved) == probe.Origin(p.target) || (p.cloud.serves(p.target) && p.cloud.serves(resolved)) {
		return resolved, nil
	}
	return nil, &wait.Observation{Verdict: wait.Failed, State: source + " points at another origin", Detail: probe.Origin(resolved),
		Hint: "Nothing was sent there. Only the first request's origin and ARM's own subdomains are polled. " +
			"Watch the resource with a second readiness_lro_wait that has no start."}
}

// onStatus does not take an error reply for the operation's result: the status could not be read.
func (p plan) onStatus(s Progress, got response) transition {
	if got.problem != nil {
		return s.report(*got.problem)
	}
	var body struct {
		Status           any    `json:"status"`
		ResourceLocation string `json:"resourceLocation"`
	}
	if err := json.Unmarshal(got.Body, &body); err != nil && body.Status == nil {
		return s.report(got.UnexpectedBody())
	}
	if !isWord(body.Status) {
		return s.report(got.WithVerdict(wait.Observation{Verdict: wait.Doubtful, Grace: wait.DefaultGrace, State: "the operation has no status",
			Hint: "The polling URL answers without the status field that ARM's contract asks for."}))
	}

	judged, _ := p.judgeStatus(got.Reply)
	result, address := s.url, cmp.Or(body.ResourceLocation, s.resultAddress)
	if judged.Verdict == wait.Ready && address != "" && p.Start.Method == http.MethodPost && p.needsResource() {
		var problem *wait.Observation
		if result, problem = p.pollingURL(p.target, "The result's address", address); problem != nil {
			return s.report(*problem)
		}
	}
	return p.afterStatus(s, got.Reply, judged, result)
}

// These say nothing of the operation. Any other 4xx at a Location is its result.
var statusesOfThePoll = []int{401, 403, 404, 408, 429}

func (p plan) onLocation(s Progress, got response) transition {
	if got.problem != nil {
		seen := *got.problem
		if got.Status/100 == 4 && !slices.Contains(statusesOfThePoll, got.Status) {
			seen.Verdict, seen.Hint, s.MayBeRunning = wait.Failed, "", false
		}
		return s.report(seen)
	}

	judged, hasState := p.judgeStatus(got.Reply)
	switch {
	case hasState:
	case got.Status == http.StatusAccepted:
		judged.Observation = got.Observe("", "")
	case got.Empty() || json.Valid(got.Body):
		judged = p.judgeStateless(got.Reply)
	default:
		judged.Observation = got.UnexpectedBody()
	}
	if moved := got.Header.Get("Location"); moved != "" && judged.Verdict == wait.Pending {
		next, problem := p.pollingURL(got.URL, "Location", moved)
		if problem != nil {
			return s.report(*problem)
		}
		s.url = next
	}
	return p.afterStatus(s, got.Reply, judged, s.url)
}

func (p plan) needsResource() bool { return p.StatePath != nil || len(p.Export) > 0 }

// afterStatus goes on from the operation's own status to whatever must be read once it has succeeded.
// result is where a POST's or DELETE's result can be polled, or nil if this reply is all that there will be.
func (p plan) afterStatus(s Progress, reply probe.Reply, judged judgment, result *url.URL) transition {
	s = s.record(judged)
	if judged.Verdict != wait.Ready || (p.Until == UntilReady && !p.needsResource()) {
		if result == nil {
			return s.end(judged.Observation)
		}
		return s.report(judged.Observation)
	}

	s.succeeded = true
	switch {
	case p.Until == UntilGone, p.Start.LeavesResource():
		return p.watch(s).proceed()
	case result == nil:
		last := p.onResource(s, response{Reply: reply})
		if last.seen.Verdict != wait.Ready && last.seen.Verdict != wait.Failed {
			last.seen.Verdict, last.seen.Hint = wait.Failed, "The reply gave nothing to poll, so this will not change. "+last.seen.Hint
		}
		return last.end(last.seen)
	case result == reply.URL:
		return p.onResource(s.to(readingResource, result), response{Reply: reply})
	}
	return s.to(readingResource, result).proceed()
}

func (p plan) onResource(s Progress, got response) transition {
	if got.problem != nil {
		seen := *got.problem
		if p.Until == UntilExists && gone(seen) {
			seen.Verdict, seen.Hint = wait.Pending, "It does not exist yet. Check the id, and whatever should create it."
		}
		return s.report(seen)
	}
	judged := p.judgeResource(s, got.Reply)
	return s.record(judged).report(judged.Observation)
}

func judgeDeletion(got response) wait.Observation {
	switch {
	case got.problem == nil && got.IsMarkup():
		return got.UnexpectedBody()
	case got.problem == nil:
		_, word := standardState(got.Body)
		seen := wait.Observation{State: "still there", Hint: "It has not been deleted. Look for a lock, or for something that still uses it."}
		if word != nil {
			seen.Detail = wait.Text(word)
		}
		return got.WithVerdict(seen)
	}
	seen := *got.problem
	if gone(seen) {
		seen.Verdict = wait.Ready
	}
	return seen
}
