package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestWhatElseTheTeardownRecipeChanges(t *testing.T) {
	t.Parallel()
	ws, other, ec2 := testenv.Workspace(t), testenv.Workspace(t), testenv.Started(t, sim.NewEC2())
	project := testenv.NewProject(t, withAWS(ec2.URL, "")+fmt.Sprintf(`
resource "readiness_drain_gate" "network" {
  aws {
    %[2]s
    network_interfaces = true
  }
  stable_for = "0s"
}
resource "terraform_data" "workspace" {
  input            = %[1]q
  triggers_replace = %[1]q
  depends_on       = [readiness_drain_gate.network]
}
resource "readiness_workspace_gate" "gate" {
  host       = terraform_data.workspace.output
  stable_for = "0s"
  triggers   = { workspace = terraform_data.workspace.id }
}
resource "readiness_drain_gate" "compute" {
  databricks { host = readiness_workspace_gate.gate.provider_host }
  aws { %[2]s }
  triggers   = { workspace = terraform_data.workspace.id }
  stable_for = "30ms" %[3]s
  timeouts { delete = "1s" }
}
resource "terraform_data" "pool" {
  lifecycle { replace_triggered_by = [readiness_drain_gate.compute.id] }
}
`, ws.URL, inSubnet, quick))
	project.Run("apply")

	const address = "readiness_drain_gate.compute"
	wantOnlyChanges(t, project, []recipeChange{
		{name: "an update", edits: []string{`"30ms"`, `"40ms"`}, want: "compute update"},
		{name: "another subnet", edits: []string{sim.Subnet, sim.OtherSubnet}, want: "compute update, network update"},
		{name: "a new gate on the same host", flags: []string{"-replace=readiness_workspace_gate.gate"}, want: "gate replace"},
		{name: "a replacement", flags: []string{"-replace=" + address}, want: "compute replace, pool replace"},
		{name: "a move", edits: []string{`"compute"`, `"moved"`, ".compute.", ".moved."},
			added: movedBlock(address, "readiness_drain_gate.moved"), want: "moved move"},
		{name: "a new target", edits: []string{ws.URL, other.URL},
			want: "compute replace, gate replace, pool replace, workspace replace"},
	})

	// The guide's two steps: the first drains while the workspace is still there.
	const firstStep = "-target=readiness_workspace_gate.gate"
	ec2.Launch(stuck)
	testenv.Contains(t, project.Fail("destroy", firstStep), "terraform_data.pool: Destruction complete", stuck.ID)
	ec2.SetState("terminated", stuck.ID)
	testenv.Contains(t, project.Run("destroy", firstStep), "2 destroyed")
	testenv.Contains(t, project.Run("apply", "-replace=terraform_data.workspace"), "4 added, 0 changed, 1 destroyed")
}

// The teardown guide warns of this. A provider is told of neither lifecycle argument.
func TestOnlyTriggersOutliveAFailedReplacement(t *testing.T) {
	t.Parallel()
	server := testenv.Started(t, sim.NewServer(nil))
	server.Script("/", sim.Always(sim.Text(200, "ok")))
	gate := func(name, wiring string) string {
		return fmt.Sprintf(`
resource "readiness_endpoint_gate" %q {
  http { url = %q }
  stable_for = "0s"
  timeouts { create = "1s" }
  %s
}`, name, server.URL, wiring)
	}
	project := testenv.NewProject(t, gate("by_triggers", `triggers = { service = terraform_data.service.id }`)+
		gate("by_lifecycle", `lifecycle { replace_triggered_by = [terraform_data.service.id] }`)+`
resource "terraform_data" "service" {}
resource "terraform_data" "user" {
  depends_on = [readiness_endpoint_gate.by_triggers, readiness_endpoint_gate.by_lifecycle]
  lifecycle { create_before_destroy = true }
}`)
	project.Run("apply")
	server.Script("/", sim.Always(sim.Text(503, "")))
	testenv.Equal(t, strings.Count(project.Fail("apply", "-replace=terraform_data.service"), "Error: "), 2)
	plan := project.Run("plan")
	testenv.Contains(t, plan, "by_triggers must be replaced")
	testenv.Lacks(t, plan, `"by_lifecycle"`)
}
