package provider_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

const (
	wiredGate  = "readiness_workspace_gate.this"
	deferred   = "will be read during apply"
	userIsLost = "terraform_data.user must be replaced"
)

// gateAt is wiredGate, for a host given as an expression.
func gateAt(host, more string) string {
	return providerBlock("") + fmt.Sprintf(`
resource "readiness_workspace_gate" "this" {
  host       = %s
  checks     = ["identity"]
  token_wo   = %q
  stable_for = "0s"
  %s
}
`, host, sim.Token, more)
}

// lookupAfter is a data source whose answer never changes, and a user that is replaced if that answer is unknown.
func lookupAfter(t *testing.T, address string) string {
	t.Helper()
	state := filepath.Join(t.TempDir(), "other.tfstate")
	testenv.NoError(t, os.WriteFile(state, []byte(`{"version": 4, "outputs": {"admin": {"value": "42", "type": "string"}}}`), 0o600))
	return fmt.Sprintf(`
data "terraform_remote_state" "lookup" {
  backend    = "local"
  config     = { path = %q }
  depends_on = [%s]
}
resource "terraform_data" "user" { triggers_replace = data.terraform_remote_state.lookup.outputs.admin }
`, state, address)
}

// A gate with work to do holds its data sources back. The manual says how to spare their users.
func TestAGateThatWaitsAgainDefersDataSourcesUnlessItGoesFirst(t *testing.T) {
	t.Parallel()
	first, second := testenv.Workspace(t).URL, testenv.Workspace(t).URL
	config := gateAt(fmt.Sprintf("%q", first), `triggers = { workspace = "old" }`) + lookupAfter(t, wiredGate)
	project := testenv.NewProject(t, config)
	testenv.InOrder(t, project.Run("apply"), wiredGate+": Creation complete", "lookup: Reading")

	config = strings.Replace(config, `"old"`, `"new"`, 1)
	project.Write("main.tf", config)
	testenv.Contains(t, project.Run("plan"), deferred, userIsLost)
	testenv.Contains(t, project.Run("apply", "-target="+wiredGate), "1 added, 0 changed, 1 destroyed")
	project.Run("plan", "-detailed-exitcode")

	project.Write("main.tf", strings.Replace(config, first, second, 1))
	testenv.InOrder(t, project.Run("apply"), deferred, wiredGate+": Modifications complete", "lookup: Reading",
		"This update defers data sources")
}

func TestTheNextWaitUsesAnEditThatPlannedNothing(t *testing.T) {
	t.Parallel()
	gate := func(command, more string) string {
		return fmt.Sprintf("resource \"readiness_command_gate\" \"this\" {\ncommand = [%q]\nstable_for = \"0s\"\n%s\n}\n", command, more)
	}
	project := testenv.NewProject(t, gate("true", "name = \"before\"\non_failure = \"warn\""))
	project.Run("apply")

	const edits = "name = \"after\"\ntimeouts { create = \"1s\" }"
	project.Write("main.tf", gate("true", edits))
	testenv.Contains(t, project.Run("apply"), "No changes")
	project.Write("main.tf", gate("false", edits))
	testenv.Contains(t, project.Fail("apply"), "after 1s", "READINESS_SKIP=after")
}

func TestWiringReplacesAWorkspaceInTwoSteps(t *testing.T) {
	t.Parallel()
	ws := testenv.Workspace(t)
	// The aliased provider stands for the Databricks one: only its block ties "inside" to the gate.
	project := testenv.NewProject(t, gateAt("terraform_data.workspace.output",
		"triggers = { workspace = terraform_data.workspace.id }")+fmt.Sprintf(`
resource "terraform_data" "workspace" { input = %q }
provider "readiness" {
  alias      = "workspace"
  databricks { audience = readiness_workspace_gate.this.url }
}
resource "readiness_endpoint_gate" "inside" {
  provider   = readiness.workspace
  tcp { address = %q }
  stable_for = "0s"
}
`, ws.URL, ws.Address()))
	project.Run("apply")

	testenv.InOrder(t, project.Run("destroy", "-target="+wiredGate), "inside: Destruction complete",
		wiredGate+": Destroying", "Resources: 2 destroyed")
	testenv.InOrder(t, project.Run("apply", "-replace=terraform_data.workspace"),
		"workspace: Creation complete", wiredGate+": Creation complete", "inside: Creating",
		"3 added, 0 changed, 1 destroyed")
	project.Run("plan", "-detailed-exitcode")
}
