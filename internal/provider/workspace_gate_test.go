package provider_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

const theGate = "readiness_workspace_gate.this"

func workspaceGate(host string, arguments ...string) string {
	body := strings.Join(arguments, "\n")
	if !strings.Contains(body, "stable_for") {
		body += "\nstable_for = \"0s\""
	}
	return fmt.Sprintf("resource \"readiness_workspace_gate\" \"this\" {\n  host = %q\n%s%s\n}\n", host, quick, body)
}

func TestWorkspaceGateHoldsThroughABadStart(t *testing.T) {
	a, ws := accept(t), testenv.Workspace(t)
	ws.Script("/list-node-types", sim.Times(2, sim.NoWorkers), sim.Times(1, nil), sim.Times(1, sim.Blank),
		sim.Times(1, nil),
		sim.Times(1, sim.LoginPage), sim.Times(1, sim.PrivateLink), sim.Times(1, sim.Reset),
		sim.Times(1, sim.Text(200, "{}")))
	a.run(step{
		Config: withToken() + workspaceGate(" "+strings.ToUpper(ws.Address())+"/explore/", `stable_for = "1s"`),
		Check: then(theGate, func(got map[string]string) {
			asked := ws.Requests("/list-node-types")
			if passing := asked[len(asked)-1].At.Sub(asked[9].At); passing < time.Second {
				t.Errorf("opened after %s of passing", passing)
			}
			testenv.Equal(t, got["url"], ws.URL)
			testenv.Equal(t, got["workspace_id"], sim.WorkspaceID)
			_, err := time.Parse(time.RFC3339, got["ready_at"])
			testenv.NoError(t, err)
		}),
	})
}

func TestWorkspaceGateLifecycle(t *testing.T) {
	a, ws, next := accept(t), testenv.Workspace(t), testenv.Workspace(t)
	knownURL := func(url string) plancheck.PlanCheck {
		return plancheck.ExpectKnownValue(theGate, tfjsonpath.New("url"), knownvalue.StringExact(url))
	}
	const jobs, triggered = `checks = ["jobs"]`, `triggers = { workspace = "2" }`
	var first map[string]string
	a.run(step{
		Config: withToken() + workspaceGate(ws.URL, `checks = ["identity"]`),
		ConfigPlanChecks: plans(theGate, plancheck.ResourceActionCreate, knownURL(ws.URL),
			plancheck.ExpectUnknownValue(theGate, tfjsonpath.New("id"))),
		Check: then(theGate, func(got map[string]string) { first = got }),
	}, step{ // A rotated credential.
		Config:   providerBlock("") + workspaceGate(ws.URL, `checks = ["identity"]`, `token_wo = "rotated"`),
		PlanOnly: true,
	}, step{
		Config: withToken() + workspaceGate(ws.URL, `checks = ["identity"]`, `stable_for = "90s"`, `grace = "1h30m"`,
			`timeouts { create = "2h" }`, `triggers = {}`),
		ConfigPlanChecks: plans(theGate, plancheck.ResourceActionUpdate),
		Check: then(theGate, func(got map[string]string) {
			testenv.Equal(t, ws.Count(""), 1)
			testenv.Equal(t, got["waited_seconds"], first["waited_seconds"])
			testenv.Equal(t, got["attempts"], "1")
		}),
	}, step{ // A failed update changes nothing, so the next apply waits again.
		PreConfig:   func() { next.Script("", sim.Times(1, sim.Text(501, ""))) },
		Config:      withToken() + workspaceGate(next.URL, jobs),
		ExpectError: says("Workspace not ready", "HTTP 501"),
	}, step{
		Config:           withToken() + workspaceGate(next.URL, jobs),
		ConfigPlanChecks: plans(theGate, plancheck.ResourceActionUpdate, knownURL(next.URL)),
		Check:            then(theGate, func(got map[string]string) { testenv.Equal(t, got["id"], first["id"]) }),
	}, step{
		Config:           withToken() + workspaceGate(next.URL, jobs, triggered),
		ConfigPlanChecks: plans(theGate, plancheck.ResourceActionReplace, knownURL(next.URL)),
		Check:            then(theGate, func(got map[string]string) { testenv.NotEqual(t, got["id"], first["id"]) }),
	})
	testenv.Equal(t, ws.Count(""), 1)
	testenv.Equal(t, next.Count(""), 3) // The plans and the destroy added none.
}

func TestWorkspaceGateOnEachCloud(t *testing.T) {
	a, ws, entra := accept(t), testenv.Workspace(t), testenv.Started(t, sim.NewEntra())
	ws.Trust(entra)
	const azure, aws, gcp = "adb-7.1.azuredatabricks.net", "dbc-7.cloud.databricks.com", "7.1.gcp.databricks.com"
	for _, name := range []string{azure, aws, gcp} {
		testenv.DNS.Set(name, "A 127.0.0.1")
	}
	oauth := providerBlock(fmt.Sprintf("databricks {\nclient_id = %q\nclient_secret = %q\n}", sim.ClientID,
		sim.ClientSecret))
	hasID := func(id string) func(map[string]string) {
		return func(got map[string]string) { testenv.Equal(t, got["workspace_id"], id) }
	}
	a.run(
		step{Config: providerBlock(azureSettings(entra, bySecret)) + workspaceGate(ws.Named(azure)),
			Check: then(theGate, hasID("7"))},
		step{Config: oauth + workspaceGate(ws.Named(aws)+"/?o=8"), Check: then(theGate, hasID("8"))},
		step{Config: providerBlock("") + workspaceGate(ws.Named(gcp), "anonymous = true"), Check: then(theGate, hasID(""))},
	)
	testenv.Equal(t, entra.Count("/token"), 1)
	testenv.Equal(t, ws.Count("/token"), 1)
}

