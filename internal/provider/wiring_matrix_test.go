package provider_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// howToWait has two values for each argument that changes neither a gate's target nor what it expects.
var howToWait = map[string][2]string{
	"name":        {`name = "first"`, `name = "second"`},
	"stable_for":  {`stable_for = "0s"`, `stable_for = "1ms"`},
	"grace":       {`grace = "1m"`, `grace = "2m"`},
	"min_wait":    {`min_wait = "1ms"`, `min_wait = "2ms"`},
	"on_failure":  {`on_failure = "warn"`, `on_failure = "fail"`},
	"polling":     {`polling { max_interval = "20ms" }`, `polling { min_interval = "30ms" }`},
	"timeouts":    {`timeouts { create = "5m" }`, `timeouts { update = "6m" }`},
	"api_version": {`api_version = "1"`, `api_version = "2"`},
}

// matrixRow is a resource and its target.
type matrixRow struct {
	resource, body string
	// lacks are the arguments of howToWait that it does not take, and updatedBy those that its destroy needs in state.
	lacks, updatedBy []string
}

func matrixRows(t *testing.T) (provider string, rows map[string]matrixRow) {
	t.Helper()
	ws, arm, ec2 := testenv.Workspace(t), newAzure(t), testenv.Started(t, sim.NewEC2())
	vault := testenv.Started(t, sim.NewDataPlane(arm.entra))
	sim.ServeAccount(ws)
	arm.On("GET "+thing, sim.Provisioning(200, "Succeeded"))
	host, noVersion := fmt.Sprintf("host = %q\n", ws.URL), []string{"api_version"}
	everything := slices.Collect(maps.Keys(howToWait))
	provider = withAWS(ec2.URL, azureSettings(arm.entra, bySecret+fmt.Sprintf("resource_manager_endpoint = %q", arm.URL)))
	return provider, map[string]matrixRow{
		"workspace": {"workspace_gate", host + `checks = ["identity"]`, noVersion, nil},
		"account": {"account_gate", host + fmt.Sprintf("account_id = %q\nworkspace_id = %q", sim.AccountID, sim.WorkspaceID),
			noVersion, nil},
		"access":   {"access_gate", fmt.Sprintf("key_vault { url = %q }", vault.URL), noVersion, nil},
		"endpoint": {"endpoint_gate", fmt.Sprintf("tcp { address = %q }", ws.Address()), noVersion, nil},
		"command":  {"command_gate", `command = ["true"]`, noVersion, nil},
		// With a version in the url, api_version can be added and removed.
		"operation": {"lro_wait", fmt.Sprintf("url = %q\nexport = { state = \"properties.provisioningState\" }",
			arm.URL+thing+"?api-version=1"), nil, nil},
		"cluster": {"mount_cluster", host + `cluster_name = "CELL"`,
			[]string{"api_version", "min_wait", "on_failure"}, []string{"grace", "polling"}},
		"drain":   {"drain_gate", "aws { " + inSubnet + " }", noVersion, everything},
		"destroy": {"command_gate", "command = [\"true\"]\nwhen = \"destroy\"", []string{"api_version", "timeouts"}, everything},
	}
}

// matrixEdits says which of an argument's values a gate has before and after each edit. -1 is none.
var matrixEdits = map[string][2]int{"added": {-1, 0}, "changed": {0, 1}, "removed": {0, -1}}

// matrixConfig has a gate for each row and edit, in which the given arguments are edited. Behind each gate are a module
// with a data source, and a user of the gate's results. It also returns what a plan of those edits must hold.
func matrixConfig(rows map[string]matrixRow, edited ...string) (config string, want map[string]string) {
	config, want = `locals { results = ["id", "summary", "ready_at", "output", "workspace_id", "cluster_id"] }`, map[string]string{}
	for name, row := range rows {
		for edit, values := range matrixEdits {
			cell := name + "_" + edit
			address, body := "readiness_"+row.resource+"."+cell, strings.ReplaceAll(row.body, "CELL", cell)
			for argument, texts := range howToWait {
				if slices.Contains(row.lacks, argument) {
					continue
				}
				value := values[0]
				if slices.Contains(edited, argument) {
					value = values[1]
					if slices.Contains(row.updatedBy, argument) {
						want[address] = "update"
						want["module."+cell+".data.terraform_remote_state.lookup"] = "read"
						want["module."+cell+".terraform_data.user"] = "replace"
					}
				}
				if value >= 0 {
					body += "\n" + texts[value]
				}
			}
			config += fmt.Sprintf(`
resource "readiness_%s" %q {
%s
}
module %[2]q {
  source     = "./behind"
  depends_on = [%[4]s]
}
resource "terraform_data" %[2]q { triggers_replace = [for name, value in %[4]s : value if contains(local.results, name)] }
`, row.resource, cell, body, address)
		}
	}
	return config, want
}

