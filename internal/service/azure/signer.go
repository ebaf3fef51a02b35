package azure

import (
	"context"
	"net/http"
	"strings"

	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/probe"
)

// Signer is a endpoint.Signer for one check, with tokens of one scope.
type Signer struct {
	credential *Credential
	scope      string
	// refusals counts the 401s in a row.
	refusals int
}

// Signer returns a signer for the scope.
func (c *Credential) Signer(scope string) *Signer { return &Signer{credential: c, scope: scope} }

// Sign implements endpoint.Signer.
func (s *Signer) Sign(ctx context.Context, header http.Header) *observe.Observation {
	token, failure := s.credential.Token(ctx, s.scope)
	header.Set("Authorization", "Bearer "+token)
	return failure
}

// Answered asks for a new token after a 401 or 403. The credential limits how often one is fetched.
func (s *Signer) Answered(header http.Header, reply probe.Reply) {
	token := strings.TrimPrefix(header.Get("Authorization"), "Bearer ")
	if reply.Status == http.StatusUnauthorized {
		s.refusals++
		s.credential.Forget(token)
		return
	}
	s.refusals = 0
	if reply.Status == http.StatusForbidden {
		s.credential.tokens.Refresh(token)
	}
}
