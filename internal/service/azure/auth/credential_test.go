package auth_test

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"maps"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"software.sslmate.com/src/go-pkcs12"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/service/azure/auth"
	"terraform-provider-readiness/internal/service/azure/azuretest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type settings = auth.Settings

func assertAccepted(t *testing.T, entra *sim.Entra, token, scope string) {
	t.Helper()
	if !entra.Accepts(token, scope) {
		t.Errorf("%q is not a valid token for %s", token, scope)
	}
}

func text(seen wait.Observation) string {
	return strings.Join(append([]string{seen.State, seen.Detail, message.Spell(seen.Hint, message.HCL)}, seen.Items...), " | ")
}

func TestSignInKinds(t *testing.T) {
	entra, pipeline := testenv.Started(t, sim.NewEntra()), testenv.Started(t, sim.NewPipeline())
	certificate, key := sim.Application()
	pfx, err := pkcs12.Modern.Encode(key, certificate, nil, "pfx-password")
	testenv.NoError(t, err)
	bundle := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw})) +
		string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
	file := func(content string) string { return testenv.File(t, "credential", content) }
	wide := func(content string) string { return strings.Join(strings.Split(content+"\r\n", ""), "\x00") + "\x00" }
	utf16 := "\xff\xfe" + wide(sim.ClientSecret)

	for name, variables := range map[string]map[string]string{
		"secret": {"ARM_CLIENT_SECRET": sim.ClientSecret},
		"secret in files": {"ARM_CLIENT_SECRET_FILE_PATH": file("\ufeff" + sim.ClientSecret + "\n"),
			"ARM_CLIENT_ID": "", "ARM_CLIENT_ID_FILE_PATH": file(sim.ClientID)},
		"secret in UTF-16": {"ARM_CLIENT_SECRET_FILE_PATH": file(utf16)},
		"PFX": {"ARM_CLIENT_CERTIFICATE": base64.StdEncoding.EncodeToString(pfx),
			"ARM_CLIENT_CERTIFICATE_PASSWORD": "pfx-password"},
		"PEM file":            {"ARM_CLIENT_CERTIFICATE_PATH": file(bundle)},
		"PEM in UTF-16":       {"ARM_CLIENT_CERTIFICATE_PATH": file("\xff\xfe" + wide(bundle))},
		"PEM with a BOM":      {"ARM_CLIENT_CERTIFICATE": "\ufeff" + bundle},
		"AZURE_CLIENT_ID":     {"ARM_CLIENT_SECRET": sim.ClientSecret, "ARM_CLIENT_ID": "", "AZURE_CLIENT_ID": sim.ClientID},
		"OIDC before secret":  {"ARM_USE_OIDC": "1", "ARM_OIDC_TOKEN": sim.Assertion, "ARM_CLIENT_SECRET": "stale"},
		"OIDC only when used": {"ARM_OIDC_TOKEN": "stale", "ARM_CLIENT_SECRET": sim.ClientSecret},
		"AKS": {"ARM_USE_AKS_WORKLOAD_IDENTITY": "true", "ARM_CLIENT_ID": "", "AZURE_CLIENT_ID": sim.ClientID,
			"AZURE_FEDERATED_TOKEN_FILE": file(sim.Assertion)},
		"GitHub": {"ARM_USE_OIDC": "true", "ACTIONS_ID_TOKEN_REQUEST_URL": pipeline.URL + "?v=2",
			"ACTIONS_ID_TOKEN_REQUEST_TOKEN": sim.RequestToken},
		"Azure DevOps": {"ARM_USE_OIDC": "true", "SYSTEM_OIDCREQUESTURI": pipeline.URL,
			"SYSTEM_ACCESSTOKEN":                   sim.RequestToken,
			"ARM_OIDC_AZURE_SERVICE_CONNECTION_ID": sim.ServiceConnection},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("ARM_CLIENT_ID", sim.ClientID)
			for name, value := range variables {
				t.Setenv(name, value)
			}
			token, failure := azuretest.Credential(t, testenv.Client(), entra,
				settings{"client_id": ""}).Token(t.Context(), sim.ARMScope)
			if !entra.Accepts(token, sim.ARMScope) {
				t.Errorf("no token: %+v", failure)
			}
		})
	}
	testenv.Equal(t, pipeline.Requests("GET /")[0].URL.Query().Get("audience"), "api://AzureADTokenExchange")
	testenv.Equal(t, pipeline.Requests("POST /")[0].URL.Query().Get("serviceConnectionId"), sim.ServiceConnection)
}

