//go:build unix

package gate_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/operation"
	"terraform-provider-readiness/internal/gate/workspace"
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

const onAzure = `host = "adb-7.1.azuredatabricks.net"; checks = ["identity"]; stable_for = "0s"; `

func waitOnAzure(t *testing.T, c *gatetest.Cloud, databricks, arguments string) gatetest.Ending {
	t.Helper()
	settings := fmt.Sprintf(`databricks = { %s }
		azure = { active_directory_authority_host = %q, disable_instance_discovery = true }`, databricks, c.Entra.URL)
	return gatetest.WaitIn(t, gatetest.ProviderOn(t, httpcall.Network{Transport: c}, settings), workspace.Definition, onAzure+arguments)
}

// program puts a shell script alone on the path, and returns what reads the arguments of its runs.
func program(t *testing.T, name, script string) (runs func() string) {
	path := testenv.File(t, name, "#!/bin/sh\necho \"$*\" >> \"$0.log\"\n"+script+"\n")
	t.Setenv("PATH", filepath.Dir(path))
	return func() string {
		log, _ := os.ReadFile(path + ".log")
		return string(log)
	}
}

func TestTheDatabricksProvidersAzureNamesChooseThePrincipal(t *testing.T) {
	const other = "00000000-0000-0000-0000-000000000000"
	ids := fmt.Sprintf("azure_client_id = %q, azure_tenant_id = %q", sim.ClientID, sim.TenantID)
	secret := fmt.Sprintf("azure_client_secret = %q", sim.ClientSecret)
	whole, pipeline := ids+", "+secret, testenv.Started(t, sim.NewPipeline())
	for name, c := range map[string]struct {
		block     string
		variables map[string]string
		method    string
	}{
		"alone": {whole + `, azure_use_msi = false, azure_environment = "PUBLIC"`, nil, "client secret"},
		"over ARM variables": {whole, map[string]string{"ARM_CLIENT_ID": other, "ARM_CLIENT_SECRET": "other", "ARM_TENANT_ID": other,
			"ARM_USE_OIDC": "true", "ARM_OIDC_TOKEN": "other"}, "client secret"},
		"over a token": {whole, map[string]string{"DATABRICKS_TOKEN": "stale"}, "client secret"},
		"over the default profile": {whole,
			map[string]string{"DATABRICKS_CONFIG_FILE": testenv.File(t, "cfg", "[DEFAULT]\ntoken = stale\n")}, "client secret"},
		"completed by a variable": {ids, map[string]string{"ARM_CLIENT_SECRET": sim.ClientSecret}, "client secret"},
		"completed by a profile": {ids + `, profile = "ci"`,
			map[string]string{"DATABRICKS_CONFIG_FILE": testenv.File(t, "cfg", "[ci]\nazure_client_secret = "+sim.ClientSecret)},
			"client secret"},
		"completed by GitHub": {ids, map[string]string{"ARM_USE_CLI": "true", "ACTIONS_ID_TOKEN_REQUEST_URL": pipeline.URL,
			"ACTIONS_ID_TOKEN_REQUEST_TOKEN": sim.RequestToken}, "OIDC request"},
	} {
		gatetest.InVirtualTime(t, name, func(t *testing.T, cloud *gatetest.Cloud) {
			az := program(t, "az", "exit 1")
			for name, value := range c.variables {
				t.Setenv(name, value)
			}
			cloud.Workspace.Trust(cloud.Entra)
			settings := fmt.Sprintf(`databricks = { %s }
				azure = { active_directory_authority_host = %q, disable_instance_discovery = true }`, c.block, cloud.Entra.URL)
			network := httpcall.Network{Transport: byHost{cloud, pipeline}}
			summary := gatetest.WaitIn(t, gatetest.ProviderOn(t, network, settings), workspace.Definition, onAzure).Opens().Result("summary")
			testenv.Contains(t, summary, "Databricks credentials: Entra "+c.method+", as "+sim.ClientID+".")
			testenv.Lacks(t, summary, sim.ClientSecret)
			testenv.Equal(t, cloud.Workspace.Count("/token"), 0) // An Entra secret never goes to Databricks' OAuth.
			testenv.Equal(t, az(), "")
		})
	}
}

type byHost struct {
	*gatetest.Cloud
	pipeline *sim.Server
}

func (h byHost) RoundTrip(r *http.Request) (*http.Response, error) {
	if strings.HasSuffix(h.pipeline.URL, r.URL.Host) {
		return h.pipeline.RoundTrip(r)
	}
	return h.Cloud.RoundTrip(r)
}

func TestASignInThatIsNotConfiguredFailsAtOnce(t *testing.T) {
	for name, c := range map[string]struct{ block, says string }{
		"no login":         {"", "not configured"},
		"half a principal": {`azure_client_secret = "hush-hush"`, "needs the provider's databricks.azure_client_id"},
		"no secret":        {`auth_type = "azure-client-secret"`, "not configured"},
		"no pipeline":      {`auth_type = "github-oidc"`, "missing ActionsID"},
		"no variable":      {`auth_type = "env-oidc"`, "missing env var"},
		"no Google key":    {`auth_type = "google-credentials", google_credentials = "hush-hush"`, "neither JSON"},
	} {
		gatetest.InVirtualTime(t, name, func(t *testing.T, cloud *gatetest.Cloud) {
			// The SDK takes a file of under 1 MB for the old Python CLI.
			program(t, "databricks", "echo 'Error: databricks OAuth is not configured for this host' >&2\nexit 1\n#"+
				strings.Repeat(" ", 1<<20))
			began := time.Now()
			testenv.Lacks(t, waitOnAzure(t, cloud, c.block, "").Fails(c.says).Said, "hush")
			testenv.Equal(t, time.Since(began), 0)
		})
	}
}

