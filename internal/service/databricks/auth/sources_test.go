package auth_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	azureauth "terraform-provider-readiness/internal/service/azure/auth"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/internal/service/databricks/auth"
	"terraform-provider-readiness/internal/service/databricks/dbtest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	ws := testenv.Workspace(t)
	for name, saved := range map[string]func(string) string{
		"CRLF": func(text string) string { return strings.ReplaceAll(text+"\n", "\n", "\r\n") },
		"BOM":  func(text string) string { return "\ufeff" + text },
	} {
		t.Run(name, func(t *testing.T) {
			for _, block := range []settings{
				{"token": saved(sim.Token)},
				{"config_file": testenv.File(t, "cfg", saved("[DEFAULT]\ntoken = "+sim.Token))},
			} {
				dbtest.WantVerdict(t, identity(t, ws.URL, block)(t.Context()), wait.Ready)
			}
			own := databricks.Target{Host: dbtest.Host(t, ws.URL), Token: saved(sim.Token)}
			dbtest.WantVerdict(t, dbtest.Identity(dbtest.Open(t, testenv.Client(), nil, own))(t.Context()), wait.Ready)
		})
	}
}

func TestARefusedTokenFileIsNamed(t *testing.T) {
	ws := testenv.Workspace(t)
	plain, marked := testenv.File(t, "jwt", sim.Assertion), testenv.File(t, "jwt", "\ufeff"+sim.Assertion)
	dbtest.WantVerdict(t, identity(t, ws.URL, settings{"databricks_id_token_filepath": plain})(t.Context()), wait.Ready)
	dbtest.WantVerdict(t, identity(t, ws.URL, settings{"databricks_id_token_filepath": marked})(t.Context()),
		wait.Doubtful, marked, "byte order mark")
}

func TestMistakesAreNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for says, c := range map[string]struct {
		file        string
		environment variables
	}{
		"the DATABRICKS_* variables and the default profile of": {},
		"cfg is not valid INI":          {file: "[DEFAULT]\nabcd\n"},
		`has "Token", which is ignored`: {file: "[DEFAULT]\nhost = ws.example.test\nToken = abcd\n"},
		`write "token", in lower case`: {"[ci]\nToken = abcd\n",
			variables{"DATABRICKS_CONFIG_PROFILE": "ci"}},
		"a client_id but no client_secret": {"", variables{"DATABRICKS_CLIENT_ID": "abcd"}},
		"it must be UTF-8":                 {file: "\xff\xfe" + strings.Join(strings.Split("[DEFAULT]\r\ntoken = abcd\r\n", ""), "\x00") + "\x00"},
		`belongs to "ws.example.test"`: {"",
			variables{"DATABRICKS_TOKEN": "abcd", "DATABRICKS_HOST": `"ws.example.test"`}},
	} {
		t.Run(says, func(t *testing.T) {
			setenv(t, c.environment)
			access := auth.Access{Client: testenv.Client(),
				Settings: settings{"config_file": testenv.File(t, "cfg", c.file)}}
			_, err := access.Open(databricks.Target{Host: dbtest.Host(t, "ws.example.test")})
			testenv.Contains(t, fmt.Sprint(err), says)
			testenv.Lacks(t, fmt.Sprint(err), "abcd")
		})
	}
}

func TestWorkspaceIDBelongsToItsHost(t *testing.T) {
	const unified = "unified.example.test"
	workspace := databricks.Target{Host: dbtest.Host(t, unified), Token: sim.Token}
	for name, c := range map[string]struct {
		target        databricks.Target
		variable, own string
		want          string
	}{
		"beside token_wo":         {workspace, unified, "7", "7"},
		"in DATABRICKS_HOST":      {workspace, unified + "/?o=8", "", "8"},
		"another host's":          {workspace, "other.example.test", "7", ""},
		"against the host's name": {databricks.Target{Host: dbtest.Host(t, "adb-9.1.azuredatabricks.net")}, "", "7", ""},
		"on an account request":   {workspace.Account(dbtest.Host(t, unified), sim.AccountID), unified, "7", ""},
	} {
		t.Run(name, func(t *testing.T) {
			setenv(t, variables{"DATABRICKS_HOST": c.variable, "DATABRICKS_WORKSPACE_ID": c.own})
			header := http.Header{}
			testenv.Equal(t, dbtest.Open(t, testenv.Client(), settings{"token": sim.Token}, c.target).Sign(t.Context(),
				header), nil)
			testenv.Equal(t, header.Get("X-Databricks-Workspace-Id"), c.want)
		})
	}
}

