// Package endpoint has the probes for any HTTP address, TCP port or DNS name.
package endpoint

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"terraform-provider-readiness/internal/cause"
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/jsonpath"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

const maxRedirects = 10

// Signer adds a credential that we obtain to the requests for one origin.
type Signer interface {
	// Sign returns what stood in the way, if anything did.
	Sign(ctx context.Context, header http.Header) *wait.Observation
	// Answered lets it drop a token that the reply refused.
	Answered(header http.Header, reply httpcall.Reply)
}

// HTTP is a request, and the reply that counts as ready.
type HTTP struct {
	httpcall.Request
	// SecretBody keeps the body from following a redirect to another origin.
	SecretBody      bool
	FollowRedirects bool
	// ServerName is the TLS name to send and expect, and Insecure checks no certificate. Neither reaches another origin.
	ServerName string
	Insecure   bool
	Signer     Signer
	// Service, if set, reads errors in place of the general table, and tells its own replies from foreign ones.
	Service Service
	// ErrorCodes, if set, finds the codes of an error for which there is no Service, most general first.
	ErrorCodes func(httpcall.Reply) []string

	// Statuses is empty for any 2xx.
	Statuses      []int
	ExpectHeaders http.Header
	BodyRegex     *regexp.Regexp
	StatePath     *jsonpath.Path
	States        wait.States
	// ErrorPath is nil for the usual message fields.
	ErrorPath *jsonpath.Path
}

// Probe sends the request through the client.
func (e HTTP) Probe(c httpcall.Client) wait.Probe {
	next := rotating(c)
	return func(ctx context.Context) wait.Observation {
		reply, problem := e.fetch(ctx, next())
		if problem != nil {
			return *problem
		}
		return e.explain(e.judge(reply), reply)
	}
}

func (e HTTP) fetch(ctx context.Context, client httpcall.Client) (httpcall.Reply, *wait.Observation) {
	client.Handshake = httpcall.Handshake{ServerName: e.ServerName, Insecure: e.Insecure, OfferHTTP2: true}
	request := e.Request
	request.Header = e.Header.Clone()
	if e.Signer != nil {
		if problem := e.Signer.Sign(ctx, request.Header); problem != nil {
			return httpcall.Reply{}, problem
		}
	}
	for hops := 0; ; hops++ {
		client.Secrets.AddRequest(request.URL, e.Header)
		reply := doNamed(ctx, client, request)
		if e.Signer != nil && request.Header != nil {
			e.Signer.Answered(request.Header, reply)
		}
		if problem := e.refusingRedirect(reply); problem != nil {
			return reply, problem
		}
		location := reply.Header.Get("Location")
		if !e.FollowRedirects || !reply.Redirect() || location == "" || e.accepts(reply) {
			return reply, nil
		}

		next, err := httpcall.ResolveURL(request.URL, location)
		if err != nil {
			return reply, new(redirectProblem(reply, "that cannot be followed",
				message.Format("The redirect's address is not usable: %v.", err)))
		}
		if hops == maxRedirects {
			return reply, new(redirectProblem(reply, "that cannot be followed",
				message.Format("There were more than %d redirects, so they may never end.", maxRedirects)))
		}
		if keepsBody := reply.Status == http.StatusTemporaryRedirect ||
			reply.Status == http.StatusPermanentRedirect; !keepsBody && request.Method != http.MethodHead {
			request.Method, request.Body = http.MethodGet, nil
		}
		if httpcall.Origin(next) != httpcall.Origin(request.URL) {
			if e.SecretBody && request.Body != nil {
				return reply, new(redirectProblem(reply, "to another origin",
					"The secret body was not sent there. Point url at the final address."))
			}
			// Any header may be a secret, so all are dropped, even if a later redirect leads back to the first origin.
			request.Header, client.Certificates, client.Handshake = nil, nil, httpcall.Handshake{OfferHTTP2: true}
		}
		request.URL = next
	}
}

func redirectProblem(reply httpcall.Reply, what string, hint message.Text) wait.Observation {
	seen := reply.Observe("", "")
	seen.State += " " + what
	seen.Doubt(observe.DefaultGrace, hint)
	return seen
}

func (e HTTP) accepts(reply httpcall.Reply) bool {
	return slices.Contains(e.Statuses, reply.Status) || (len(e.Statuses) == 0 && reply.Success())
}

