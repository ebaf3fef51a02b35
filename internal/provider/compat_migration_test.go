//go:build compat

package provider_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestCompatMoveRecipesKeepADataSourcesUsers(t *testing.T) {
	t.Parallel()
	mirrorTime(t)
	const (
		sleep    = "time_sleep.workspace"
		sleeping = "resource \"time_sleep\" \"workspace\" { create_duration = \"1ms\" }\n"
		moved    = "moved {\nfrom = " + sleep + "\nto = " + wiredGate + "\n}\n"
	)
	gate := gateAt(fmt.Sprintf("%q", testenv.Workspace(t).URL), "")
	start := func(t *testing.T) *testenv.Project {
		t.Helper()
		project := testenv.NewProject(t, sleeping+lookupAfter(t, sleep))
		project.Run("apply")
		return project
	}

	t.Run("the move alone first", func(t *testing.T) {
		t.Parallel()
		project := start(t)
		project.Write("main.tf", gate+moved+lookupAfter(t, wiredGate))
		testenv.Contains(t, project.Run("plan"), "data.terraform_remote_state.lookup "+deferred, userIsLost,
			"This update defers data sources")
		testenv.Contains(t, project.Run("apply", "-target="+sleep, "-target="+wiredGate), "0 added, 1 changed, 0 destroyed")
		project.Run("plan", "-detailed-exitcode")
	})
}

func TestCompatMoveFromTheRealTimeSleep(t *testing.T) {
	t.Parallel()
	mirrorTime(t)
	ws, arm := testenv.Workspace(t), newAzure(t)
	arm.On("GET "+thing, sim.Provisioning(200, "Succeeded"))
	sim.ServeAccount(ws)
	gates := map[string][2]string{
		"account": {"readiness_account_gate",
			fmt.Sprintf("host = %q\naccount_id = %q\ncross_account_role_arn = %q\ntoken_wo = %q", ws.URL, sim.AccountID,
				sim.RoleARN, sim.Token)},
		"workspace": {"readiness_workspace_gate",
			fmt.Sprintf("host = %q\nchecks = [\"identity\"]\ntoken_wo = %q", ws.URL, sim.Token)},
		"endpoint": {"readiness_endpoint_gate", fmt.Sprintf("tcp { address = %q }", ws.Address())},
		"put":      {"readiness_lro_wait", byID + `start { method = "PUT" }`},
		"post":     {"readiness_lro_wait", byID + `start { method = "POST" }`},
	}
	before, after := "", arm.signingIn(bySecret)
	for name, gate := range gates {
		const downstream = "resource \"terraform_data\" %q { triggers_replace = [%s.%[1]s.id, %[2]s.%[1]s.triggers.kept] }\n"
		before += fmt.Sprintf(`
resource "time_sleep" %q {
  create_duration  = "1ms"
  destroy_duration = "2ms"
  triggers         = { kept = "1" }
}
`, name) +
			fmt.Sprintf(downstream, name, "time_sleep")
		after += fmt.Sprintf(`
resource %q %q {
  %s
  stable_for = "0s"
  triggers   = { kept = "1", added = "2" }
}
moved {
  from = time_sleep.%[2]s
  to   = %[1]s.%[2]s
}
`,
			gate[0], name, gate[1]) + fmt.Sprintf(downstream, name, gate[0])
	}

	project := testenv.NewProject(t, before)
	project.Run("apply")
	project.Write("main.tf", after)
	plan := project.Run("plan")
	testenv.Contains(t, plan, "0 to add, 5 to change, 0 to destroy", "destroy_duration is dropped")
	testenv.Equal(t, ws.Count("")+arm.Count(""), 0)

	// A first wait that fails leaves the gate as it was moved.
	ws.Script("/scim/", sim.Times(1, sim.Text(501, "")))
	testenv.Contains(t, project.Fail("apply"), "Workspace not ready")
	testenv.Contains(t, project.Run("apply"), "0 added, 1 changed, 0 destroyed")
	testenv.Equal(t, arm.trace(), "GET one")
	project.Run("plan", "-detailed-exitcode")

	project.Write("main.tf", strings.ReplaceAll(after, `added = "2"`, `added = "3"`))
	testenv.Contains(t, project.Run("plan"), "10 to add, 0 to change, 10 to destroy")
}

func TestCompatActionsShowProgress(t *testing.T) {
	t.Parallel()
	if testenv.IsOpenTofu() {
		t.Skip("OpenTofu has no actions; that it still works is shown by every other test")
	}
	ws, arm := testenv.Workspace(t), newAzure(t)
	ws.Script("", sim.For(11*time.Second, sim.NoWorkers))
	arm.On("PUT "+thing, sim.Provisioning(201, "Creating"))
	arm.On("GET "+thing, sim.Provisioning(200, "Succeeded"), sim.Provisioning(200, "Failed"))
	project := testenv.NewProject(t, arm.signingIn(bySecret)+fmt.Sprintf(`
variable "token" { ephemeral = true }
action "readiness_workspace_gate" "this" {
  config {
    host       = %q
    checks     = ["identity"]
    token_wo   = var.token
    stable_for = "0s"
    timeouts { invoke = "1m" }
  }
}
action "readiness_lro_wait" "this" {
  config {
    %s
    start { method = "PUT" }
  }
}
resource "terraform_data" "workspace" {
  lifecycle {
    action_trigger {
      events  = [after_create]
      actions = [action.readiness_workspace_gate.this]
    }
  }
}
resource "terraform_data" "dependent" { depends_on = [terraform_data.workspace] }
resource "terraform_data" "guarded" {
  lifecycle {
    action_trigger {
      events  = [before_create]
      actions = [action.readiness_lro_wait.this]
    }
  }
}`, ws.URL, byID))
	project.Env = []string{"TF_VAR_token=" + sim.Token}

	output := project.Run("apply")
	for _, order := range [][]string{
		{"workspace: Creation complete", "identity: HTTP 400 BAD_REQUEST",
			"waiting for identity (HTTP 400 BAD_REQUEST);", "s left", "identity: ready"},
		{"dependent: Creation complete", "identity: ready"}, // after_create holds nothing back
		{`provisioningState is "Creating"`, `provisioningState is "Succeeded"`, "guarded: Creating"},
	} {
		testenv.InOrder(t, output, order...)
	}
	testenv.Lacks(t, output, sim.Token)
	testenv.Contains(t, project.Fail("apply", "-invoke=action.readiness_lro_wait.this"), "Azure operation not done",
		`is "Failed"`)
}

