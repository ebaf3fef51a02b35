package provider_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// This follows the guide "Trying a gate safely".
func TestATrialOfARightASlowAndAWrongGate(t *testing.T) {
	t.Parallel()
	const trial = "min_wait = \"2s\"\non_failure = \"warn\""
	right, slow, wrong := testenv.Workspace(t), testenv.Workspace(t), testenv.Workspace(t)
	slow.Script("", sim.For(3*time.Second, sim.Unavailable))
	wrong.Script("", sim.Always(sim.APIError(400, "BAD_REQUEST", "A reply that we judge wrongly.")))
	config := providerBlock(fmt.Sprintf("databricks { token = %q }\ntrace_file = \"trace.jsonl\"", sim.Token)) + fmt.Sprintf(`
resource "readiness_workspace_gate" "this" {
  for_each   = { right = %q, slow = %q, wrong = %q }
  host       = each.value
  stable_for = "0s"
  grace      = "0s"
  %s
}
output "gates" {
  value = join(" ", [for name, gate in readiness_workspace_gate.this :
    "${name}:${gate.ready},${gate.waited_seconds >= 2},${gate.ready_after_seconds == null ? "never" : gate.ready_after_seconds < 2}"])
}
output "host" { value = readiness_workspace_gate.this["wrong"].provider_host }`, right.URL, slow.URL, wrong.URL, trial)
	requests := func() int { return right.Count("") + slow.Count("") + wrong.Count("") }

	project := testenv.NewProject(t, config)
	testenv.Contains(t, project.Run("apply"), "Warning: Workspace not ready", "A reply that we judge wrongly.",
		"right:true,true,true slow:true,true,false wrong:false,true,never", fmt.Sprintf("host = %q", wrong.URL))
	testenv.Equal(t, strings.Count(project.Read("trace.jsonl"), `"end":`), 3)
	project.Run("plan", "-detailed-exitcode")

	before := requests()
	project.Write("main.tf", strings.Replace(config, trial, "", 1))
	testenv.Contains(t, project.Run("apply"), "No changes", "wrong:false")
	testenv.Equal(t, requests(), before)

	const again = `-replace=readiness_workspace_gate.this["wrong"]`
	project.Env = regexp.MustCompile(`READINESS_SKIP=\S+`).FindAllString(project.Fail("apply", again), 1)
	before = requests()
	testenv.Contains(t, project.Run("apply"), "Warning: Skipped readiness_workspace_gate", "wrong:false,false,never")
	testenv.Equal(t, requests(), before)
}

func TestAnEphemeralGateWhoseTargetIsDownCanBePassed(t *testing.T) {
	t.Parallel()
	server := testenv.Started(t, sim.NewServer(nil))
	project := testenv.NewProject(t, fmt.Sprintf(`
ephemeral "readiness_endpoint_gate" "this" {
  http { url = %q }
  rules {
    status = [404]
    verdict = "failed"
  }
}
resource "terraform_data" "user" { depends_on = [ephemeral.readiness_endpoint_gate.this] }`, server.URL))
	project.Env = []string{"READINESS_ON_FAILURE=warn"}
	testenv.Contains(t, project.Run("apply"), "1 added")
	project.Env = nil
	project.Env = regexp.MustCompile(`READINESS_SKIP=\S+`).FindAllString(project.Fail("destroy"), 1)
	before := server.Count("")
	testenv.Contains(t, project.Run("destroy"), "1 destroyed")
	testenv.Equal(t, server.Count(""), before)
}

func TestATrialOnlyWarnsOfAValueThatTurnsOutEmpty(t *testing.T) {
	t.Parallel()
	right := testenv.Workspace(t)
	config := providerBlock(fmt.Sprintf("databricks { token = %q }", sim.Token)) + fmt.Sprintf(`
resource "terraform_data" "late" { input = { empty = "", none = tostring(null), list = slice(["a"], 0, 0) } }
locals { late = terraform_data.late.output }
resource "readiness_workspace_gate" "right" {
  host       = %q
  stable_for = "0s"
  trial_for  = "1000ms"
}
resource "readiness_workspace_gate" "wrong" {
  for_each  = { empty = "", none = null, late_empty = local.late.empty, late_none = local.late.none }
  host      = each.value
  trial_for = "1s"
}
resource "readiness_endpoint_gate" "wrong" {
  dynamic "tcp" {
    for_each = local.late.list
    content { address = tcp.value }
  }
  trial_for = "1s"
}
resource "readiness_access_gate" "wrong" {
  key_vault { url = local.late.none }
  trial_for = "1s"
}
resource "readiness_account_gate" "wrong" {
  host      = local.late.none
  trial_for = "1s"
}
resource "readiness_command_gate" "wrong" {
  command   = [local.late.none]
  trial_for = "1s"
}
resource "readiness_lro_wait" "wrong" {
  resource_id = local.late.empty
  when        = "destroy"
  trial_for   = "1s"
}
resource "readiness_drain_gate" "wrong" {
  aws { subnet_ids = local.late.list }
  trial_for = "1s"
}
output "gates" {
  value = join(" ", [for gate in concat([readiness_workspace_gate.right], values(readiness_workspace_gate.wrong)) :
    "${gate.ready},${gate.waited_seconds >= 1}"])
}`, right.URL)
	project := testenv.NewProject(t, config)
	testenv.Contains(t, project.Run("apply"), "Warning: Invalid host", "this trial checks nothing",
		"true,true false,true false,true false,true false,true")
	project.Write("main.tf", strings.Replace(config, `trial_for  = "1000ms"`, "", 1))
	project.Run("plan", "-detailed-exitcode")
	project.Write("main.tf", strings.Replace(config, `trial_for = "1s"`, "", 1))
	testenv.Contains(t, project.Fail("plan"), "Error: Invalid host", "it is required")
	project.Write("main.tf", config)
	testenv.Contains(t, project.Run("destroy"), "12 destroyed")
}