func TestSummariesAndErrorsNameTheCredentials(t *testing.T) {
	gatetest.InVirtualTime(t, "a token's owner comes from the workspace", func(t *testing.T, cloud *gatetest.Cloud) {
		summary := waitOnAzure(t, cloud, fmt.Sprintf("token = %q", sim.Token), "").Opens().Result("summary")
		testenv.Contains(t, summary, "Databricks credentials: pat, as "+sim.UserName+".")
	})
	gatetest.InVirtualTime(t, "a refused secret", func(t *testing.T, cloud *gatetest.Cloud) {
		waitOnAzure(t, cloud, fmt.Sprintf(`client_id = %q, client_secret = "wrong"`, sim.ClientID), "").
			Fails("Databricks credentials: oauth-m2m, as " + sim.ClientID + ".")
	})
	gatetest.InVirtualTime(t, "a secret in the id's place", func(t *testing.T, cloud *gatetest.Cloud) {
		ended := waitOnAzure(t, cloud, fmt.Sprintf(`client_id = "hush-hush", client_secret = %q`, sim.ClientID), "")
		testenv.Lacks(t, ended.Fails("Databricks credentials: oauth-m2m.").Said, "hush")
	})
	gatetest.InVirtualTime(t, "Azure", func(t *testing.T, cloud *gatetest.Cloud) {
		cloud.ARM.Play("GET "+gatetest.Thing, sim.Always(sim.Status("Failed")))
		ended := cloud.Wait(t, operation.Definition, gatetest.ByID).Fails("Azure credentials: client secret, as " + sim.ClientID + ".")
		testenv.Lacks(t, ended.Said, "Databricks credentials")
	})
}

func TestTheAzureCLIAsksForTheWorkspacesTenant(t *testing.T) {
	const resource = `azure_workspace_resource_id = "/subscriptions/` + sim.ClientID +
		`/resourceGroups/g/providers/Microsoft.Databricks/workspaces/w"`
	give := func(tenant string) string {
		claims := base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"tid":%q,"upn":"dev@example.test"}`, tenant))
		return `echo '{"accessToken":"a.` + claims + `.c","expires_on":4102444800}'`
	}
	only := func(flag string) string {
		return fmt.Sprintf(`case "$*" in *"%s"*) %s;; *) %s;; esac`, flag, give(sim.TenantID), give("home"))
	}
	login := sim.Always(sim.Text(302, "", "Location", "https://login.example.test/"+sim.TenantID+"/oauth2/authorize?a=b"))
	for name, c := range map[string]struct {
		block, arguments, az string
		page                 []sim.Step
		lookups              int
		complaint            []string
	}{
		"from its login page": {az: only("--tenant " + sim.TenantID), page: []sim.Step{login}, lookups: 1},
		"once that page works": {az: only("--tenant " + sim.TenantID), lookups: 3,
			page: []sim.Step{sim.Times(2, sim.Text(503, "")), login}},
		"by its subscription": {arguments: resource, az: only("--subscription " + sim.ClientID), lookups: 1,
			page: []sim.Step{sim.Always(sim.Text(302, "", "Location", "https://login.example.test"))}},
		"a named tenant wins": {block: `azure_tenant_id = "named"`, az: only("--tenant named"), page: []sim.Step{login}},
		"az as a managed identity": {az: `case "$*" in *--tenant*) exit 1;; esac` + "\n" + give(sim.TenantID),
			page: []sim.Step{login}, lookups: 1},
		"no login there": {az: give("home"), page: []sim.Step{login}, lookups: 1,
			complaint: []string{"az login --tenant " + sim.TenantID}},
	} {
		gatetest.InVirtualTime(t, name, func(t *testing.T, cloud *gatetest.Cloud) {
			t.Setenv("ARM_USE_CLI", "true")
			program(t, "az", c.az)
			cloud.Workspace.Script("/aad/auth", c.page...)
			cloud.Workspace.Script("/Me", sim.Always(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				reply := sim.APIError(400, "BAD_REQUEST", "Expected iss claim to be: another")
				if strings.Contains(give(sim.TenantID), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")) {
					reply = sim.Text(200, `{"id":"42"}`)
				}
				reply(w, r, next)
			}))
			ended := waitOnAzure(t, cloud, c.block, c.arguments)
			if ended.FailsIf(c.complaint); c.complaint == nil {
				testenv.Contains(t, ended.Result("summary"), "Azure CLI, as dev@example.test.")
			}
			testenv.Equal(t, cloud.Workspace.Count("/aad/auth"), c.lookups)
		})
	}
}

func TestASilentPipeDoesNotOutlastTheTimeout(t *testing.T) {
	t.Parallel()
	pipe := filepath.Join(t.TempDir(), "pipe")
	testenv.NoError(t, syscall.Mkfifo(pipe, 0o600))
	gatetest.WaitOnLoopback(t, fmt.Sprintf("ca_file = %q", pipe), workspace.Definition,
		fmt.Sprintf(`host = %q; timeouts = { create = "1s" }`, testenv.Workspace(t).URL)).Fails("ca_file", "still being read", "pipe")
}
