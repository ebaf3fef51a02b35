package operation

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/wait"
)

// pollingURL resolves an address from a reply. One that may not be sent the token gives an observation that fails.
func (p plan) pollingURL(base *url.URL, source, address string) (*url.URL, *wait.Observation) {
	resolved, err := httpcall.ResolveURL(base, address)
	if err != nil || len(resolved.RawQuery) > 64<<10 {
		return nil, &wait.Observation{Verdict: wait.Failed, State: source + " is not a usable URL"}
	}
	if httpcall.Origin(resolved) == httpcall.Origin(p.target) || (p.cloud.Serves(p.target) && p.cloud.Serves(resolved)) {
		return resolved, nil
	}
	return nil, &wait.Observation{Verdict: wait.Failed, State: source + " points at another origin",
		Detail: httpcall.Origin(resolved),
		Hint: "Nothing was sent there. Only the first request's origin and ARM's own subdomains are polled. " +
			"Watch the resource with a second wait that has no ${start}."}
}

// onStatus does not take an error reply for the operation's result: the status could not be read.
func (p plan) onStatus(s Progress, got azure.Response) reading {
	if got.Problem != nil {
		return p.onPollError(s, got)
	}
	var body struct {
		Status           any
		ResourceLocation string
	}
	var judged judgment
	switch err := got.Decode(&body); {
	case azure.IsWord(body.Status):
		judged = p.judgeWord(got.Reply, "status", body.Status)
	case got.Status == http.StatusAccepted:
		judged.Observation = p.withReason(got.Reply, got.Observe("", ""))
		s.resultAddress = cmp.Or(got.Header.Get("Location"), s.resultAddress)
	case err != nil:
		judged.Observation = got.UnexpectedBody()
	default:
		judged.Observation = got.WithVerdict(wait.Observation{State: "the operation has no status",
			Detail: azure.TopLevelError(got.Reply).String()})
		judged.Doubt(observe.DefaultGrace, "The polling URL answers without the status field that ARM's contract asks for.")
	}
	s.resultAddress = cmp.Or(body.ResourceLocation, s.resultAddress)
	return p.asStatus(s, got, judged, s.url)
}

// These are about the poll itself, and not the operation. Any other 4xx at a Location is its result.
var statusesOfThePoll = []int{401, 403, 404, 408, 429}

func (p plan) onLocation(s Progress, got azure.Response) reading {
	if got.Status/100 == 4 && !slices.Contains(statusesOfThePoll, got.Status) {
		judged := judgment{Observation: *got.Problem, operationFailed: true}
		judged.Verdict, judged.Hint = wait.Failed, ""
		return p.asStatus(s, got, judged, s.url)
	}
	if got.Problem != nil {
		return p.onPollError(s, got)
	}

	s.answered202 = s.answered202 || got.Status == http.StatusAccepted
	judged := p.judgeLocation(s, got.Reply)
	if moved := got.Header.Get("Location"); moved != "" && judged.Verdict == wait.Pending {
		next, problem := p.pollingURL(got.URL, "Location", moved)
		if problem != nil {
			return reading{*problem, s.end}
		}
		s.url = next
	}
	return p.asStatus(s, got, judged, s.url)
}

func (p plan) onPollError(s Progress, got azure.Response) reading {
	seen := *got.Problem
	if got.Gone && got.Status == http.StatusNotFound {
		seen.Hint = "The operation's status URL is not found, as some are once the operation is over. " +
			"To learn the result, read the resource with a second wait that has no ${start}."
	}
	return reading{seen, func(seen wait.Observation) transition { return p.afterPollError(s, got, seen) }}
}

// afterPollError gives up on a polling URL that stays 404, as some do after success, and reads the resource in its place.
func (p plan) afterPollError(s Progress, got azure.Response, seen wait.Observation) transition {
	if got.Status != http.StatusNotFound || seen.Verdict != wait.Doubtful || p.Start.Method == http.MethodPost {
		return p.afterStatus(s, got, judgment{Observation: seen}, s.url)
	}

	if s.missingSince = cmp.Or(s.missingSince, got.At); got.At.Sub(s.missingSince) < seen.Grace {
		seen.Verdict = wait.Pending // When the grace runs out, the wait reads the resource and does not fail.
		return s.report(seen)
	}
	if s.statusLost = true; p.Start.Method == http.MethodDelete {
		return s.to(awaitingDeletion, p.target).proceed()
	}
	return p.watch(s).proceed()
}

func (p plan) needsResource() bool { return p.StatePath != nil || len(p.Export) > 0 }

// asStatus treats a judgment as the operation's own status.
func (p plan) asStatus(s Progress, got azure.Response, judged judgment, result *url.URL) reading {
	s.MayBeRunning = s.MayBeRunning && !judged.isOver()
	judged = p.withLag(got.Reply, judged)
	return reading{judged.Observation, func(seen wait.Observation) transition {
		judged.Observation = seen
		return p.afterStatus(s, got, judged, result)
	}}
}

