package auth_test

import (
	"context"
	"fmt"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/databricks/databricks-sdk-go/logger"

	"terraform-provider-readiness/internal/observe"
	azureauth "terraform-provider-readiness/internal/service/azure/auth"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/internal/service/databricks/auth"
	"terraform-provider-readiness/internal/service/databricks/dbtest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

type (
	settings  = auth.Settings
	variables = map[string]string
)

func oauth() settings { return settings{"client_id": sim.ClientID, "client_secret": sim.ClientSecret} }

func identity(t *testing.T, address string, s settings) wait.Probe {
	t.Helper()
	return dbtest.Identity(dbtest.Open(t, testenv.Client(), s, databricks.Target{Host: dbtest.Host(t, address)}))
}

func setenv(t *testing.T, all variables) {
	for name, value := range all {
		t.Setenv(name, value)
	}
}

func TestSignInKinds(t *testing.T) {
	ws, pipeline := testenv.Workspace(t), testenv.Started(t, sim.NewPipeline())
	profiles := testenv.File(t, "cfg", fmt.Sprintf("[DEFAULT]\nhost = %s\ntoken = %s\n[ci]\nclient_id = "+
		"%s\nclient_secret = %s\n",
		ws.URL, sim.Token, sim.ClientID, sim.ClientSecret))

	for name, c := range map[string]struct {
		block       settings
		environment variables
	}{
		"token": {settings{"token": sim.Token}, nil},
		"token beside ARM settings": {nil,
			variables{"DATABRICKS_TOKEN": sim.Token + "\n", "ARM_CLIENT_ID": "a", "ARM_CLIENT_SECRET": "b"}},
		"OAuth": {oauth(), nil},
		"OAuth over an unrelated token": {oauth(),
			variables{"DATABRICKS_TOKEN": "stale", "DATABRICKS_HOST": "other.example.test"}},
		"OAuth split in two": {settings{"client_id": sim.ClientID},
			variables{"DATABRICKS_CLIENT_SECRET": sim.ClientSecret}},
		"basic":           {settings{"username": sim.UserName, "password": sim.ClientSecret}, nil},
		"default profile": {settings{"config_file": profiles}, nil},
		"named profile":   {settings{"config_file": profiles, "profile": "ci"}, nil},
		"OIDC variable": {settings{"client_id": sim.ClientID},
			variables{"DATABRICKS_OIDC_TOKEN": sim.Assertion}},
		"OIDC file": {settings{"databricks_id_token_filepath": testenv.File(t, "token",
			sim.Assertion)}, nil},
		"GitHub": {settings{"client_id": sim.ClientID},
			variables{"ACTIONS_ID_TOKEN_REQUEST_URL": pipeline.URL + "/token?v=1",
				"ACTIONS_ID_TOKEN_REQUEST_TOKEN": sim.RequestToken}},
		"Azure DevOps": {settings{"client_id": sim.ClientID}, variables{
			"SYSTEM_ACCESSTOKEN": sim.RequestToken, "SYSTEM_TEAMFOUNDATIONCOLLECTIONURI": pipeline.URL + "/org",
			"SYSTEM_PLANID": "1", "SYSTEM_JOBID": "2", "SYSTEM_TEAMPROJECTID": "3", "SYSTEM_HOSTTYPE": "build"}},
	} {
		t.Run(name, func(t *testing.T) {
			setenv(t, c.environment)
			session := dbtest.Open(t, testenv.Client(), c.block, databricks.Target{Host: dbtest.Host(t, ws.URL)})
			dbtest.WantVerdict(t, dbtest.Identity(session)(t.Context()), wait.Ready)
			testenv.Equal(t, testenv.Said(session.Withheld), "")
		})
	}
}

func TestRefusedBeforeAnyRequest(t *testing.T) {
	profiles := testenv.File(t, "cfg",
		"[DEFAULT]\nhost = other.example.test\ntoken = abcd\n[prod]\nhost = other.example.test\ntoken = abcd\n")
	const elsewhere = "belongs to other.example.test"
	t.Setenv("PATH", t.TempDir()) // An installed Databricks CLI would count as a credential.
	for name, c := range map[string]struct {
		host        string
		block       settings
		environment variables
		says        string
	}{
		"nothing": {says: "No Databricks credentials"},
		"another host's variable": {environment: variables{"DATABRICKS_TOKEN": "abcd",
			"DATABRICKS_HOST": "other.example.test"}, says: elsewhere},
		"the same, named pat": {block: settings{"auth_type": "pat"},
			environment: variables{"DATABRICKS_TOKEN": "abcd", "DATABRICKS_HOST": "other.example.test"}, says: elsewhere},
		"another host's profile": {block: settings{"config_file": profiles, "profile": "prod"}, says: elsewhere},
		"another host's default": {block: settings{"config_file": profiles}, says: elsewhere},
		"unknown profile":        {block: settings{"config_file": profiles, "profile": "x"}, says: "has no x profile"},
		"missing file":           {block: settings{"profile": "x"}, says: "profile x is not in"},
		"broken file": {block: settings{"config_file": testenv.File(t, "cfg", "[x]\nabcd\n"), "profile": "x"},
			says: "not valid INI"},
		"unknown kind": {environment: variables{"DATABRICKS_AUTH_TYPE": "magic"}, says: "not an auth_type"},
		"plain HTTP":   {host: "http://ws.example.test", block: settings{"token": "abcd"}, says: "plain HTTP"},
	} {
		t.Run(name, func(t *testing.T) {
			setenv(t, c.environment)
			if c.host == "" {
				c.host = "ws.example.test"
			}
			_, err := auth.Access{Client: testenv.Client(),
				Settings: c.block}.Open(databricks.Target{Host: dbtest.Host(t, c.host)})
			testenv.Contains(t, fmt.Sprint(err), c.says)
			testenv.Lacks(t, fmt.Sprint(err), "abcd")
		})
	}
}

func TestAzureWorkspaceUsesTheAzureCredential(t *testing.T) {
	ws, entra := testenv.Workspace(t), testenv.Started(t, sim.NewEntra())
	ws.Trust(entra)
	testenv.DNS.Set("adb-7.1.azuredatabricks.net", "A 127.0.0.1")
	setenv(t, variables{
		"ARM_USE_OIDC": "true", "ARM_OIDC_TOKEN": sim.Assertion, "ARM_CLIENT_ID": sim.ClientID,
		"ARM_TENANT_ID":                       sim.TenantID,
		"ARM_ACTIVE_DIRECTORY_AUTHORITY_HOST": entra.URL, "ARM_DISABLE_INSTANCE_DISCOVERY": "true",
		"DATABRICKS_TOKEN": "abcd", "DATABRICKS_HOST": "other.example.test",
	})
	access := auth.Access{Client: testenv.Client()}
	access.Azure = func() (*azureauth.Credential, error) { return azureauth.NewCredential(access.Client, nil) }
	target := databricks.Target{Host: dbtest.Host(t, ws.Named("adb-7.1.azuredatabricks.net")),
		AzureResourceID: "/subscriptions/s/x"}
	session, err := access.Open(target)
	testenv.NoError(t, err)
	testenv.Contains(t, testenv.Said(session.Withheld), "belongs to other.example.test")

	dbtest.WantVerdict(t, dbtest.Identity(session)(t.Context()), wait.Ready)
	sent := ws.Requests("")[0].Header
	if token := sent.Get("X-Databricks-Azure-SP-Management-Token"); !entra.Accepts(token, sim.ARMScope) {
		t.Errorf("the management token %q is not for %s", token, sim.ARMScope)
	}
	testenv.Equal(t, sent.Get("X-Databricks-Azure-Workspace-Resource-Id"), "/subscriptions/s/x")

	other := testenv.Workspace(t)
	ws.Script("", sim.Times(1, sim.Text(307, "", "Location", other.URL)),
		sim.Always(sim.APIError(403, "X", "User not authorized")))
	dbtest.WantVerdict(t, dbtest.Identity(session)(t.Context()), wait.Doubtful)
	testenv.Equal(t, other.Count(""), 0) // The management token did not follow.

	target.AzureResourceID = ""
	session, err = access.Open(target)
	testenv.NoError(t, err)
	dbtest.WantVerdict(t, dbtest.Identity(session)(t.Context()), wait.Doubtful, "Set azure_workspace_resource_id")
}

func TestSDKTraps(t *testing.T) {
	t.Run("a hung sign-in ends with the attempt", func(t *testing.T) {
		for _, route := range []string{"/databricks-config", "/oauth-authorization-server", "/token"} {
			ws := testenv.Workspace(t)
			ws.Script(route, sim.Times(1, sim.Hang))
			check := identity(t, ws.URL, oauth())
			ctx, cancel := context.WithCancel(t.Context())
			go func() {
				for ws.Count(route) == 0 && ctx.Err() == nil {
					time.Sleep(time.Millisecond)
				}
				cancel()
			}()
			dbtest.WantVerdict(t, check(ctx), wait.Pending, "sign-in: no reply in time")
			dbtest.WantVerdict(t, check(t.Context()), wait.Ready)
		}
	})
	t.Run("a hung program is abandoned", func(t *testing.T) {
		pipe := testenv.File(t, "release", "")
		az := testenv.File(t, "az", "#!/bin/sh\nwhile [ -e "+pipe+" ]; do sleep 0.1; done\n")
		t.Setenv("PATH", az[:len(az)-len("/az")]+":"+os.Getenv("PATH"))
		t.Setenv("ARM_TENANT_ID", sim.TenantID)
		target := databricks.Target{Host: dbtest.Host(t, testenv.Workspace(t).URL), AzureResourceID: "/subscriptions/s/x"}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		dbtest.WantVerdict(t, dbtest.Identity(dbtest.Open(t, testenv.Client(), settings{"auth_type": "azure-cli"},
			target))(ctx), wait.Pending, "no reply in time")
	})
	t.Run("a DNS failure is named, and a 429 in the name draws no retry", func(t *testing.T) {
		dbtest.WantVerdict(t, identity(t, "ws429.example.test", oauth())(t.Context()), wait.Pending,
			"sign-in: DNS: no such host")
	})
	t.Run("throttling is left to the engine", func(t *testing.T) {
		ws := testenv.Workspace(t)
		ws.Script("/token", sim.Always(sim.Throttled))
		testenv.Equal(t, identity(t, ws.URL, oauth())(t.Context()).RetryAfter.Round(time.Second), time.Second)
		testenv.Equal(t, ws.Count("/token"), 1)
	})
	t.Run("a redirect with no path does not panic", func(t *testing.T) {
		ws := testenv.Workspace(t)
		ws.Script("/aad/auth", sim.Always(sim.Text(302, "", "Location", "https://login.example.test")))
		t.Setenv("PATH", t.TempDir())
		target := databricks.Target{Host: dbtest.Host(t, ws.URL), AzureResourceID: "/subscriptions/s/x"}
		seen := dbtest.Identity(dbtest.Open(t, testenv.Client(), settings{"auth_type": "azure-cli"}, target))(t.Context())
		dbtest.WantVerdict(t, seen, wait.Doubtful, "could not read a reply")
	})
	t.Run("bad results are not cached, and good ones are", func(t *testing.T) {
		ws := testenv.Workspace(t)
		ws.Script("/oauth-authorization-server", sim.Times(1, sim.Text(200, "{}")), sim.Times(1, sim.LoginPage))
		check := identity(t, ws.URL, oauth())
		for _, want := range []wait.Verdict{wait.Doubtful, wait.Doubtful, wait.Ready, wait.Ready} {
			dbtest.WantVerdict(t, check(t.Context()), want)
		}
		testenv.Equal(t, ws.Count("/token"), 1)
		ws.Revoke()
		dbtest.WantVerdict(t, check(t.Context()), wait.Doubtful, "HTTP 401")
		dbtest.WantVerdict(t, check(t.Context()), wait.Ready)
	})
	t.Run("a wrong secret is named", func(t *testing.T) {
		seen := identity(t, testenv.Workspace(t).URL,
			settings{"client_id": sim.ClientID, "client_secret": "wrong"})(t.Context())
		dbtest.WantVerdict(t, seen, wait.Doubtful, "sign-in: HTTP 401 invalid_client")
	})
	t.Run("discovery cannot send the secret to another host", func(t *testing.T) {
		ws, other := testenv.Workspace(t), testenv.Workspace(t)
		ws.Script("/oauth-authorization-server",
			sim.Always(sim.Text(200, `{"token_endpoint":"`+other.URL+`/oidc/v1/token"}`)))
		dbtest.WantVerdict(t, identity(t, ws.URL, oauth())(t.Context()), wait.Doubtful, "another host", other.URL)
		testenv.Equal(t, other.Count(""), 0)
	})
	t.Run("errors leave out the dump of settings, and the logger is off", func(t *testing.T) {
		t.Setenv("ACTIONS_ID_TOKEN_REQUEST_TOKEN", sim.RequestToken)
		seen := identity(t, testenv.Workspace(t).URL, settings{"auth_type": "github-oidc"})(t.Context())
		dbtest.WantVerdict(t, seen, wait.Failed, "github-oidc failed")
		testenv.Lacks(t, dbtest.Text(seen), sim.RequestToken)
		if logger.DefaultLogger.Enabled(t.Context(), logger.LevelError) {
			t.Error("the SDK's logger is on")
		}
	})
	t.Run("the workspace id is sent, and DATABRICKS_HOST is not used", func(t *testing.T) {
		ws, other := testenv.Workspace(t), testenv.Workspace(t)
		t.Setenv("DATABRICKS_HOST", other.URL)
		dbtest.WantVerdict(t, identity(t, ws.URL+"?o=77", oauth())(t.Context()), wait.Ready)
		testenv.Equal(t, ws.Requests("/Me")[0].Header.Get("X-Databricks-Workspace-Id"), "77")
		testenv.Equal(t, other.Count(""), 0)
	})
}

func TestTokensRenewDuringALongWait(t *testing.T) {
	ws := testenv.Workspace(t)
	synctest.Test(t, func(t *testing.T) {
		client := testenv.Client()
		client.Transport = ws
		check := observe.Check{Name: "identity",
			Probe: dbtest.Identity(dbtest.Open(t, client, oauth(), databricks.Target{Host: dbtest.Host(t, ws.URL)}))}
		report := testenv.Wait(t.Context(), wait.DefaultPolicy(3*time.Hour, 150*time.Minute), check)
		testenv.Equal(t, report.Elapsed, 150*time.Minute) // One 401 would have restarted the window.
		testenv.Equal(t, ws.Count("/token"), 3)
	})
}

func TestSecretSettingsAreMasked(t *testing.T) {
	ws, client := testenv.Workspace(t), testenv.Client()
	// The bad port stops the SDK before any request, with an error that quotes the address.
	block := settings{"auth_type": "metadata-service", "metadata_service_url": "http://127.0.0.1:port/hush-session"}
	for _, setting := range auth.KnownSettings {
		if setting.Secret && block[setting.Name] == "" {
			block[setting.Name] = "hush-" + setting.Name
		}
	}
	seen := dbtest.Identity(dbtest.Open(t, client, block, databricks.Target{Host: dbtest.Host(t, ws.URL)}))(t.Context())
	testenv.Contains(t, seen.Detail, "invalid auth server URL")
	testenv.Lacks(t, client.Secrets.Clean(seen.Detail), "hush")
	testenv.Lacks(t, client.Secrets.Clean(fmt.Sprint(block)), "hush")
}
