package azure

import (
	"context"
	"net/http"
	"strings"

	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/wait"
)

// Signer is a probe.Signer for one check, with tokens of one scope.
type Signer struct {
	credential *Credential
	scope      string
	// refusals counts the 401s in a row.
	refusals int
}

// Signer returns a signer for the scope.
func (c *Credential) Signer(scope string) *Signer { return &Signer{credential: c, scope: scope} }

// Sign implements probe.Signer.
func (s *Signer) Sign(ctx context.Context, header http.Header) *wait.Observation {
	token, failure := s.credential.Token(ctx, s.scope)
	header.Set("Authorization", "Bearer "+token)
	return failure
}

// Answered drops the token on the first 401 of a run. If a new one is refused too, a third would not help.
func (s *Signer) Answered(header http.Header, reply probe.Reply) {
	if reply.Status != http.StatusUnauthorized {
		s.refusals = 0
	} else if s.refusals++; s.refusals == 1 {
		s.credential.Forget(strings.TrimPrefix(header.Get("Authorization"), "Bearer "))
	}
}
