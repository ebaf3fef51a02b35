package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestProgressFileAndSummary(t *testing.T) {
	t.Parallel()
	ws := testenv.Workspace(t)
	ws.Script("/jobs/", sim.Times(2, sim.Echo(503)))
	gates := workspaceGate(ws.URL, `checks = ["identity", "jobs"]`) +
		`output "summary" { value = readiness_workspace_gate.this.summary }`
	project := testenv.NewProject(t, withToken()+gates)
	project.Write("progress.log", "from an earlier run\n")
	project.Env = []string{"READINESS_PROGRESS_FILE=progress.log"}

	testenv.Contains(t, project.Run("apply"), "Checked identity, jobs on "+ws.URL+". Waited", "for jobs (HTTP 503 ECHO).")
	lines := strings.Split(strings.TrimSpace(project.Read("progress.log")), "\n")
	testenv.Equal(t, lines[0], "from an earlier run")
	for _, line := range lines[1:] {
		testenv.Contains(t, line, "Z readiness_workspace_gate "+ws.URL+" [")
	}
	testenv.Contains(t, fmt.Sprint(lines), "jobs: HTTP 503 ECHO", "jobs: ready", "] open")
	testenv.Lacks(t, fmt.Sprint(lines), sim.Token)

	// The block wins over the variable, and a file that cannot be written only warns.
	project.Write("main.tf", providerBlock(fmt.Sprintf("databricks { token = %q }\nprogress_file = \"no/such/folder\"",
		sim.Token))+gates)
	testenv.Contains(t, project.Run("apply", "-replace="+theGate), "The progress file cannot be written",
		"Checked identity, jobs on "+ws.URL+".")
	testenv.Equal(t, strings.Count(project.Read("progress.log"), "\n"), len(lines))
}
