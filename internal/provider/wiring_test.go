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
	wiredGate   = "readiness_workspace_gate.this"
	wiredBuffer = "terraform_data.ready"
	deferred    = "will be read during apply"
	userIsLost  = "terraform_data.user must be replaced"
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

func retimed(config string) string {
	return strings.Replace(config, `stable_for = "0s"`, `stable_for = "1ms"`, 1)
}

// hostBuffer is wiredBuffer as the manual writes it for a workspace gate.
const hostBuffer = `resource "terraform_data" "ready" { input = ` + wiredGate + ".provider_host }\n"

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

func TestWiringStraightToAGateReplacesUsersUnlessTheGateGoesFirst(t *testing.T) {
	t.Parallel()
	config := gateAt(fmt.Sprintf("%q", testenv.Workspace(t).URL), "") + lookupAfter(t, wiredGate)
	project := testenv.NewProject(t, config)
	project.Run("apply")

	project.Write("main.tf", retimed(config))
	testenv.Contains(t, project.Run("plan"), deferred, userIsLost)
	testenv.Contains(t, project.Run("apply", "-target="+wiredGate), "0 added, 1 changed, 0 destroyed")
	project.Run("plan", "-detailed-exitcode")
}

func TestWiringThroughTerraformDataHoldsBackOnlyForANewTarget(t *testing.T) {
	t.Parallel()
	first, second := testenv.Workspace(t).URL, testenv.Workspace(t).URL
	config := gateAt(fmt.Sprintf("%q", first), `triggers = { workspace = "old" }`) + hostBuffer + lookupAfter(t, wiredBuffer)
	project := testenv.NewProject(t, config)
	testenv.InOrder(t, project.Run("apply"), wiredGate+": Creation complete", "lookup: Reading")

	config = strings.Replace(config, `"old"`, `"new"`, 1)
	project.Write("main.tf", config)
	testenv.Contains(t, project.Run("apply"), "1 added, 0 changed, 1 destroyed")

	project.Write("main.tf", strings.Replace(config, first, second, 1))
	testenv.InOrder(t, project.Run("apply"), deferred, wiredGate+": Modifications complete", "lookup: Reading")
}

func TestWiringSwitchesFromTheGatesIDWithNoDeferral(t *testing.T) {
	t.Parallel()
	gate, lookup := gateAt(fmt.Sprintf("%q", testenv.Workspace(t).URL), ""), lookupAfter(t, wiredBuffer)
	byID := gate + strings.Replace(hostBuffer, "provider_host", "id", 1)
	project := testenv.NewProject(t, byID+lookup)
	project.Run("apply")

	project.Write("main.tf", gate+hostBuffer+lookup)
	testenv.Contains(t, project.Run("plan"), deferred, userIsLost)
	testenv.Contains(t, project.Run("apply", "-target="+wiredBuffer), "0 added, 1 changed, 0 destroyed")
	project.Run("plan", "-detailed-exitcode")

	// With no -target, a second terraform_data takes over.
	second := strings.Replace(hostBuffer, `"ready"`, `"host"`, 1)
	project.Write("main.tf", gate+hostBuffer+second+lookup)
	testenv.Contains(t, project.Run("apply"), "1 added, 0 changed, 0 destroyed")
	project.Write("main.tf", gate+second+strings.Replace(lookup, wiredBuffer, "terraform_data.host", 1))
	testenv.Contains(t, project.Run("apply"), "0 added, 0 changed, 1 destroyed")
}

func TestWiringAddsTerraformDataToAnExistingProjectInTwoSteps(t *testing.T) {
	t.Parallel()
	gate := gateAt(fmt.Sprintf("%q", testenv.Workspace(t).URL), "")
	direct := gate + lookupAfter(t, wiredGate)
	project := testenv.NewProject(t, direct)
	project.Run("apply")

	buffered := gate + hostBuffer + lookupAfter(t, wiredBuffer)
	project.Write("main.tf", buffered)
	testenv.Contains(t, project.Run("plan"), deferred, userIsLost)

	project.Write("main.tf", direct+hostBuffer)
	testenv.Contains(t, project.Run("apply"), "1 added, 0 changed, 0 destroyed")
	project.Write("main.tf", buffered)
	project.Run("plan", "-detailed-exitcode")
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
  databricks = { audience = readiness_workspace_gate.this.url }
}
resource "readiness_endpoint_gate" "inside" {
  provider   = readiness.workspace
  tcp        = [{ address = %q }]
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
