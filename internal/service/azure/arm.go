package azure

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/probe"
)

// caller sends one check's requests.
type caller struct {
	credential *Credential
	// signer is nil for a caller that sends no credential.
	signer *Signer
	header http.Header
}

// send returns the reply, or else what kept the request from being sent.
func (c *caller) send(ctx context.Context, method string, target *url.URL, body []byte) (probe.Reply, *observe.Observation) {
	if method == http.MethodGet && c.credential.Cloud.serves(target) && c.credential.reads.Wait(ctx) != nil {
		return probe.Reply{}, new(observe.Queued("Many waits share ARM's read limit. Lower -parallelism, or raise polling.min_interval."))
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

	reply := c.credential.client.Do(ctx, probe.Request{Method: method, URL: target, Header: header, Body: body, Writes: method != http.MethodGet})
	if c.signer != nil {
		c.signer.Answered(header, reply)
	}
	return reply, nil
}

// response is a reply, with its observation if it is not a 2xx.
type response struct {
	probe.Reply
	problem *observe.Observation
	// gone says that the service itself reported the resource missing.
	gone bool
	at   time.Time
}

func (c *caller) judged(reply probe.Reply) response {
	got := response{Reply: reply, gone: c.credential.Cloud.isGone(reply), at: time.Now()}
	if !reply.Success() {
		got.problem = new(c.credential.Cloud.judgeError(reply, c.signer))
	}
	return got
}

func (c *caller) get(ctx context.Context, target *url.URL) response {
	return c.do(ctx, http.MethodGet, target, nil)
}

func (c *caller) do(ctx context.Context, method string, target *url.URL, body []byte) response {
	reply, unsent := c.send(ctx, method, target, body)
	if unsent != nil {
		return response{problem: unsent}
	}
	return c.judged(reply)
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
