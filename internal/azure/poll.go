package azure

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"

	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/wait"
)

// get returns a 2xx reply, or else the reading of what came in its place.
func (c *caller) get(ctx context.Context, target *url.URL) (probe.Reply, *wait.Observation) {
	reply, unsent := c.send(ctx, http.MethodGet, target, nil)
	if unsent == nil && !reply.Success() {
		return reply, new(c.judgeError(reply))
	}
	return reply, unsent
}

// pollStatus follows Azure-AsyncOperation or Operation-Location. An error reply there is not the operation's result.
func (o *Operation) pollStatus(status *url.URL, first probe.Reply) wait.Probe {
	return func(ctx context.Context) wait.Observation {
		reply, problem := o.caller.get(ctx, status)
		if problem != nil {
			return *problem
		}
		var body struct {
			Status           any    `json:"status"`
			ResourceLocation string `json:"resourceLocation"`
		}
		if err := json.Unmarshal(reply.Body, &body); err != nil && body.Status == nil {
			return reply.Unusable()
		}
		if !isWord(body.Status) {
			return reply.Judged(wait.Observation{Verdict: wait.Doubtful, Grace: wait.DefaultGrace, State: "the operation has no status",
				Hint: "The polling URL answers without the status field that ARM's contract asks for."})
		}

		seen, _ := o.judgeStatus(reply)
		result := status
		address := cmp.Or(body.ResourceLocation, first.Header.Get("Location"))
		if seen.Verdict == wait.Ready && address != "" && o.Start.Method == http.MethodPost && o.needsResource() {
			if result, problem = o.pollingURL(first, "The result's address", address); problem != nil {
				return *problem
			}
		}
		return o.afterStatus(ctx, reply, seen, result)
	}
}

func (o *Operation) pollLocation(location *url.URL) wait.Probe {
	return func(ctx context.Context) wait.Observation {
		reply, problem := o.caller.get(ctx, location)
		if problem != nil {
			if reply.Status/100 == 4 && !slices.Contains([]int{401, 403, 404, 408, 429}, reply.Status) {
				problem.Verdict, problem.Hint, o.MayBeRunning = wait.Failed, "", false
			}
			return *problem
		}

		seen, hasState := o.judgeStatus(reply)
		switch {
		case hasState:
		case reply.Status == http.StatusAccepted:
			seen = reply.Observe("", "")
		case reply.Empty() || json.Valid(reply.Body):
			seen = o.statelessSuccess(reply)
		default:
			seen = reply.Unusable()
		}
		if moved := reply.Header.Get("Location"); moved != "" && seen.Verdict == wait.Pending {
			next, unusable := o.pollingURL(reply, "Location", moved)
			if unusable != nil {
				return *unusable
			}
			location = next
		}
		return o.afterStatus(ctx, reply, seen, location)
	}
}

func (o *Operation) needsResource() bool { return o.StatePath != nil || len(o.Export) > 0 }

// afterStatus goes on from a reading of the operation to whatever must be read once it has succeeded.
// result is where a POST's or DELETE's result can be polled, or nil if the reply is all that there will be.
func (o *Operation) afterStatus(ctx context.Context, reply probe.Reply, seen wait.Observation, result *url.URL) wait.Observation {
	switch {
	case seen.Verdict != wait.Ready, o.Until == UntilReady && !o.needsResource():
		return seen
	case o.Until == UntilGone:
		o.step = o.pollGone
	case o.Start.LeavesResource():
		o.step = o.pollResource(o.resourceURL(), true)
	case result == nil:
		if seen = o.judgeResource(reply, true); seen.Verdict != wait.Ready && seen.Verdict != wait.Failed {
			seen.Verdict, seen.Hint = wait.Failed, "The reply gave nothing to poll, so this will not change. "+seen.Hint
		}
		return o.stop(seen)
	default:
		if o.step = o.pollResource(result, true); result == reply.URL {
			return o.judgeResource(reply, true)
		}
	}
	return o.step(ctx)
}

// pollResource reads the resource. Once an operation has succeeded, only a path that the user chose can overrule it.
func (o *Operation) pollResource(resource *url.URL, succeeded bool) wait.Probe {
	if o.Until == UntilGone {
		return o.pollGone
	}
	return func(ctx context.Context) wait.Observation {
		reply, problem := o.caller.get(ctx, resource)
		if problem == nil {
			return o.judgeResource(reply, succeeded)
		}
		if o.Until == UntilExists && gone(*problem) {
			problem.Verdict, problem.Hint = wait.Pending, "It does not exist yet. Check the id, and whatever should create it."
		}
		return *problem
	}
}

func (o *Operation) pollGone(ctx context.Context) wait.Observation {
	reply, problem := o.caller.get(ctx, o.target)
	switch {
	case problem == nil && reply.Markup():
		return reply.Unusable()
	case problem == nil:
		_, word := standardState(reply.Body)
		seen := wait.Observation{State: "still there", Hint: "It has not been deleted. Look for a lock, or for something that still uses it."}
		if word != nil {
			seen.Detail = wait.Text(word)
		}
		return reply.Judged(seen)
	case gone(*problem):
		problem.Verdict = wait.Ready
	}
	return *problem
}
