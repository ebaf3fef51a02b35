package azure

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/wait"
)

const (
	shortGrace       = time.Minute
	replicationGrace = 10 * time.Minute
	maxErrorDetails  = 10
)

// caller sends one check's requests.
type caller struct {
	credential *Credential
	// signer is nil for a caller that sends no credential.
	signer *Signer
	header http.Header
}

// send returns the reply, or else what kept the request from being sent.
func (c *caller) send(ctx context.Context, method string, target *url.URL, body []byte) (probe.Reply, *wait.Observation) {
	if method == http.MethodGet && c.credential.Cloud.serves(target) && c.credential.reads.Wait(ctx) != nil {
		return probe.Reply{}, &wait.Observation{State: "queued behind other waits", TimedOut: true, Evidence: wait.Evidence{Preliminary: true},
			Hint: "Many waits share ARM's read limit. Lower -parallelism, or raise polling.min_interval."}
	}
	header := http.Header{"Accept": {"application/json"}}
	if len(body) > 0 {
		header.Set("Content-Type", "application/json")
	}
	maps.Copy(header, c.header)
	if c.signer != nil {
		if failure := c.signer.Sign(ctx, header); failure != nil {
			return probe.Reply{}, failure
		}
	}

	reply := c.credential.client.Do(ctx, probe.Request{Method: method, URL: target, Header: header, Body: body})
	if c.signer != nil {
		c.signer.Answered(header, reply)
	}
	return reply, nil
}

// get returns a 2xx reply, or else an observation of what came in its place.
func (c *caller) get(ctx context.Context, target *url.URL) (probe.Reply, *wait.Observation) {
	reply, unsent := c.send(ctx, http.MethodGet, target, nil)
	if unsent == nil && !reply.Success() {
		return reply, new(c.judgeError(reply))
	}
	return reply, unsent
}

// serves says whether the URL is ARM's, which also answers from regional subdomains.
func (c Cloud) serves(target *url.URL) bool {
	origin, own := probe.Origin(target), probe.Origin(c.ResourceManager)
	return origin == own || (target.Scheme == "https" && strings.HasSuffix(origin, "."+strings.TrimPrefix(own, "https://")))
}

// URL is where ARM serves a resource.
func (c Cloud) URL(id ResourceID, apiVersion string) *url.URL {
	escaped := make([]string, len(id))
	for i, segment := range id {
		escaped[i] = url.PathEscape(segment)
	}
	target := c.ResourceManager.JoinPath("/").JoinPath(escaped...)
	target.RawQuery = url.Values{"api-version": {apiVersion}}.Encode()
	return target
}

// armError is ARM's error object.
type armError struct {
	Code    string     `json:"code"`
	Message string     `json:"message"`
	Details []armError `json:"details"`
}

// errorIn finds the error in a body, in each place where services put it.
func errorIn(body []byte) armError {
	var places struct {
		armError
		Error      armError `json:"error"`
		Properties struct {
			Error armError `json:"error"`
		} `json:"properties"`
	}
	_ = json.Unmarshal(body, &places) // A field of another type is skipped, and the rest is still read.
	for _, found := range []armError{places.Error, places.Properties.Error} {
		if found.Code+found.Message != "" {
			return found
		}
	}
	return places.armError
}

func (e armError) String() string { return strings.Trim(e.Code+": "+e.Message, ": ") }

func (e armError) detailLines() (lines []string) {
	for _, detail := range e.Details {
		lines = append(append(lines, detail.String()), detail.detailLines()...)
		if len(lines) > maxErrorDetails {
			return append(lines[:maxErrorDetails], "and more")
		}
	}
	return lines
}

// supportLines is what Azure support asks for.
func supportLines(reply probe.Reply, failure armError) []string {
	lines := failure.detailLines()
	for _, id := range []string{"request", "correlation-request"} {
		if value := reply.Header.Get("x-ms-" + id + "-id"); value != "" {
			lines = append(lines, fmt.Sprintf("%s id: %s", strings.TrimSuffix(id, "-request"), value))
		}
	}
	return lines
}

// A 404 with one of these codes is about the id's spelling, and says nothing of the resource.
var mistypedCodes = []string{"subscriptionnotfound", "invalidresourcetype", "invalidresourcenamespace"}

func mistyped(seen wait.Observation) bool {
	return slices.Contains(mistypedCodes, wait.Word(seen.Evidence.Code))
}

// gone reads the observation of an error reply. A 404 during sign-in is not about the resource.
func gone(seen wait.Observation) bool {
	missing := seen.Evidence.Status == http.StatusNotFound || seen.Evidence.Status == http.StatusGone
	return missing && !mistyped(seen) && !seen.Evidence.Preliminary
}

// judgeError reads a reply that is not a 2xx, as met while polling.
func (c *caller) judgeError(reply probe.Reply) wait.Observation {
	if reply.Err != nil {
		return probe.Unreachable(reply.Err)
	}
	failure := errorIn(reply.Body)
	seen := reply.Observe(cmp.Or(failure.Code, reply.Header.Get("x-ms-error-code")), cmp.Or(failure.Message, reply.Excerpt()))
	seen.Items = supportLines(reply, failure)

	switch status := reply.Status; {
	case transientStatus(status):
	case status == http.StatusUnauthorized && c.signer == nil:
		seen.Doubt(wait.DefaultGrace, "The host wants credentials, and anonymous sends none.")
	case status == http.StatusUnauthorized && c.signer.refusals == 1:
		seen.Hint = "The token was refused, and a new one was to be tried."
	case status == http.StatusUnauthorized:
		seen.Doubt(wait.DefaultGrace, "A new token was refused too. Check that the tenant, and scope if it is set, are right for this target.")
	case status == http.StatusForbidden:
		seen.Doubt(propagationGrace, "The principal lacks a role for this. A new role assignment can take minutes to work.")
	case mistyped(seen):
		seen.Doubt(shortGrace, "ARM does not know this subscription or type of resource. Check the spelling of the id.")
	case status == http.StatusNotFound:
		seen.Doubt(replicationGrace, `It was not found. If something else creates it later, wait with until = "exists" first.`)
	case reply.Redirect():
		seen.Doubt(wait.DefaultGrace, "Redirects are never followed. Check the address, and any proxy in front of it.")
	default:
		seen.Doubt(shortGrace, "The request was refused. Check the id and api_version.")
	}
	return seen
}
