package auth_test

import (
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/service/azure/auth"
	"terraform-provider-readiness/internal/service/azure/azuretest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

// fakeCLI puts an az on the path that runs the script, and then gives its last arguments as the token.
func fakeCLI(t *testing.T, script string) {
	t.Helper()
	az := testenv.File(t, "az", "#!/bin/sh\nshift 6\n"+script+"\necho \"{\\\"accessToken\\\":\\\"az "+
		"$*\\\",\\\"expires_on\\\":4102444800}\"\n")
	t.Setenv("PATH", filepath.Dir(az))
}

func TestTheCLIsAccount(t *testing.T) {
	entra := testenv.Started(t, sim.NewEntra())
	fakeCLI(t, `[ "$2" = unknown ] && exit 1`)
	t.Setenv("AZURE_TENANT_ID", "ignored")
	for _, c := range []struct{ tenant, subscription, want string }{
		{"", "s", "az --subscription s"}, {"t", "s", "az --tenant t"}, {"unknown", "s", "az --subscription s"},
		{"", "unknown", "az "}, {"", "odd (name)", "az "},
	} {
		token, _ := azuretest.Credential(t, testenv.Client(), entra,
			settings{"use_cli": "true", "tenant_id": c.tenant, "subscription_id": c.subscription}).
			Token(t.Context(), sim.ARMScope)
		testenv.Equal(t, token, c.want)
	}
}

func TestAnExpiredOIDCToken(t *testing.T) {
	entra, pipeline := testenv.Started(t, sim.NewEntra()), testenv.Started(t, sim.NewPipeline())
	t.Setenv("SYSTEM_OIDCREQUESTURI", pipeline.URL)
	t.Setenv("SYSTEM_ACCESSTOKEN", sim.RequestToken)
	signIn := func() (string, *wait.Observation) {
		entra.Script("/token", sim.Times(1,
			sim.EntraError("AADSTS700024: Client assertion is not within its valid time range.")))
		return azuretest.Credential(t, testenv.Client(), entra,
			settings{"use_oidc": "true", "oidc_token": "old-assertion"}).Token(t.Context(), sim.ARMScope)
	}
	_, failure := signIn()
	testenv.Equal(t, failure.Verdict, wait.Failed)
	testenv.Contains(t, message.Spell(failure.Hint, message.HCL), "ARM_OIDC_TOKEN has expired")

	t.Setenv("AZURESUBSCRIPTION_SERVICE_CONNECTION_ID", sim.ServiceConnection)
	token, _ := signIn()
	assertAccepted(t, entra, token, sim.ARMScope)
}

func TestCloudsFromVariables(t *testing.T) {
	const endpoints = " ARM_ACTIVE_DIRECTORY_AUTHORITY_HOST=https://login.test " +
		"ARM_RESOURCE_MANAGER_ENDPOINT=https://arm.test"
	for variables, want := range map[string]string{
		"ARM_ENVIRONMENT=canary":         "public login.microsoftonline.com",
		"ARM_ENVIRONMENT=DoD":            "usgovernment login.microsoftonline.us",
		"ARM_ENVIRONMENT=usgovernmentl4": "usgovernment login.microsoftonline.us",
		"ARM_ENVIRONMENT=usgovernmentl5": "usgovernment login.microsoftonline.us",
		"ARM_ENVIRONMENT=custom":         "custom environment needs",
		"ARM_ENVIRONMENT=custom ARM_RESOURCE_MANAGER_AUDIENCE=https://arm.test" + endpoints: "custom login.test",
		"ARM_METADATA_HOSTNAME=management.chinacloudapi.cn":                                 "china login.chinacloudapi.cn",
		"ARM_METADATA_HOSTNAME=arm.test":                                                    "names a private cloud",
		"ARM_METADATA_HOSTNAME=arm.test" + endpoints:                                        "login.test",

		`ARM_USE_OIDC='true'`: "ARM_USE_OIDC must be true or false",
	} {
		t.Run(want, func(t *testing.T) {
			for pair := range strings.FieldsSeq(variables) {
				name, value, _ := strings.Cut(pair, "=")
				t.Setenv(name, value)
			}
			if made, err := auth.NewCredential(testenv.Client(), nil); err != nil {
				testenv.Contains(t, err.Error(), want)
			} else {
				testenv.Contains(t, made.Cloud.Name+" "+made.Cloud.Authority.Host, want)
			}
		})
	}
}

func TestInCloud(t *testing.T) {
	for environment, want := range map[string]string{"": "china", "public": "public"} {
		base, err := auth.NewCredential(testenv.Client(), settings{"environment": environment})
		testenv.NoError(t, err)
		first, err := base.InCloud("china")
		testenv.NoError(t, err)
		second, _ := base.InCloud("china")
		testenv.Equal(t, first.Cloud.Name, want)
		testenv.Equal(t, second, first)
	}
}

func TestGitHubOIDCThenTheCLI(t *testing.T) {
	entra, pipeline := testenv.Started(t, sim.NewEntra()), testenv.Started(t, sim.NewPipeline())
	fakeCLI(t, "")
	t.Setenv("ACTIONS_ID_TOKEN_REQUEST_URL", pipeline.URL)
	t.Setenv("ACTIONS_ID_TOKEN_REQUEST_TOKEN", sim.RequestToken)
	for useCLI, want := range map[string]string{"false": "sim-issued-", "true": "az --tenant"} {
		github, err := azuretest.Credential(t, testenv.Client(), entra, settings{"use_cli": useCLI}).WithGitHubOIDC()
		testenv.NoError(t, err)
		token, _ := github.Token(t.Context(), sim.ARMScope)
		testenv.Contains(t, token, want)
	}
}

func TestHasCredentials(t *testing.T) {
	check := func(given settings, want bool) {
		t.Helper()
		if got := auth.HasCredentials(given); got != want {
			t.Errorf("HasCredentials(%v) = %t, want %t", given, got, want)
		}
	}
	t.Setenv("PATH", t.TempDir())
	check(settings{"use_cli": "true"}, false)
	check(settings{"client_secret": "s"}, true)
	fakeCLI(t, "")
	check(settings{"use_cli": "true"}, true)
	check(settings{"use_cli": "false"}, false)
}