// installCLI puts a Databricks CLI on the path, and returns a way to read the arguments of its runs.
func installCLI(t *testing.T, first string) (runs func() string) {
	log := testenv.File(t, "log", "")
	// The SDK takes a file under 1 MiB for the legacy CLI.
	cli := testenv.File(t, "databricks",
		"#!/bin/sh\n[ $1 = version ] && echo 'Databricks CLI v0.250.0' && exit\necho \"$*\" >>"+log+"\n"+first+
			"\necho '{\"access_token\":\""+sim.Token+"\",\"token_type\":\"Bearer\",\"expiry\":\"2999-01-01T00:00:00Z\"}'\nexit\n"+
			strings.Repeat("#\n", 1<<19))
	t.Setenv("PATH", filepath.Dir(cli)+":"+os.Getenv("PATH"))
	return func() string {
		content, err := os.ReadFile(log)
		testenv.NoError(t, err)
		return string(content)
	}
}

func TestDatabricksCLI(t *testing.T) {
	ws := testenv.Workspace(t)
	file := testenv.File(t, "cfg", "[here]\nhost = "+ws.URL+"\nauth_type = databricks-cli\nscopes = sql\n"+
		"[there]\nhost = other.example.test\nauth_type = databricks-cli\n")
	for profile, want := range map[string]string{"": "--host " + ws.URL, "here": "--profile here",
		"there": "--host " + ws.URL} {
		t.Run("profile "+profile, func(t *testing.T) {
			runs := installCLI(t, "")
			dbtest.WantVerdict(t, identity(t, ws.URL, settings{"config_file": file, "profile": profile})(t.Context()),
				wait.Ready)
			testenv.Contains(t, runs(), want)
		})
	}
	t.Run("on Azure with no Azure credential", func(t *testing.T) {
		installCLI(t, "")
		session, err := azureAccess().Open(databricks.Target{Host: dbtest.Host(t, ws.URL),
			AzureResourceID: "/subscriptions/s/x"})
		testenv.NoError(t, err)
		dbtest.WantVerdict(t, dbtest.Identity(session)(t.Context()), wait.Ready)
	})
	t.Run("not logged in", func(t *testing.T) {
		installCLI(t, "exit 1")
		dbtest.WantVerdict(t, identity(t, ws.URL, nil)(t.Context()), wait.Doubtful, "We looked in", "databricks auth login")
	})
}

func azureAccess() auth.Access {
	return auth.Access{Client: testenv.Client(),
		Azure: sync.OnceValues(func() (*azureauth.Credential, error) { return azureauth.NewCredential(testenv.Client(), nil) })}
}

func TestAzureFromGitHubAndTheResourceIDVariable(t *testing.T) {
	ws, entra, pipeline := testenv.Workspace(t), testenv.Started(t, sim.NewEntra()), testenv.Started(t, sim.NewPipeline())
	ws.Trust(entra)
	setenv(t, variables{
		"ARM_CLIENT_ID": sim.ClientID, "ARM_TENANT_ID": sim.TenantID, "DATABRICKS_AZURE_RESOURCE_ID": "/subscriptions/s/x",
		"ACTIONS_ID_TOKEN_REQUEST_URL": pipeline.URL + "/token?v=1", "ACTIONS_ID_TOKEN_REQUEST_TOKEN": sim.RequestToken,
		"ARM_ACTIVE_DIRECTORY_AUTHORITY_HOST": entra.URL, "ARM_DISABLE_INSTANCE_DISCOVERY": "true",
	})
	session, err := azureAccess().Open(databricks.Target{Host: dbtest.Host(t, ws.URL)})
	testenv.NoError(t, err)
	ws.Script("", sim.Times(3, sim.APIError(401, "X", "no")))
	for _, want := range []wait.Verdict{wait.Doubtful, wait.Doubtful, wait.Doubtful, wait.Ready} {
		dbtest.WantVerdict(t, dbtest.Identity(session)(t.Context()), want)
	}
	first, last := ws.Requests("")[0].Header, ws.Requests("")[3].Header
	testenv.Equal(t, last.Get("X-Databricks-Azure-Workspace-Resource-Id"), "/subscriptions/s/x")
	testenv.Equal(t, last.Get("X-Databricks-Azure-SP-Management-Token"), first.Get("X-Databricks-Azure-SP-Management-Token"))
}

func TestAzureConflictsAreWarnedOf(t *testing.T) {
	t.Setenv("ARM_CLIENT_ID", sim.ClientID)
	for line, says := range map[string]string{
		"token = abcd": "prefers the ARM_* variables", "azure_use_msi = true": "auth_type = azure-msi",
		"abcd": "not valid INI",
	} {
		access := azureAccess()
		access.Settings = settings{"config_file": testenv.File(t, "cfg", "[DEFAULT]\n"+line)}
		session, err := access.Open(databricks.Target{Host: dbtest.Host(t, "adb-7.1.azuredatabricks.net")})
		testenv.NoError(t, err)
		testenv.Contains(t, testenv.Said(session.Withheld), says)
	}
}