func TestAnEditOfHowToWaitPlansNothing(t *testing.T) {
	t.Parallel()
	proveWiringMatrix(t, testenv.CLI)
}

// All the cells are in one project, so that an argument costs one plan.
func proveWiringMatrix(t *testing.T, cli string) {
	provider, rows := matrixRows(t)
	config, _ := matrixConfig(rows)
	project := testenv.BareProject(t, provider+config)
	project.CLI = cli
	testenv.NoError(t, os.Mkdir(filepath.Join(project.Dir, "behind"), 0o750))
	project.Write("behind/main.tf", lookupAfter(t, ""))
	project.Run("init")
	testenv.Lacks(t, project.Run("apply", "-parallelism=50"), "Warning") // The default windows pass side by side.

	for argument := range howToWait {
		config, want := matrixConfig(rows, argument)
		project.Write("main.tf", provider+config)
		if got := plannedChanges(t, project); !maps.Equal(got, want) {
			t.Errorf("edits of %s planned\n%v\nwant\n%v", argument, got, want)
		}
	}

	// Once the resources that destroy needs are up to date, every edit at once leaves the plan empty.
	config, _ = matrixConfig(rows, slices.Collect(maps.Keys(howToWait))...)
	project.Write("main.tf", provider+config)
	testenv.Contains(t, project.Run("apply", "-parallelism=50"), "This update defers data sources", "9 added, 9 changed, 9 destroyed")
	testenv.Lacks(t, project.Run("plan", "-detailed-exitcode"), "Warning")
}

func TestTheMatrixHasEveryResource(t *testing.T) {
	t.Parallel()
	_, rows := matrixRows(t)
	config, _ := matrixConfig(rows)
	for _, name := range resourceTypes(t) {
		testenv.Contains(t, config, `resource "`+name+`"`)
	}
}

// plannedChanges gives the action for each address that a plan would touch.
func plannedChanges(t *testing.T, project *testenv.Project, args ...string) map[string]string {
	t.Helper()
	actions := map[string]string{}
	for line := range strings.Lines(project.Run("plan", append(args, "-json")...)) {
		var event struct {
			Type   string
			Change struct {
				Action   string
				Resource struct{ Addr string }
			}
		}
		testenv.NoError(t, json.Unmarshal([]byte(line), &event))
		if event.Type == "planned_change" {
			actions[event.Change.Resource.Addr] = event.Change.Action
		}
	}
	return actions
}

func TestWorkspaceIDAtPlan(t *testing.T) {
	t.Parallel()
	ws := testenv.Workspace(t)
	config := withToken()
	for name, host := range map[string]string{"in_host": ws.URL + "/?o=" + sim.WorkspaceID, "in_reply": ws.URL} {
		config += fmt.Sprintf(`
resource "readiness_workspace_gate" %q {
  host       = %q
  checks     = ["identity"]
  stable_for = "0s"
  triggers   = { run = "first" }
}
resource "terraform_data" %[1]q { triggers_replace = readiness_workspace_gate.%[1]s.workspace_id }
`, name, host)
	}
	project := testenv.NewProject(t, config)
	project.Run("apply")
	usersAfter := func(before, after string) [2]string {
		project.Write("main.tf", strings.ReplaceAll(config, before, after))
		actions := plannedChanges(t, project)
		testenv.NotEqual(t, actions["readiness_workspace_gate.in_reply"], "")
		return [2]string{actions["terraform_data.in_host"], actions["terraform_data.in_reply"]}
	}
	testenv.Equal(t, usersAfter(`"identity"`, `"jobs"`), [2]string{})
	// New triggers may mean a new workspace behind the same name, so the old reply says nothing.
	testenv.Equal(t, usersAfter(`"first"`, `"second"`), [2]string{"", "replace"})
}
