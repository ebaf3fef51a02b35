//go:build compat

package provider_test

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// startAzurite returns the account's URL, and the file that logs its requests.
func startAzurite(t *testing.T) (account, log string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.NoError(t, err)
	address := listener.Addr().String()
	testenv.NoError(t, listener.Close())

	folder := t.TempDir()
	cert, key, log := filepath.Join(folder, "cert.pem"), filepath.Join(folder, "key.pem"), filepath.Join(folder, "log")
	testenv.NoError(t, os.WriteFile(cert, []byte(sim.Leaf().CertPEM), 0o600))
	testenv.NoError(t, os.WriteFile(key, []byte(sim.Leaf().KeyPEM), 0o600))
	output := made(os.Create(log))
	azurite := exec.CommandContext(t.Context(), testenv.Tool(t, "azurite"), "--blobHost", "127.0.0.1", "--blobPort",
		strings.TrimPrefix(address, "127.0.0.1:"),
		"--oauth", "basic", "--cert", cert, "--key", key, "--inMemoryPersistence", "--disableTelemetry")
	azurite.Dir, azurite.Stdout, azurite.Stderr = folder, output, output
	testenv.NoError(t, azurite.Start())
	t.Cleanup(func() { _, _ = azurite.Wait(), output.Close() })
	testenv.Eventually(t, "Azurite listening", func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	})
	return "https://" + address + "/devstoreaccount1", log
}

// azuriteToken has the claims that Azurite checks. It checks no signature.
func azuriteToken(scope string) string {
	encode, now := base64.RawURLEncoding.EncodeToString, time.Now().Unix()
	claims := fmt.Appendf(nil, `{"aud":%q,"iss":"https://sts.windows.net/%s/","iat":%d,"nbf":%[3]d,"exp":%d}`,
		strings.TrimSuffix(scope, "/.default"), sim.TenantID, now-60, now+3600)
	return encode([]byte(`{"alg":"RS256","typ":"JWT"}`)) + "." + encode(claims) + "." + encode([]byte("unsigned"))
}

type azuriteCredential struct{}

func (azuriteCredential) GetToken(_ context.Context, asked policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return azcore.AccessToken{Token: azuriteToken(asked.Scopes[0]), ExpiresOn: time.Now().Add(time.Hour)}, nil
}

// olderAPI suits Azure's client to Azurite, whose version check stays on for the gate.
type olderAPI struct{}

func (olderAPI) Do(request *policy.Request) (*http.Response, error) {
	maps.DeleteFunc(request.Raw().Header, func(name string,
		_ []string) bool {
		return strings.EqualFold(name, "x-ms-version")
	})
	request.Raw().Header.Set("x-ms-version", "2023-11-03")
	return request.Next()
}

func TestCompatAccessAgainstAzurite(t *testing.T) {
	a, entra := accept(t), testenv.Started(t, sim.NewEntra())
	account, log := startAzurite(t)
	// The audience follows the scope that the gate asks for, so Azurite judges that too.
	issue := func(audience func(asked string) string) func() {
		return func() {
			entra.Script("/oauth2/v2.0/token",
				sim.Always(func(w http.ResponseWriter, r *http.Request, service http.Handler) {
					scope, _, _ := strings.Cut(r.PostFormValue("scope"), " ")
					sim.Text(http.StatusOK, fmt.Sprintf(`{"access_token":%q,"token_type":"Bearer","expires_in":3600}`,
						azuriteToken(audience(scope))))(w, r, service)
				}))
		}
	}
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: sim.Roots(), MinVersion: tls.VersionTLS12}}
	t.Cleanup(transport.CloseIdleConnections)
	options := azcore.ClientOptions{Transport: &http.Client{Transport: transport},
		PerCallPolicies: []policy.Policy{olderAPI{}}}
	client := made(azblob.NewClient(account, azuriteCredential{}, &azblob.ClientOptions{ClientOptions: options}))
	made(client.CreateContainer(t.Context(), "data", nil))

	config := func(name, container string, write bool, timeout string) string {
		return providerBlock(azureSettings(entra, bySecret)) + fmt.Sprintf(`resource "readiness_access_gate" %q {
			storage_container {
				url   = "%s/%s"
				write = %t
			}
			stable_for = "0s"
			timeouts { create = %q }
			%s
		}`, name, account, container, write, timeout, quick)
	}
	logged := func(text string) int { return strings.Count(string(made(os.ReadFile(log))), text) }
	a.run(
		step{PreConfig: issue(func(string) string { return sim.ARMScope }),
			Config: config("refused", "data", false, "2s"), ExpectError: says("AuthenticationFailed")},
		step{PreConfig: issue(func(asked string) string { return asked }),
			Config: config("missing", "missing", false, "2s"), ExpectError: says("ContainerNotFound")},
		step{Config: config("read", "data", false, "30s")},
		step{PreConfig: func() { testenv.Equal(t, logged("PUT /devstoreaccount1/data/"), 0) },
			Config: config("write", "data", true, "30s")},
	)
	testenv.AtLeast(t, logged("PUT /devstoreaccount1/data/"), 1)
	testenv.Equal(t, len(made(client.NewListBlobsFlatPager("data", nil).NextPage(t.Context())).Segment.BlobItems), 0)
}