func TestCompatMoveToAWaitOnDestroy(t *testing.T) {
	t.Parallel()
	mirrorTime(t)
	const onlyDestroy, both = `destroy_duration = "1ms"`, "create_duration = \"1ms\"\ndestroy_duration = \"1ms\""
	const subnet = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/v/subnets/one"
	const watch, drain = "resource_id = \"" + subnet + "\"\napi_version = \"1\"\n",
		`azure { subnet_ids = ["` + subnet + `"] }`
	start := func(t *testing.T, sleep, gateType, arguments, state string) (*testenv.Project, azureCloud) {
		t.Helper()
		t.Parallel()
		arm := newAzure(t)
		arm.On("GET "+subnet, sim.Provisioning(200, state))
		project := testenv.NewProject(t, "resource \"time_sleep\" \"this\" {\n"+sleep+"\n}\n")
		project.Run("apply")
		project.Write("main.tf", arm.signingIn(bySecret)+fmt.Sprintf(`
resource %q "this" {
  %s
  stable_for = "0s"
  triggers   = { id = 1 }
}
moved {
  from = time_sleep.this
  to   = %[1]s.this
}
`,
			gateType, arguments))
		return project, arm
	}

	for gateType, arguments := range map[string]string{
		"readiness_lro_wait":   watch + `when = "destroy"`,
		"readiness_drain_gate": drain,
	} {
		t.Run(gateType, func(t *testing.T) {
			project, arm := start(t, onlyDestroy+"\ncreate_duration = \"0s\"", gateType, arguments, "Succeeded")
			applied := project.Run("apply")
			testenv.Contains(t, applied, "0 added, 1 changed, 0 destroyed")
			testenv.Lacks(t, applied, "is dropped")
			before := arm.Count("")
			testenv.Equal(t, before > 0, arguments == drain)
			project.Run("destroy")
			testenv.Equal(t, arm.Count(""), before+1)
		})
	}
	t.Run("a destroy before the first apply", func(t *testing.T) {
		project, arm := start(t, `destroy_duration = "1s"`, "readiness_lro_wait", watch+"when = \"destroy\"\non_failure = \"warn\"", "Failed")
		began := time.Now()
		testenv.Contains(t, project.Run("destroy"), "The moved gate checked nothing", "1 destroyed")
		testenv.AtLeast(t, time.Since(began), time.Second)
		testenv.Equal(t, arm.Count(""), 0)
	})
	t.Run("create_duration", func(t *testing.T) {
		project, _ := start(t, both, "readiness_lro_wait", watch+`when = "destroy"`, "Succeeded")
		plan := project.Run("plan")
		testenv.Contains(t, plan, "create_duration is dropped")
		testenv.Lacks(t, plan, "destroy_duration is dropped")
		project.Env = []string{"READINESS_SKIP_DRAIN=true"}
		testenv.Contains(t, project.Run("destroy"), "The wait on destroy was skipped")
	})
	t.Run("a failed wait on create holds no destroy", func(t *testing.T) {
		project, _ := start(t, both, "readiness_lro_wait", watch, "Failed")
		testenv.Contains(t, project.Fail("apply"), "destroy_duration is dropped", "Azure operation not done")
		testenv.Contains(t, project.Run("destroy"), "1 destroyed")
	})
}

func TestCompatAMoveReplacesTheGateWhereTheSleepWouldHaveBeen(t *testing.T) {
	t.Parallel()
	mirrorTime(t)
	ws := testenv.Workspace(t)
	const follower = "resource \"terraform_data\" %q {\nlifecycle { replace_triggered_by = [%s.%[1]s.id] }\n}\n"
	before, after := "", `resource "terraform_data" "later" { input = "1" }`+"\n"
	for name, triggers := range map[string]string{
		"changed": `{ a = "2", b = "1" }`, "unknown": `{ a = terraform_data.later.output }`,
		"added": `{ a = "1", b = "1", c = terraform_data.later.id }`, "renamed": `{ c = "1" }`,
	} {
		before += fmt.Sprintf("resource \"time_sleep\" %q {\ncreate_duration = \"1ms\"\ntriggers = { a = \"1\", b = \"1\" }\n}\n", name) +
			fmt.Sprintf(follower, name, "time_sleep")
		after += fmt.Sprintf(`
resource "readiness_endpoint_gate" %q {
  tcp { address = %q }
  stable_for = "0s"
  triggers   = %s
}
moved {
  from = time_sleep.%[1]s
  to   = readiness_endpoint_gate.%[1]s
}
`, name, ws.Address(), triggers) + fmt.Sprintf(follower, name, "readiness_endpoint_gate")
	}
	project := testenv.NewProject(t, before)
	project.Run("apply")
	project.Write("main.tf", after)
	testenv.Contains(t, project.Run("apply"), "5 added, 2 changed, 4 destroyed",
		"terraform_data.changed will be replaced", "terraform_data.unknown will be replaced")
}
