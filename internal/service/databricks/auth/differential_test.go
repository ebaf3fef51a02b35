package auth_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/databricks/databricks-sdk-go/client"
	"github.com/databricks/databricks-sdk-go/config"
	"github.com/databricks/databricks-sdk-go/service/iam"

	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/internal/service/databricks/auth"
	"terraform-provider-readiness/internal/service/databricks/dbtest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// sentIdentity is what the workspace was sent. It is zero if sign-in found nothing to send.
type sentIdentity struct{ credential, workspaceID string }

// echoWorkspace is a workspace that admits anyone, and whose OAuth tokens show who asked for them.
func echoWorkspace(t *testing.T) *sim.Workspace {
	ws := testenv.Workspace(t)
	ws.Script("/Me", sim.Always(sim.Text(200, `{"id":"42","userName":"someone"}`)))
	ws.Script("/token", sim.Always(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		id, _, _ := r.BasicAuth()
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"access_token":%q,"token_type":"Bearer","expires_in":3600}`,
			id+r.PostFormValue("subject_token"))
	}))
	return ws
}

func identitySentBy(ws *sim.Workspace, ask func()) sentIdentity {
	before := ws.Count("/Me")
	ask()
	if all := ws.Requests("/Me"); len(all) > before {
		return sentIdentity{strings.TrimPrefix(all[before].Header.Get("Authorization"), "Bearer "),
			all[before].Header.Get("X-Databricks-Workspace-Id")}
	}
	return sentIdentity{}
}

func fromUs(t *testing.T, ws *sim.Workspace, address string, block settings) (got sentIdentity, warning string) {
	access := auth.Access{Client: testenv.Client(), Settings: block}
	access.Client.Transport = ws
	session, err := access.Open(databricks.Target{Host: dbtest.Host(t, address)})
	if err != nil {
		return sentIdentity{}, err.Error()
	}
	return identitySentBy(ws, func() { dbtest.Identity(session)(t.Context()) }), testenv.Said(session.Withheld)
}

// fromSDK tries a block with the host and then one without, since only the second reads the default profile.
func fromSDK(t *testing.T, ws *sim.Workspace, address string, block settings) (got sentIdentity) {
	for _, address := range []string{address, ""} {
		cfg := &config.Config{Host: address, HTTPTransport: ws, DisableAsyncTokenRefresh: true}
		testenv.NoError(t, config.ConfigAttributes.ResolveFromStringMap(cfg, block))
		if api, err := client.New(cfg); err == nil && got.credential == "" && cfg.Host != "" {
			got = identitySentBy(ws, func() { _, _ = iam.NewCurrentUser(api).Me(t.Context(), iam.MeRequest{}) })
		}
	}
	return got
}

func TestSameAsTheSDK(t *testing.T) {
	t.Setenv("PATH", t.TempDir()) // Neither side may find a real CLI.
	ws := echoWorkspace(t)
	blocks := map[string]settings{
		"empty": {}, "token": {"token": "block-token"},
		"oauth": {"client_id": "block-client", "client_secret": "block-secret"},
		"basic": {"username": "block-user", "password": "block-password"}, "profile": {"profile": "ci"},
	}
	environments := map[string]variables{
		"empty": {}, "token": {"DATABRICKS_TOKEN": "env-token"}, "profile": {"DATABRICKS_CONFIG_PROFILE": "ci"},
		"oauth": {"DATABRICKS_CLIENT_ID": "env-client", "DATABRICKS_CLIENT_SECRET": "env-secret"},
		"oidc":  {"DATABRICKS_OIDC_TOKEN_FILEPATH": testenv.File(t, "jwt", "env-jwt")},
		"id":    {"DATABRICKS_WORKSPACE_ID": "11"}, "arm": {"ARM_CLIENT_ID": "a", "ARM_TENANT_ID": "b"},
	}
	const token, oauth = "token = file-token\n", "client_id = file-client\nclient_secret = file-secret\n"
	section := func(name, rest string) string { return "[" + name + "]\nhost = " + ws.URL + "\n" + rest }
	files := map[string]string{
		"empty": "", "token": section("ci", token), "oauth": section("ci", oauth), "id": section("ci",
			token+"workspace_id = 22\n"),
		"default": section("DEFAULT", token), "chosen": "[__settings__]\ndefault_profile = ci\n" + section("ci", oauth),
	}
	met := map[string]int{}
	for b, block := range blocks {
		for e, environment := range environments {
			for f, file := range files {
				t.Run(b+" block, "+e+" variables, "+f+" file", func(t *testing.T) {
					setenv(t, environment)
					t.Setenv("DATABRICKS_CONFIG_FILE", testenv.File(t, "cfg", file))
					ours, warning := fromUs(t, ws, ws.URL, block)
					theirs := fromSDK(t, ws, ws.URL, block)
					fromFile, inBlock := strings.HasPrefix(ours.credential, "file-"), b != "empty" && b != "profile"
					inVariables, named := e == "token" || e == "oauth" || e == "oidc", b == "profile" || e == "profile"
					switch {
					case ours == sentIdentity{} && theirs == sentIdentity{}:
						met["neither signs in"]++
					case ours == theirs:
						met["both send the same"]++
					case b == "profile" && inVariables && fromFile:
						testenv.Contains(t, warning, "prefers variables")
						met["a profile in the block wins over variables"]++
					case theirs == sentIdentity{} && ours.credential != "" &&
						(e == "arm" && (inBlock || named) || inBlock && (inVariables || named)):
						if fromFile == inBlock {
							t.Errorf("we sent %q, want the block's credential if it has one, and else the file's",
								ours.credential)
						}
						met["the SDK refuses two methods, and we take the first"]++
					case theirs == sentIdentity{} && e == "arm" && fromFile:
						met["ARM variables do not hide the default profile"]++
					default:
						t.Errorf("we sent %v and the SDK sent %v. %s", ours, theirs, warning)
					}
				})
			}
		}
	}
	t.Log(met)
	testenv.Equal(t, len(met), 5)
}

func TestKnownDifferencesFromTheSDK(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	ws := echoWorkspace(t)
	for name, c := range map[string]struct {
		query        string
		environment  variables
		ours, theirs sentIdentity
	}{
		"none is no id": {"", variables{"DATABRICKS_WORKSPACE_ID": "none"}, sentIdentity{"env-token", ""},
			sentIdentity{"env-token", "none"}},
		"the id in the host wins": {"?o=7", variables{"DATABRICKS_WORKSPACE_ID": "8"}, sentIdentity{"env-token", "7"},
			sentIdentity{"env-token", "8"}},
		"another host's token stays": {"", variables{"DATABRICKS_HOST": "other.example.test"}, sentIdentity{},
			sentIdentity{"env-token", ""}},
		"a byte-order mark goes": {"", variables{"DATABRICKS_TOKEN": "\ufeffenv-token"},
			sentIdentity{"env-token", ""}, sentIdentity{"\ufeffenv-token", ""}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("DATABRICKS_TOKEN", "env-token")
			setenv(t, c.environment)
			ours, _ := fromUs(t, ws, ws.URL+c.query, nil)
			testenv.Equal(t, ours, c.ours)
			testenv.Equal(t, fromSDK(t, ws, ws.URL+c.query, nil), c.theirs)
		})
	}
}
