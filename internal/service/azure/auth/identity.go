package auth

import (
	"context"
	"crypto"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"software.sslmate.com/src/go-pkcs12"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/signin"
	"terraform-provider-readiness/internal/usertext"
)

type authMethod string

const (
	byOIDCToken       authMethod = "OIDC token"
	byOIDCRequest     authMethod = "OIDC request"
	bySecret          authMethod = "client secret"
	byCertificate     authMethod = "client certificate"
	byManagedIdentity authMethod = "managed identity"
	byCLI             authMethod = "Azure CLI"
)

// authMethod picks one authentication method. A chain that tries them all would hide the real error,
// and probe the metadata address.
func (s Settings) authMethod() (authMethod, error) {
	federated := s.on("use_oidc") || s.on("use_aks_workload_identity")
	switch {
	case federated && (s["oidc_token"] != "" || s["oidc_token_file_path"] != ""):
		return byOIDCToken, nil
	case federated && s["oidc_request_url"] != "" && s["oidc_request_token"] != "":
		return byOIDCRequest, nil
	case s["client_secret"] != "" || s["client_secret_file_path"] != "":
		return bySecret, nil
	case s["client_certificate"] != "" || s["client_certificate_path"] != "":
		return byCertificate, nil
	case s.on("use_msi"):
		return byManagedIdentity, nil
	case s["use_cli"] != "false":
		return byCLI, nil
	case federated:
		return "", message.Errorf("${provider.azure.use_oidc} is on, but there is no ${provider.azure.oidc_token}, " +
			"token file, or request URL and token")
	}
	return "", message.Errorf("there are no Azure credentials: set ARM_CLIENT_ID and ARM_TENANT_ID with a secret, " +
		"a certificate or ARM_USE_OIDC, or allow ${provider.azure.use_msi} or ${provider.azure.use_cli}")
}

// canRequestAssertion is false in Azure DevOps without a service connection, as its address is set in every job.
func (s Settings) canRequestAssertion() bool {
	return s["oidc_request_url"] != "" && s["oidc_request_token"] != "" &&
		(s["ado_pipeline_service_connection_id"] != "" || s["oidc_request_url"] != os.Getenv("SYSTEM_OIDCREQUESTURI"))
}

// identity builds a new SDK credential. Files are read each time, as they may have been rotated.
func (c *Credential) identity(kind authMethod, transport *signin.Transport) (azcore.TokenCredential, error) {
	s := c.settings
	tenant := s["tenant_id"]
	client, err := s.valueOrFile("client_id")
	if err != nil {
		return nil, err
	}
	options := azcore.ClientOptions{
		Cloud:     cloud.Configuration{ActiveDirectoryAuthorityHost: c.Cloud.Authority.String()},
		Retry:     policy.RetryOptions{MaxRetries: -1},
		Transport: transport,
	}
	noDiscovery := s.on("disable_instance_discovery")

	switch {
	case kind == byCLI:
		return newCLIIdentity(s)
	case kind == byManagedIdentity:
		return c.managedIdentity(client, options, transport)
	case tenant == "" || client == "":
		return nil, message.Errorf("sign-in by %s needs ${provider.azure.tenant_id} and "+
			"${provider.azure.client_id}, or ARM_TENANT_ID and ARM_CLIENT_ID", kind)
	case kind == bySecret:
		secret, err := s.valueOrFile("client_secret")
		if err != nil {
			return nil, err
		}
		return azidentity.NewClientSecretCredential(tenant, client, secret,
			&azidentity.ClientSecretCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: noDiscovery})
	case kind == byCertificate:
		chain, key, err := s.certificate()
		if err != nil {
			return nil, fmt.Errorf("the client certificate cannot be read: %w", err)
		}
		return azidentity.NewClientCertificateCredential(tenant, client, chain, key,
			&azidentity.ClientCertificateCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: noDiscovery})
	}

	assertion := func(ctx context.Context) (string, error) { return s.requestAssertion(ctx, transport) }
	if kind == byOIDCToken {
		token, err := s.valueOrFile("oidc_token")
		if err != nil {
			return nil, err
		}
		assertion = func(context.Context) (string, error) { return token, nil }
	}
	return azidentity.NewClientAssertionCredential(tenant, client, assertion,
		&azidentity.ClientAssertionCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: noDiscovery})
}

func (s Settings) certificate() ([]*x509.Certificate, crypto.PrivateKey, error) {
	const pemMark = "-----BEGIN"
	content := []byte(s["client_certificate"])
	var err error
	if len(content) == 0 {
		content, err = usertext.ReadBytes(s["client_certificate_path"])
	} else if !strings.Contains(string(content), pemMark) {
		content, err = base64.StdEncoding.DecodeString(strings.Join(strings.Fields(string(content)), ""))
	}
	if err != nil {
		return nil, nil, err
	}
	if text := usertext.Decode(content); strings.Contains(text, pemMark) {
		return azidentity.ParseCertificates([]byte(text), nil)
	}
	// azidentity's own PFX reader does not know the ciphers that OpenSSL 3 uses.
	key, leaf, issuers, err := pkcs12.DecodeChain(content, s["client_certificate_password"])
	return append([]*x509.Certificate{leaf}, issuers...), key, err
}

// requestAssertion asks GitHub Actions, or Azure DevOps if there is a service connection, for a federated token.
// azidentity's Pipelines credential would not do: it takes its address only from SYSTEM_OIDCREQUESTURI.
func (s Settings) requestAssertion(ctx context.Context, transport *signin.Transport) (string, error) {
	target, err := httpcall.ParseURL(s["oidc_request_url"])
	if err != nil {
		return "", message.Errorf("${provider.azure.oidc_request_url}: %v", err)
	}
	method, query := http.MethodGet, target.Query()
	if connection := s["ado_pipeline_service_connection_id"]; connection != "" {
		method = http.MethodPost
		query.Set("api-version", "7.1")
		query.Set("serviceConnectionId", connection)
	} else if !query.Has("audience") {
		query.Set("audience", "api://AzureADTokenExchange")
	}
	target.RawQuery = query.Encode()

	request, err := http.NewRequestWithContext(ctx, method, target.String(), nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+s["oidc_request_token"])
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-TFS-FedAuthRedirect", "Suppress") // a 401 from Azure DevOps, in place of its login page
	response, err := transport.RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var issued struct {
		GitHub string `json:"value"`
		DevOps string `json:"oidcToken"`
	}
	if err := json.NewDecoder(response.Body).Decode(&issued); err != nil || issued.GitHub+issued.DevOps == "" {
		return "", message.Errorf("the reply from ${provider.azure.oidc_request_url} holds no token")
	}
	return issued.GitHub + issued.DevOps, nil
}
