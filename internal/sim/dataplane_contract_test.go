package sim_test

import (
	"crypto/tls"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/security/keyvault/azsecrets"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func startDataPlane(t *testing.T) (*sim.DataPlane, azcore.TokenCredential, azcore.ClientOptions) {
	entra := testenv.Started(t, sim.NewEntra())
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: sim.Roots(), MinVersion: tls.VersionTLS12}}
	t.Cleanup(transport.CloseIdleConnections)
	options := azcore.ClientOptions{Transport: &http.Client{Transport: transport}, Retry: policy.RetryOptions{MaxRetries: -1},
		Cloud: cloud.Configuration{ActiveDirectoryAuthorityHost: entra.URL}}
	credential, err := azidentity.NewClientSecretCredential(sim.TenantID, sim.ClientID, sim.ClientSecret,
		&azidentity.ClientSecretCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true})
	testenv.NoError(t, err)
	return testenv.Started(t, sim.NewDataPlane(entra)), credential, options
}

func wantAzureError(t *testing.T, err error, status int, code string) {
	t.Helper()
	refusal, found := errors.AsType[*azcore.ResponseError](err)
	if !found || refusal.StatusCode != status || refusal.ErrorCode != code {
		t.Fatalf("got %v, want %d %s", err, status, code)
	}
}

func TestAzuresBlobClientUnderstandsTheSimulator(t *testing.T) {
	plane, credential, options := startDataPlane(t)
	client, err := azblob.NewClient(plane.URL, credential, &azblob.ClientOptions{ClientOptions: options})
	testenv.NoError(t, err)

	page, err := client.NewListBlobsFlatPager(sim.Container, nil).NextPage(t.Context())
	testenv.NoError(t, err)
	testenv.Equal(t, *page.ContainerName, sim.Container)
	_, err = client.NewListBlobsFlatPager("missing", nil).NextPage(t.Context())
	wantAzureError(t, err, 404, string(bloberror.ContainerNotFound))

	_, err = client.UploadBuffer(t.Context(), sim.Container, "one", nil, nil)
	testenv.NoError(t, err)
	testenv.Equal(t, strings.Join(plane.Blobs(), " "), "one")
	_, err = client.DeleteBlob(t.Context(), sim.Container, "one", nil)
	testenv.NoError(t, err)
	_, err = client.DeleteBlob(t.Context(), sim.Container, "one", nil)
	wantAzureError(t, err, 404, string(bloberror.BlobNotFound))

	for code, reply := range map[bloberror.Code]sim.Reply{
		bloberror.AuthorizationPermissionMismatch: sim.StorageLacksRole, bloberror.AuthorizationFailure: sim.StorageFirewall,
	} {
		plane.Script("", sim.Always(reply))
		_, err = client.NewListBlobsFlatPager(sim.Container, nil).NextPage(t.Context())
		wantAzureError(t, err, 403, string(code))
	}
}

func TestAzuresVaultClientUnderstandsTheSimulator(t *testing.T) {
	plane, credential, options := startDataPlane(t)
	// The client learns its scope from the challenge. A loopback address is not under the domain that the challenge names.
	client, err := azsecrets.NewClient(plane.URL, credential,
		&azsecrets.ClientOptions{ClientOptions: options, DisableChallengeResourceVerification: true})
	testenv.NoError(t, err)
	_, err = client.GetSecret(t.Context(), "missing", "", nil)
	wantAzureError(t, err, 404, "SecretNotFound")

	for inner, reply := range map[string]sim.Reply{
		"ForbiddenByRbac": sim.VaultLacksRole, "ForbiddenByFirewall": sim.VaultFirewall,
		"ForbiddenByConnection": sim.VaultIsPrivate,
	} {
		plane.Script("", sim.Always(reply))
		_, err = client.GetSecret(t.Context(), "missing", "", nil)
		wantAzureError(t, err, 403, "Forbidden")
		testenv.Contains(t, err.Error(), inner)
	}
}
