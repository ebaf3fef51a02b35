package auth

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"os"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/signin"
	"terraform-provider-readiness/internal/usertext"
)

const maxTokenReplyBytes = 1 << 20

// managedIdentity is the SDK's credential, which finds the platform's endpoint by its variables.
type managedIdentity struct {
	sdk *azidentity.ManagedIdentityCredential
	// last is Service Fabric's reply, which does not pass through our transport.
	last *httpcall.Reply
}

func (c *Credential) managedIdentity(
	client string, options azcore.ClientOptions, transport *signin.Transport,
) (*managedIdentity, error) {
	if err := checkMSIEndpoint(); err != nil {
		return nil, err
	}
	c.client.Secrets.Add(os.Getenv("IDENTITY_HEADER"), os.Getenv("MSI_SECRET"))
	managed := &managedIdentity{}
	switch endpoint, header := os.Getenv("IDENTITY_ENDPOINT") != "", os.Getenv("IDENTITY_HEADER") != ""; {
	case endpoint && header && os.Getenv("IDENTITY_SERVER_THUMBPRINT") != "":
		// The SDK pins Service Fabric's certificate, which it can do only on a standard client.
		options.Transport = &http.Client{Transport: &http.Transport{DialContext: c.client.Dialer.DialContext,
			DisableKeepAlives: true}}
		options.PerRetryPolicies = []policy.Policy{managed}
	case !header:
		transport.PassChallenge = true
	}
	all := &azidentity.ManagedIdentityCredentialOptions{ClientOptions: options}
	if client != "" {
		all.ID = azidentity.ClientID(client)
	}
	var err error
	managed.sdk, err = azidentity.NewManagedIdentityCredential(all)
	return managed, err
}

// checkMSIEndpoint refuses an ARM_MSI_ENDPOINT that the SDK would pass over for the virtual machine's own identity.
func checkMSIEndpoint() error {
	named := usertext.Trim(os.Getenv("ARM_MSI_ENDPOINT"))
	if named == "" || os.Getenv("MSI_ENDPOINT") != "" ||
		(os.Getenv("IDENTITY_ENDPOINT") != "" && os.Getenv("IDENTITY_HEADER")+os.Getenv("IMDS_ENDPOINT") != "") {
		return nil
	}
	if parsed, err := httpcall.ParseURL(named); err == nil && parsed.Hostname() == "169.254.169.254" {
		return nil
	}
	return errors.New("ARM_MSI_ENDPOINT is not supported: unset it to use the virtual machine's identity, " +
		"or name the endpoint " +
		"as its platform does, with IDENTITY_ENDPOINT and either IDENTITY_HEADER or IMDS_ENDPOINT, or with MSI_ENDPOINT")
}

// GetToken passes empty claims. They are not sent, but skip a process-wide cache that would hand back a refused token.
func (m *managedIdentity) GetToken(ctx context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
	options.Claims = "{}"
	return m.sdk.GetToken(ctx, options)
}

// Do is a policy.Policy that keeps the reply.
func (m *managedIdentity) Do(request *policy.Request) (*http.Response, error) {
	m.last = &httpcall.Reply{URL: request.Raw().URL}
	runtime.SkipBodyDownload(request) // That has no size limit.
	response, err := request.Next()
	if err == nil {
		m.last.Status, m.last.Header = response.StatusCode, response.Header
		m.last.Body, err = io.ReadAll(io.LimitReader(response.Body, maxTokenReplyBytes))
		_ = response.Body.Close()
		response.Body = io.NopCloser(bytes.NewReader(m.last.Body))
	}
	m.last.Err = err
	return response, err
}
