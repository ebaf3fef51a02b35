package databricks

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/wait"
)

// Signer adds credentials to a request's headers.
type Signer interface {
	// Sign returns what stood in the way, if anything did.
	Sign(ctx context.Context, header http.Header) *wait.Observation
	// Answered is told the reply to the request with these headers, so that it can drop a bad token.
	Answered(header http.Header, reply httpcall.Reply)
	// SignIn names the method, and the principal if it is known. Neither is a secret.
	SignIn() (method, principal string)
}

// Credentials are how a session signs in. The zero value sends none.
type Credentials struct {
	Signer Signer
	// WorkspaceID goes with each request. By default it is the host's own, if it has one.
	WorkspaceID string
	// Withheld becomes the session's.
	Withheld message.Warning
}

// Session talks to one target for the length of one wait.
type Session struct {
	Target
	// Withheld is a warning that says which credential was passed over and why, if any was.
	Withheld message.Warning

	client httpcall.Client
	signer Signer
	// routingID is the workspace id that goes with each request, if any does.
	routingID string
	scimQuota scimQuota
	// scimCalls stays under the number at which SCIM starts to throttle.
	scimCalls *semaphore.Weighted
	// reportedID is the workspace id that a reply named.
	reportedID atomic.Pointer[string]
	// caller is who the workspace said that we are.
	caller atomic.Pointer[string]
}

// ReportedID is the workspace's id, if a reply gave it.
func (s *Session) ReportedID() string {
	if id := s.reportedID.Load(); id != nil {
		return *id
	}
	return ""
}

// NewSession makes no request. Sessions that are given the same quotas share SCIM's.
func NewSession(client httpcall.Client, target Target, credentials Credentials, quotas *Quotas) *Session {
	return &Session{Target: target, Withheld: credentials.Withheld, client: target.Guard(client), signer: credentials.Signer,
		routingID: cmp.Or(credentials.WorkspaceID, target.Host.routingID),
		scimCalls: semaphore.NewWeighted(3), scimQuota: quotas.forHost(target.Host)}
}

// Sign adds the session's credentials to the headers of a request for its host, or says what stood in the way.
func (s *Session) Sign(ctx context.Context, header http.Header) *wait.Observation {
	if len(s.PrivateRanges) > 0 {
		if seen := s.PrivateAddress(ctx); seen.Verdict != wait.Ready {
			return new(seen.Preliminary("not sent"))
		}
	}
	if s.routingID != "" {
		header.Set("X-Databricks-Workspace-Id", s.routingID)
	}
	if s.signer == nil {
		return nil
	}
	return s.signer.Sign(ctx, header)
}

// Answered lets the session drop a token that the reply suggests is bad.
func (s *Session) Answered(header http.Header, reply httpcall.Reply) {
	if s.signer != nil {
		s.signer.Answered(header, reply)
	}
	if reply.Success() && reply.URL != nil && strings.HasSuffix(reply.URL.Path, "/scim/v2/Me") {
		var me struct {
			UserName string `json:"userName"`
		}
		if json.Unmarshal(reply.Body, &me) == nil && me.UserName != "" {
			s.caller.Store(&me.UserName)
		}
	}
}

// SignIn names the method, which is empty if no credentials are sent, and the principal if it is known.
func (s *Session) SignIn() (method, principal string) {
	if s.signer == nil {
		return "", ""
	}
	method, principal = s.signer.SignIn()
	if caller := s.caller.Load(); caller != nil && principal == "" {
		principal = *caller
	}
	return method, principal
}

// RefusesToken says that a new token might fare better.
func RefusesToken(reply httpcall.Reply) bool {
	return reply.Status == http.StatusUnauthorized ||
		(reply.Status == http.StatusForbidden && invalidToken.Match(reply.Body))
}
