// Package signin holds what the services' sign-ins share.
package signin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"terraform-provider-readiness/internal/httpcall"
)

// Transport keeps a vendor SDK's sign-in within one attempt.
// Each request runs once, under the current attempt's context. We keep
// the real reply, and the SDK sees any failure as a plain 400: it would retry an error, or follow a redirect.
type Transport struct {
	Client httpcall.Client
	// Allow, if set, can refuse a destination.
	Allow func(*url.URL) error
	// PassChallenge lets the SDK see a 401 with its WWW-Authenticate header, which is a step of Azure Arc's sign-in.
	PassChallenge bool
	// Abandoned counts the calls that outlived their attempt.
	// It is required, and is the caller's so that it outlasts the transport.
	Abandoned *atomic.Int32

	mu      sync.Mutex
	attempt context.Context
	last    *httpcall.Reply
}

// maxAbandoned bounds the goroutines and programs that a hung sign-in leaves behind.
const maxAbandoned = 4

var errStillRunning = errors.New("earlier sign-ins have not ended; a program that they started, such as az, " +
	"may be waiting for input")

// Run calls signIn, and returns its error with the last reply that it got, if any. When ctx ends first, signIn is
// abandoned, since SDKs and the programs they start ignore contexts; the transport must not be used again then.
// While too many abandoned calls are still running, no new one starts.
func (t *Transport) Run(ctx context.Context, signIn func() error) (*httpcall.Reply, error) {
	if t.Abandoned.Load() >= maxAbandoned {
		return &httpcall.Reply{Err: errStillRunning}, errStillRunning
	}
	t.mu.Lock()
	t.attempt, t.last = ctx, nil
	t.mu.Unlock()

	done := make(chan error, 1)
	var over atomic.Bool // set by the first to leave, Run or signIn
	go func() {
		defer func() {
			if over.Swap(true) {
				t.Abandoned.Add(-1)
			}
		}()
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("the SDK could not read a reply: %v", cause)
			}
		}()
		done <- signIn()
	}()
	select {
	case <-ctx.Done():
		if !over.Swap(true) {
			t.Abandoned.Add(1)
		}
		return &httpcall.Reply{Err: ctx.Err()}, ctx.Err()
	case err := <-done:
		t.mu.Lock()
		defer t.mu.Unlock()
		return t.last, err
	}
}

// RoundTrip implements http.RoundTripper.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	t.mu.Lock()
	ctx := t.attempt
	t.mu.Unlock()

	reply := t.send(ctx, request)
	t.mu.Lock()
	t.last = new(reply)
	t.mu.Unlock()

	if !reply.Success() && (!t.PassChallenge || !reply.IsChallenge()) {
		reply = httpcall.Reply{Status: http.StatusBadRequest, Header: http.Header{}, Body: []byte("{}")}
	}
	return &http.Response{
		Request: request, StatusCode: reply.Status, Status: http.StatusText(reply.Status), Header: reply.Header,
		Body: io.NopCloser(bytes.NewReader(reply.Body)), ContentLength: int64(len(reply.Body)),
	}, nil
}

// Do is RoundTrip under the name that the Azure SDK wants.
func (t *Transport) Do(request *http.Request) (*http.Response, error) {
	return t.RoundTrip(request)
}

func (t *Transport) send(ctx context.Context, request *http.Request) httpcall.Reply {
	var body []byte
	var err error
	if request.Body != nil {
		defer request.Body.Close()
		body, err = io.ReadAll(request.Body)
	}
	if err == nil && t.Allow != nil {
		err = t.Allow(request.URL)
	}
	if err != nil {
		return httpcall.Reply{URL: request.URL, Err: err}
	}

	form, _ := url.ParseQuery(string(body)) // Not every body is a form.
	for _, field := range []string{"client_secret", "client_assertion", "assertion", "subject_token", "refresh_token"} {
		t.Client.Secrets.AddIssued(form.Get(field))
	}
	reply := t.Client.Do(ctx, httpcall.Request{Method: request.Method, URL: request.URL, Header: request.Header, Body: body})
	var issued struct {
		Access  string `json:"access_token"`
		Refresh string `json:"refresh_token"`
		ID      string `json:"id_token"`
	}
	if json.Unmarshal(reply.Body, &issued) == nil {
		t.Client.Secrets.AddIssued(issued.Access, issued.Refresh, issued.ID)
	}
	return reply
}

// RenewalTime is when to replace a new token, so that none expires on its way to the server.
func RenewalTime(expires time.Time) time.Time {
	return expires.Add(-min(5*time.Minute, time.Until(expires)/2))
}
