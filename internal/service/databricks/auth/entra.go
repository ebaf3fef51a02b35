package auth

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	azureauth "terraform-provider-readiness/internal/service/azure/auth"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/internal/signin"
	"terraform-provider-readiness/wait"
)

const (
	databricksOnAzureScope = "2ff814a6-3304-4ab8-85cb-cd0e6f879c1d/.default"
	managementTokenHeader  = "X-Databricks-Azure-SP-Management-Token" //nolint:gosec // A name, not a credential.
)

type entraSigner struct {
	credential *azureauth.Credential
	target     databricks.Target
	client     httpcall.Client
	// fallback, if set, signs when the credential cannot work at all.
	fallback *sdkSigner
	fellBack atomic.Bool

	// located replaces the credential once the workspace has been asked for its tenant. It is not asked while settled.
	located              atomic.Pointer[azureauth.Credential]
	settled, knowsTenant atomic.Bool
}

func (s *entraSigner) Sign(ctx context.Context, header http.Header) *wait.Observation {
	if failure := s.locate(ctx); failure != nil {
		return failure
	}
	credential := s.current()
	token, failure := credential.Token(ctx, databricksOnAzureScope)
	s.fellBack.Store(false)
	if failure != nil && failure.Verdict == wait.Failed && s.fallback != nil {
		second := s.fallback.Sign(ctx, header)
		if second == nil {
			s.fellBack.Store(true)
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
	if s.target.AzureResourceID == "" {
		return nil
	}
	// These two admit a principal that has never signed in to the workspace.
	token, failure = credential.Token(ctx, credential.Cloud.Scope())
	header.Set(managementTokenHeader, token)
	header.Set("X-Databricks-Azure-Workspace-Resource-Id", s.target.AzureResourceID)
	return failure
}

// Answered keeps the management token: Azure gates share it, and a workspace's refusal says nothing about it.
func (s *entraSigner) Answered(header http.Header, reply httpcall.Reply) {
	if !reply.Success() && !s.knowsTenant.Load() {
		s.settled.Store(false) // A new workspace may name its tenant only later.
	}
	if !databricks.RefusesToken(reply) {
		return
	}
	s.current().Forget(strings.TrimPrefix(header.Get("Authorization"), "Bearer "))
	if s.fallback != nil {
		s.fallback.Answered(header, reply)
	}
}

func (s *entraSigner) SignIn() (method, principal string) {
	if s.fellBack.Load() {
		return s.fallback.SignIn()
	}
	method, principal = s.current().SignIn()
	if method != "" && !strings.HasPrefix(method, "Azure") {
		method = "Entra " + method
	}
	return method, principal
}

func (s *entraSigner) current() *azureauth.Credential { return cmp.Or(s.located.Load(), s.credential) }

// locate has the Azure CLI ask for the workspace's tenant, which its login page names, as the Databricks SDK does.
func (s *entraSigner) locate(ctx context.Context) *wait.Observation {
	if s.settled.Load() || s.target.ForAccount() || !s.credential.NeedsTenant() {
		return nil
	}
	reply := s.client.Do(ctx, httpcall.Request{Method: http.MethodGet, URL: s.target.Host.URL("/aad/auth", nil)})
	var tenant string
	if login, err := url.Parse(reply.Header.Get("Location")); err == nil && reply.Redirect() {
		tenant = signin.PublicID(pathSegment(login.Path, 1))
	}
	located, err := s.credential.ForTarget(tenant, pathSegment(s.target.AzureResourceID, 2))
	if err != nil {
		return &wait.Observation{Verdict: wait.Failed, State: "bad settings", Hint: message.Of(err)}
	}
	s.located.Store(located)
	if reply.Err == nil && reply.Status < http.StatusInternalServerError && reply.Status != http.StatusTooManyRequests {
		s.settled.Store(true)
		s.knowsTenant.Store(tenant != "")
		return nil
	}
	// Another tenant's token would fail the gate, so wait for the answer. A missing login need not wait.
	if _, failure := located.Token(ctx, databricksOnAzureScope); failure != nil && failure.Verdict == wait.Failed {
		return nil
	}
	seen := s.target.Judge(reply).Observation
	if reply.Err == nil {
		seen.Hint = message.Join(seen.Hint, "The workspace was asked for its tenant. To skip that, set ${provider.databricks.azure_tenant_id}.")
	}
	return &seen
}

func pathSegment(path string, index int) string {
	if segments := strings.Split(path, "/"); index < len(segments) {
		return segments[index]
	}
	return ""
}

// azureSettings are the block's azure_* settings under azurerm's names. A named profile completes a principal.
func azureSettings(all *sources, merged Settings) azureauth.Settings {
	block, settings := all.block.settings, azureauth.Settings{}
	for _, name := range []string{"client_id", "client_secret", "tenant_id", "use_msi", "environment"} {
		key := "azure_" + name
		if block[key] != "" || (block.namesAzurePrincipal() && merged[key] != all.environment.settings[key]) {
			settings[name] = merged[key]
		}
	}
	if block["azure_use_msi"] != "" {
		delete(settings, "client_secret") // The Databricks provider tries the managed identity first.
	}
	return settings
}

// azureCredential follows the Databricks provider, which takes the cloud from the host and needs no ARM_USE_OIDC.
func (a Access) azureCredential(host databricks.Host, own azureauth.Settings) (*azureauth.Credential, error) {
	credential, err := a.Azure()
	if err == nil {
		credential, err = credential.With(own)
	}
	if err == nil && host.IsAzure() {
		credential, err = credential.InCloud(host.AzureCloud())
	}
	if err != nil {
		return nil, err
	}
	if own["client_secret"] != "" && !credential.NamesApplication() {
		return nil, message.Errorf("${provider.databricks.azure_client_secret} needs ${provider.databricks.azure_client_id} " +
			"and ${provider.databricks.azure_tenant_id}, or ARM_CLIENT_ID and ARM_TENANT_ID")
	}
	return credential.WithGitHubOIDC()
}
