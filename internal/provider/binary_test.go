package provider_test

import (
	"fmt"
	"net/http"
	"os"
	"testing"
	"time"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// writing lets the service answer, after it has written a file.
func writing(path, content string) sim.Reply {
	return func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		if os.WriteFile(path, []byte(content), 0o600) == nil {
			service.ServeHTTP(w, r)
		}
	}
}

// It runs alone, since it holds the provider to a promise about time.
func TestInterruptEndsTheWaitAndRecordsNothing(t *testing.T) {
	for name, c := range map[string]struct {
		route string
		reply sim.Reply
	}{
		"between attempts": {"/api/", sim.Text(429, "", "Retry-After", "600")},
		"in a hung reply":  {"/api/", sim.Hang},
		"in a hung login":  {"/token", sim.Hang},
	} {
		t.Run(name, func(t *testing.T) {
			ws := testenv.Workspace(t)
			ws.Script(c.route, sim.Always(c.reply))
			project := testenv.NewProject(t, providerBlock("")+workspaceGate(ws.URL))
			project.Env = []string{"DATABRICKS_CLIENT_ID=" + sim.ClientID, "DATABRICKS_CLIENT_SECRET=" + sim.ClientSecret}

			quickest := time.Hour
			for try := 0; try < 3 && quickest > time.Second; try++ { // A busy machine can slow the CLI's own exit.
				before := ws.Count(c.route)
				output, took := interrupt(t, project, func() bool { return ws.Count(c.route) > before })
				testenv.Contains(t, output, "Workspace not ready: canceled after")
				testenv.Lacks(t, project.Read("terraform.tfstate"), "readiness_workspace_gate")
				quickest = min(quickest, took)
			}
			if quickest > time.Second {
				t.Errorf("took %s to end", quickest)
			}
		})
	}
}

func TestNoCredentialLeaks(t *testing.T) {
	t.Parallel()
	const resourceID = `azure_workspace_resource_id = "/subscriptions/s/resourceGroups/g"`
	oauth := []string{"DATABRICKS_CLIENT_ID=" + sim.ClientID, "DATABRICKS_CLIENT_SECRET=" + sim.ClientSecret}
	for name, c := range map[string]struct {
		variables        []string
		arguments, route string
	}{
		"write-only token": {[]string{"TF_VAR_token=" + sim.Token}, "token_wo = var.token", "/api/"},
		"OAuth token":      {oauth, "", "/api/"},
		"OAuth secret":     {oauth, "", "/token"},
		"OIDC token":       {[]string{"DATABRICKS_OIDC_TOKEN=" + sim.Assertion}, "", "/token"},
		"Entra tokens":     {[]string{"ARM_CLIENT_SECRET=" + sim.ClientSecret}, resourceID, "/api/"},
		"Entra secret":     {[]string{"ARM_CLIENT_SECRET=" + sim.ClientSecret}, resourceID, "/token"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ws, entra := testenv.Workspace(t), testenv.Started(t, sim.NewEntra())
			ws.Trust(entra)
			project := testenv.NewProject(t, providerBlock(azureSettings(entra, ""))+
				workspaceGate(ws.URL, `grace = "0s"`, `checks = ["identity"]`, c.arguments)+
				"variable \"token\" {\n  default = null\n  ephemeral = true\n}\n")
			project.Env = append([]string{"TF_LOG=TRACE", "AZURE_SDK_GO_LOGGING=all"}, c.variables...)

			ws.Script(c.route, sim.Times(1, sim.Echo(400)))
			entra.Script(c.route, sim.Times(1, sim.Echo(400)))
			refused := project.Fail("apply")
			testenv.Contains(t, refused, "[redacted]", "Error: Workspace not ready")
			passed := project.Run("apply")
			testenv.Contains(t, passed, "identity: ready") // the log line

			secrets := []string{sim.Token, sim.Assertion, "sim~client", "sim-issued-"}
			for _, request := range ws.Requests("/token") {
				if basic := request.Header.Get("Authorization"); basic != "" {
					secrets = append(secrets, basic[len("Basic "):])
				}
			}
			testenv.Lacks(t, fmt.Sprint(refused, passed, project.Read("terraform.tfstate")), secrets...)
		})
	}
}