func TestValuesThatAreUnknownAtPlan(t *testing.T) {
	a, ws := accept(t), testenv.Workspace(t)
	ws.Script("/api/", sim.Times(5, sim.Unavailable))
	// The data source reads a file that is there only once the gate has passed.
	laterState := testenv.File(t, "state", "")
	ws.Script("/Me", sim.Times(5, sim.Unavailable),
		sim.Always(writing(laterState, `{"version":4,"outputs":{"seen":{"value":"after","type":"string"}}}`)))
	config := func(check string) string {
		return providerBlock("databricks { token = terraform_data.later.output.token }") + fmt.Sprintf(`
resource "terraform_data" "later" { input = { host = %q, token = %q, checks = [%q], window = "10ms" } }
resource "readiness_workspace_gate" "this" {
  host       = terraform_data.later.output.host
  checks     = terraform_data.later.output.checks
  stable_for = terraform_data.later.output.window
  %s
}
data "terraform_remote_state" "behind" {
  backend    = "local"
  config     = { path = %q }
  depends_on = [readiness_workspace_gate.this]
}`, ws.URL, sim.Token, check, quick, laterState)
	}
	a.run(step{
		Config: config("identity"),
		Check: then("data.terraform_remote_state.behind",
			func(got map[string]string) { testenv.Equal(t, got["outputs.seen"], "after") }),
	}, step{
		Config: config("identiti"), ExpectError: says(`Did you mean "identity"?`),
	}, step{
		Config: config("jobs"), Check: then(theGate, func(got map[string]string) { testenv.Equal(t, got["url"], ws.URL) }),
	})
}

func TestWorkspaceGateValidation(t *testing.T) {
	const host = `host = "h.example.test"; `
	wantRefusals(t, "readiness_workspace_gate", []refusal{
		{`host = ""`, "Invalid host", "Give the workspace's address"},
		{`host = "ftp://h"`, "Invalid host", "https://"},
		{`host = "http://h.example.test"`, "Invalid host", "plain HTTP"},
		{`host = "accounts.cloud.databricks.com"`, "Invalid host", "account console"},
		{host + `azure_workspace_resource_id = "name"`, "Invalid azure_workspace_resource_id", "/subscriptions/"},
		{host + `stable_for = 30`, "Invalid stable_for", `Write "30s"`},
		{host + `grace = "-1s"`, "Invalid grace", "negative"},
		{host + `timeouts { create = "600" }`, "Invalid timeouts.create", `Write "600s"`},
		{host + `stable_for = "20m"; timeouts {; create = "20m"; update = "1h"; }`, "Invalid stable_for", "raise timeouts.create"},
		{host + `timeouts { create = "5s" }`, "The timeout shortens the window", "Raise timeouts.create, or set stable_for"},
		{host + `polling {; min_interval = "9s"; max_interval = "1s"; }`, "Invalid polling.min_interval",
			"longer than max_interval"},
		{host + `polling { min_interval = "0s" }`, "Invalid polling.min_interval", "more than zero"},
		{host + `checks = ["jobs", "spark_version"]`, "Invalid checks[1]", `Did you mean "spark_versions"?`},
		{host + `checks = [null]`, "Invalid checks[0]", "null"},
		{host + `checks = []`, "Invalid checks", "open at once"},
		{host + `token_wo = " "`, "Invalid token_wo", "empty"},
		{host + `token_wo = "x"; anonymous = true`, "Invalid token_wo", "Remove one"},
		{host + block("rules", `message_regex = "("; verdict = "ready"`), "Invalid rules[0].message_regex", "RE2"},
		{host + block("rules", `status = [400]; verdict = null`), "Invalid rules[0]", "needs verdict"},
		{host + `rules { verdict = "failed" }`, "Invalid rules[0]", "every reply"},
		{host + block("rules", `check = "identity"; verdict = "ready"`), "Invalid rules[0]", "every reply"},
		{host + block("rules", `status = [40]; verdict = "ready"`), "Invalid rules[0].status[0]", "100 to 599"},
		{host + block("rules", `status = [400]; verdict = "redy"`), "Invalid rules[0].verdict", `"ready"?`},
		{host + block("rules", `status = [400]; verdict = "ready"; grace = "1s"`), "Invalid rules[0].grace", "pending"},
		{host + block("rules", `check = "jobs"; status = [400]; verdict = "ready"`), "Invalid rules[0].check",
			"identity, spark_versions"},
		{body: host + `stable_for = "1h30m"; timeouts { create = " 2h " }; polling { min_interval = "90s" }`},
		{body: `host = "http://h.example.test"; anonymous = true`},
		{body: `host = UNKNOWN; checks = UNKNOWN; polling { min_interval = UNKNOWN }; ` + unknownBlock("rules", `verdict = "ready"`) +
			`stable_for = "5h"; timeouts { create = UNKNOWN }`},
		{body: host + `checks = [UNKNOWN]; ` + block("rules", `check = "jobs"; status = UNKNOWN; verdict = UNKNOWN; grace = "1s"`)},
	})
}
