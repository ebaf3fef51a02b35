package operation_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/azure/azuretest"
	"terraform-provider-readiness/internal/service/azure/operation"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

// The replies follow each service's own model, not the table, so that a wrong path or word in the table fails.
func TestPresets(t *testing.T) {
	files, err := os.ReadDir("testdata/presets")
	testenv.NoError(t, err)
	testenv.Equal(t, len(files), len(operation.Presets))

	// Parts of the failed replies that the error must quote.
	reasons := map[string]string{"automation_job": "The runbook threw an error",
		"automation_sync_job": "The branch was not found",
		"backup_instance":     "Appropriate permissions"}

	for name, preset := range operation.Presets {
		t.Run(name, func(t *testing.T) {
			content, err := os.ReadFile(filepath.Join("testdata", "presets", name+".json"))
			testenv.NoError(t, err)
			var bodies map[string]json.RawMessage
			testenv.NoError(t, json.Unmarshal(content, &bodies))

			outcomes := map[string]wait.Outcome{"pending": wait.TimedOut, "ready": wait.Opened}
			if preset.Failed != "" || bodies["failed"] != nil {
				outcomes["failed"] = wait.CheckFailed
			}
			for stage, want := range outcomes {
				t.Run(stage, func(t *testing.T) {
					if bodies[stage] == nil {
						t.Fatalf("%s.json has no %s reply", name, stage)
					}
					arm := azuretest.NewCloud(t)
					route := "GET " + thing
					if name == "no_locks" {
						route += "/providers/Microsoft.Authorization/locks"
					}
					arm.On(route, sim.Text(200, string(bodies["pending"])), sim.Text(200, string(bodies[stage])))
					synctest.Test(t, func(t *testing.T) {
						// Longer than the default grace, so that a doubtful reply does not pass for a pending one.
						report := follow(t, arm.Connect(t), operation.Wait{Preset: preset}, observe.DefaultGrace+time.Minute)
						testenv.Equal(t, report.Outcome, want)
						testenv.Lacks(t, report.Detail(), "no value at")
						if preset.ListsLocks && want == wait.Opened {
							testenv.Equal(t, report.Window, operation.ReplicaWindow)
						} else if want != wait.TimedOut {
							testenv.Equal(t, report.Attempts, 2)
						}
						if reason, quoted := reasons[name]; quoted && want == wait.CheckFailed {
							testenv.Contains(t, report.Detail(), reason)
						}
						// Compute leaves the instance view out unless it is asked for.
						expand := map[string]string{"vm_run_command": "instanceView"}[name]
						testenv.Equal(t, arm.Requests("")[0].URL.Query().Get("$expand"), expand)
					})
				})
			}
		})
	}
}
