package azure

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/wait"
)

// Signer is an endpoint.Signer for one check, with tokens of one scope.
type Signer struct {
	client *Client
	scope  string
	// refusals counts the 401s in a row.
	refusals atomic.Int64
}

// Signer returns a signer for the scope.
func (c *Client) Signer(scope string) *Signer { return &Signer{client: c, scope: scope} }

// Sign implements endpoint.Signer.
func (s *Signer) Sign(ctx context.Context, header http.Header) *wait.Observation {
	token, failure := s.client.Tokens.Token(ctx, s.scope)
	header.Set("Authorization", "Bearer "+token.Value)
	return failure
}

// Answered asks for a new token after a 401 or 403. The cache limits how often one is fetched.
func (s *Signer) Answered(header http.Header, reply httpcall.Reply) {
	token := strings.TrimPrefix(header.Get("Authorization"), "Bearer ")
	if reply.Status == http.StatusUnauthorized {
		s.refusals.Add(1)
		s.client.Tokens.Forget(token)
		return
	}
	s.refusals.Store(0)
	if reply.Status == http.StatusForbidden {
		s.client.Tokens.Refresh(token)
	}
}