func TestTheCLIRunsOncePerToken(t *testing.T) {
	az := testenv.File(t, "az", "#!/bin/sh\necho '{\"accessToken\":\"token-'$$'\",\"expires_on\":4102444800}'\n")
	t.Setenv("PATH", filepath.Dir(az))
	cli := azuretest.Credential(t, testenv.Client(), testenv.Started(t, sim.NewEntra()), settings{"use_cli": "true"})
	first, _ := cli.Token(t.Context(), sim.ARMScope)
	second, _ := cli.Token(t.Context(), sim.ARMScope)
	testenv.Contains(t, first, "token-")
	testenv.Equal(t, second, first)

	t.Setenv("PATH", t.TempDir())
	cli.Forget(first)
	_, failure := cli.Token(t.Context(), sim.ARMScope)
	testenv.Equal(t, failure.Verdict, wait.Failed)
	testenv.Contains(t, text(*failure), "Run az login")
}

func TestSignInFailures(t *testing.T) {
	for name, c := range map[string]struct {
		settings settings
		reply    sim.Reply
		verdict  wait.Verdict
		says     string
	}{
		"wrong secret":   {settings{"client_secret": "wrong"}, nil, wait.Doubtful, "AADSTS7000215"},
		"new app":        {settings{"client_id": "other"}, nil, wait.Doubtful, "AADSTS700016"},
		"unknown tenant": {settings{"tenant_id": "other"}, nil, wait.Failed, "Check the provider's azure.tenant_id"},
		"expired":        {nil, sim.EntraError("AADSTS7000222: expired"), wait.Failed, "has expired"},
		"outage":         {nil, sim.Text(503, ""), wait.Pending, "HTTP 503"},
		"network":        {nil, sim.Reset, wait.Pending, "connection closed"},
		"web page":       {nil, sim.LoginPage, wait.Doubtful, "HTML page"},
		"no tenant":      {settings{"tenant_id": ""}, nil, wait.Failed, "needs the provider's azure.tenant_id"},
		"nothing":        {settings{"client_secret": ""}, nil, wait.Failed, "no Azure credentials"},
		"missing file": {settings{"client_secret": "", "client_secret_file_path": "absent"}, nil, wait.Failed,
			"client_secret_file_path"},
		"bad bundle": {settings{"client_secret": "", "client_certificate": "AAAA"}, nil, wait.Failed,
			"certificate cannot be read"},
	} {
		t.Run(name, func(t *testing.T) {
			entra := testenv.Started(t, sim.NewEntra())
			entra.Script("/token", sim.Always(c.reply))
			all := settings{"client_secret": sim.ClientSecret}
			maps.Copy(all, c.settings)
			_, failure := azuretest.Credential(t, testenv.Client(), entra, all).Token(t.Context(), sim.ARMScope)
			testenv.Equal(t, failure.Verdict, c.verdict)
			testenv.Contains(t, text(*failure), c.says)
			if count := entra.Count("/token"); count > 1 {
				t.Errorf("%d token requests, want at most 1", count)
			}
		})
	}
}

func TestRenewalFetchesANewAssertion(t *testing.T) {
	entra, pipeline := testenv.Started(t, sim.NewEntra()), testenv.Started(t, sim.NewPipeline())
	synctest.Test(t, func(t *testing.T) {
		github := azuretest.Credential(t, azuretest.InMemory(entra.Server, pipeline), entra,
			settings{"use_oidc": "true", "oidc_request_url": pipeline.URL, "oidc_request_token": sim.RequestToken})
		for range 150 {
			token, _ := github.Token(t.Context(), sim.ARMScope)
			time.Sleep(time.Minute)
			assertAccepted(t, entra, token, sim.ARMScope)
		}
		testenv.Equal(t, entra.Count("/token"), 3)
		testenv.Equal(t, pipeline.Count(""), 3)
	})
}

func TestBadSettingsKeepTheirArgumentsMarked(t *testing.T) {
	entra := testenv.Started(t, sim.NewEntra())
	for want, given := range map[string]settings{
		"<provider.azure.tenant_id>":               {"client_secret": "s", "tenant_id": ""},
		"<provider.azure.client_secret_file_path>": {"client_secret_file_path": "absent"},
		"<provider.azure.use_oidc>":                {"use_oidc": "true", "use_cli": "false"},
	} {
		_, failure := azuretest.Credential(t, testenv.Client(), entra, given).Token(t.Context(), sim.ARMScope)
		testenv.Contains(t, message.Spell(failure.Hint, func(a message.Argument) string { return "<" + a.Path + ">" }), want)
	}
}