func (e HTTP) judge(reply httpcall.Reply) wait.Observation {
	if reply.Err != nil {
		seen := httpcall.Unreachable(reply.Err)
		if _, misnamed := errors.AsType[x509.HostnameError](reply.Err); misnamed && httpcall.Origin(reply.URL) == httpcall.Origin(e.URL) {
			seen.Hint = "The certificate is for another name. If this is the right server, set server_name to a " +
				"name in its certificate."
		}
		return seen
	}
	unmet := unmetHeaders(e.ExpectHeaders, reply.Header)
	state := reply.WithVerdict(wait.Observation{Verdict: wait.Ready})
	if e.StatePath != nil {
		if reply.JSONError() != nil {
			state = reply.UnexpectedBody()
		} else {
			state, _ = e.StatePath.Judge(reply.Document(), e.States)
			state = reply.WithVerdict(state)
		}
	}
	if e.accepts(reply) {
		if problem := e.foreignReply(reply); problem != nil {
			return *problem
		}
	}
	switch {
	case state.Verdict == wait.Failed: // Health endpoints give their failed word with a 503.
	case !e.accepts(reply):
		return e.unwantedStatus(reply)
	case len(unmet) > 0:
		return reply.WithVerdict(wait.Observation{State: "a header does not match", Detail: strings.Join(unmet, "; ")})
	case e.BodyRegex != nil && !e.BodyRegex.Match(reply.Body):
		// A successful body is not quoted: it may hold anything.
		return reply.WithVerdict(wait.Observation{State: "the body does not match",
			Detail: fmt.Sprintf("expected %s in %d bytes", e.BodyRegex, len(reply.Body))})
	}
	if reply.Status >= http.StatusBadRequest { // A rule can single out one error among those of a listed status.
		codes := e.unwantedStatus(reply).Evidence
		state.Evidence.Code, state.Evidence.InnerCodes = codes.Code, codes.InnerCodes
	}
	return state
}

// explain adds the service's reason. An error's message is there already, and a body is read unasked only if it has a
// state or is a known service's.
func (e HTTP) explain(seen wait.Observation, reply httpcall.Reply) wait.Observation {
	if seen.Verdict == wait.Ready || reply.Err != nil {
		return seen
	}
	if e.ErrorPath == nil {
		isQuoted := seen.Detail != "" && (seen.Detail == seen.Evidence.Text || seen.Detail == reply.Excerpt())
		if isQuoted || (e.StatePath == nil && e.Service == nil) {
			return seen
		}
	} else if seen.Detail == reply.Excerpt() && reply.Document().Reason(e.ErrorPath) != "" {
		seen.Detail = "" // The reason could be lost in the whole body.
	}
	return reply.Document().Explain(seen, e.ErrorPath)
}

func (e HTTP) unwantedStatus(reply httpcall.Reply) wait.Observation {
	if e.Service != nil && reply.Status >= http.StatusBadRequest {
		return e.Service.JudgeError(reply)
	}
	seen := reply.Observe("", "")
	if e.ErrorCodes != nil && reply.Status >= http.StatusBadRequest {
		codes := e.ErrorCodes(reply)
		seen = reply.Observe(codes[0], "")
		seen.Evidence.InnerCodes = codes[1:]
	}
	expected := "expected 2xx"
	if len(e.Statuses) > 0 {
		expected = fmt.Sprint("expected one of ", e.Statuses)
	}
	if reply.Status >= http.StatusBadRequest {
		seen.Detail = reply.Excerpt()
	}
	seen.State += ", " + expected

	switch {
	case e.redirectsToSignIn(reply):
		seen.Doubt(observe.DefaultGrace, signInHint)
		seen.Permanent = true
	case reply.Redirect() && reply.Header.Get("Location") == "":
		seen.Detail, seen.Permanent = "", true
		seen.Doubt(observe.DefaultGrace, "The reply has no Location to follow. If it shows that the service is ready, list this status.")
	case reply.Redirect():
		seen.Doubt(observe.DefaultGrace, "If the redirect leads to the service itself, set ${follow_redirects = true}, or list this status.")
		seen.Permanent = true
	case reply.Status == http.StatusUnauthorized:
		seen.Doubt(observe.DefaultGrace, "Check the credentials. If a 401 shows that it is up, list that status.")
	case reply.Status == http.StatusForbidden && cause.GoogleAPIDisabled.MatchString(seen.Evidence.Text):
		seen.Doubt(5*time.Minute, cause.GoogleAPIDisabledHint)
	case reply.Status == http.StatusForbidden:
		seen.Doubt(5*time.Minute, "Check the caller's permissions, and any firewall in front of it.")
	}
	return seen
}