// afterStatus goes on from the operation's own status to whatever must be read once it has succeeded.
// A rule passes only this step.
// result is where a POST's or DELETE's result can be polled, or nil if this reply is all that there will be.
func (p plan) afterStatus(s Progress, got azure.Response, judged judgment, result *url.URL) transition {
	reply := got.Reply
	if judged.operationFailed && judged.Verdict != wait.Ready {
		return p.afterFailure(s, got, judged.Observation)
	}
	s = s.record(judged)
	if judged.Verdict != wait.Ready || (p.Until == UntilReady && !p.needsResource()) {
		if result == nil {
			return s.end(judged.Observation)
		}
		return s.report(judged.Observation)
	}

	s.succeeded, s.MayBeRunning = true, false
	if p.Until == UntilGone || p.Start.LeavesResource() {
		return p.watch(s).proceed()
	}
	if s.phase == pollingStatus && s.resultAddress != "" && p.Start.Method == http.MethodPost {
		var problem *wait.Observation
		if result, problem = p.pollingURL(p.target, "The result's address", s.resultAddress); problem != nil {
			return s.end(*problem)
		}
	}
	if result != nil && result != reply.URL {
		return s.to(readingResource, result).proceed()
	}

	// This reply is the result as well as the status, so it is read again as that.
	last := p.settle(p.onResource(s.to(readingResource, reply.URL), azure.Response{Reply: reply, At: got.At}))
	if result != nil {
		return last
	}
	if last.seen.Verdict != wait.Ready && last.seen.Verdict != wait.Failed {
		last.seen.Verdict, last.seen.Hint = wait.Failed, nothingToPollHint+" "+last.seen.Hint
	}
	return last.end(last.seen)
}

const nothingToPollHint = "The reply gave nothing to poll, so this will not change."

func (p plan) onResource(s Progress, got azure.Response) reading {
	var judged judgment
	if got.Problem == nil {
		judged = p.judgeResource(s, got.Reply)
		if s.Accepted && !s.succeeded {
			// With no status to poll, the resource's standard state is the operation's.
			own, _ := p.judgeStatus(got.Reply)
			s.MayBeRunning = !own.isOver() && !judged.operationFailed
			if lagging := p.withLag(got.Reply, judged); lagging.Verdict == wait.Doubtful && judged.operationFailed &&
				(p.StatePath == nil || own.operationFailed) {
				return reading{lagging.Observation, func(seen wait.Observation) transition {
					if seen.Verdict != wait.Ready {
						return p.afterFailure(s, got, seen)
					}
					return p.asResource(s, got, judged).then(seen)
				}}
			}
		}
	} else {
		judged.Observation = *got.Problem
	}
	if got.Gone && (p.Start == nil || p.Start.LeavesResource()) {
		judged.Window = ReplicaWindow
	}
	switch {
	case !got.Gone:
	case p.Until == UntilExists:
		judged.Verdict, judged.Hint = wait.Pending, "It does not exist yet. Check the id, and whatever should create it."
	case s.statusLost:
		judged.Hint = "The operation's status URL stayed 404, so the wait went on to read the resource, " +
			"which is not there either."
	case p.Start == nil:
		judged.Hint = `It was not found. If something else creates it later, wait with ${until = "exists"} first.`
	}
	return p.asResource(s, got, judged)
}

// asResource treats a judgment as the resource's state. Even a reply that a rule passes must have each export.
func (p plan) asResource(s Progress, got azure.Response, judged judgment) reading {
	return reading{judged.Observation, func(seen wait.Observation) transition {
		output, missing := p.export(got.Reply)
		if missing != "" && seen.Verdict == wait.Ready {
			seen = got.WithVerdict(wait.Observation{State: "no value for export." + missing, Detail: p.Export[missing].String(),
				Hint: "Each path in ${export} is awaited too. If it may be absent, end it with: || ''"})
		}
		judged.Observation, judged.output = seen, output
		return s.record(judged).report(seen)
	}}
}

func (p plan) judgeDeletion(got azure.Response) wait.Observation {
	switch {
	case got.Gone:
		seen := *got.Problem
		seen.Verdict = wait.Ready
		return seen
	case got.Problem != nil:
		return *got.Problem
	case got.IsWebPage():
		return got.UnexpectedBody()
	}
	_, word := azure.StandardState(got.Reply)
	seen := wait.Observation{State: "still there", Detail: azure.TextOf(word), Window: ReplicaWindow,
		Hint: "It has not been deleted. Likely causes are a lock, something that still uses it, or that nothing has deleted it."}
	if observe.Word(seen.Detail) == "deleting" {
		seen.Hint = "Azure is still deleting it."
	}
	return got.WithVerdict(p.withReason(got.Reply, seen))
}
