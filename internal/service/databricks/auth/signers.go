package auth

import (
	"context"
	"net/http"
	"strings"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/probe"
	azureauth "terraform-provider-readiness/internal/service/azure/auth"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/wait"
)

// fixedToken needs no request, where the SDK would first fetch the host's metadata.
type fixedToken string

func (t fixedToken) Sign(_ context.Context, header http.Header) *observe.Observation {
	header.Set("Authorization", "Bearer "+string(t))
	return nil
}

func (fixedToken) Answered(http.Header, probe.Reply) {}

const (
	databricksOnAzureScope = "2ff814a6-3304-4ab8-85cb-cd0e6f879c1d/.default"
	managementTokenHeader  = "X-Databricks-Azure-SP-Management-Token" //nolint:gosec // A name, not a credential.
)

type entraSigner struct {
	credential *azureauth.Credential
	resourceID string
	// fallback, if set, signs when the credential cannot work at all.
	fallback *sdkSigner
}

func (s *entraSigner) Sign(ctx context.Context, header http.Header) *observe.Observation {
	token, failure := s.credential.Token(ctx, databricksOnAzureScope)
	if failure != nil && failure.Verdict == wait.Failed && s.fallback != nil {
		second := s.fallback.Sign(ctx, header)
		if second == nil {
			return nil
		}
		both := *second
		both.Hint = message.Join(both.Hint, message.Plain(sentences("Tried first:", failure.State+".", failure.Detail)),
			failure.Hint)
		return &both
	}
	if failure != nil {
		return failure
	}
	header.Set("Authorization", "Bearer "+token)
	if s.resourceID == "" {
		return nil
	}
	// These two admit a principal that has never signed in to the workspace.
	token, failure = s.credential.Token(ctx, s.credential.Cloud.Scope())
	header.Set(managementTokenHeader, token)
	header.Set("X-Databricks-Azure-Workspace-Resource-Id", s.resourceID)
	return failure
}

// Answered keeps the management token: Azure gates share it, and a workspace's refusal says nothing about it.
func (s *entraSigner) Answered(header http.Header, reply probe.Reply) {
	if !databricks.RefusesToken(reply) {
		return
	}
	s.credential.Forget(strings.TrimPrefix(header.Get("Authorization"), "Bearer "))
	if s.fallback != nil {
		s.fallback.Answered(header, reply)
	}
}
