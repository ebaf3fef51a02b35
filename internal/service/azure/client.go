// Package azure sends requests to ARM and to Azure's other services, and says what their replies and errors mean.
package azure

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/time/rate"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/signin"
	"terraform-provider-readiness/wait"
)

// Client is what all checks of one principal share.
type Client struct {
	Cloud  Cloud
	HTTP   httpcall.Client
	Tokens *signin.Cache
	// reads keeps all waits together under ARM's limit for one principal: 25 a second, with a burst of 250.
	reads *rate.Limiter
}

// NewClient makes no request.
func NewClient(client httpcall.Client, cloud Cloud, tokens *signin.Cache) *Client {
	return &Client{Cloud: cloud, HTTP: client, Tokens: tokens, reads: rate.NewLimiter(20, 200)}
}

// Caller sends one check's requests.
type Caller struct {
	Client *Client
	// Signer is nil for a caller that sends no credential.
	Signer *Signer
	Header http.Header
	// OnlyReads says that even its POSTs only ask a question.
	OnlyReads bool
}

// ARM returns a caller that sends ARM's token.
func (c *Client) ARM() *Caller { return &Caller{Client: c, Signer: c.Signer(c.Cloud.Scope())} }

// Send returns the reply, or else what kept the request from being sent.
func (c *Caller) Send(ctx context.Context, method string, target *url.URL, body []byte) (httpcall.Reply, *wait.Observation) {
	isRead := method == http.MethodGet || c.OnlyReads
	if isRead && c.Client.Cloud.Serves(target) && c.Client.reads.Wait(ctx) != nil {
		return httpcall.Reply{}, new(observe.Queued("Many waits share ARM's read limit. " +
			"Lower -parallelism, or raise ${polling.min_interval}."))
	}
	header := http.Header{"Accept": {"application/json"}}
	if len(body) > 0 {
		header.Set("Content-Type", "application/json")
	}
	maps.Copy(header, c.Header)
	if c.Signer != nil {
		if failure := c.Signer.Sign(ctx, header); failure != nil {
			return httpcall.Reply{}, failure
		}
	}

	reply := c.Client.HTTP.Do(ctx, httpcall.Request{Method: method, URL: target, Header: header, Body: body,
		Writes: !isRead})
	if c.Signer != nil {
		c.Signer.Answered(header, reply)
	}
	return reply, nil
}

// Response is a reply, with its observation if it is not a 2xx.
type Response struct {
	httpcall.Reply
	Problem *wait.Observation
	// Gone says that the service itself reported the resource missing.
	Gone bool
	At   time.Time
}

// Judge reads a reply that Send returned.
func (c *Caller) Judge(reply httpcall.Reply) Response {
	got := Response{Reply: reply, Gone: c.Client.Cloud.isGone(reply, c.Signer), At: time.Now()}
	if !reply.Success() {
		got.Problem = new(c.Client.Cloud.judgeError(reply, c.Signer))
	}
	return got
}

// Get is Do with no body.
func (c *Caller) Get(ctx context.Context, target *url.URL) Response {
	return c.Do(ctx, http.MethodGet, target, nil)
}

// Do sends a request, and judges its reply.
func (c *Caller) Do(ctx context.Context, method string, target *url.URL, body []byte) Response {
	reply, unsent := c.Send(ctx, method, target, body)
	if unsent != nil {
		return Response{Problem: unsent}
	}
	return c.Judge(reply)
}
