package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// unknownUntilApply feeds the cluster from a value that each new revision makes unknown.
func unknownUntilApply(arguments, value string, revision int) string {
	return withToken() + fmt.Sprintf(`
resource "terraform_data" "source" {
  input            = %q
  triggers_replace = %d
}
resource "readiness_mount_cluster" "this" {
  %s%s
}
resource "terraform_data" "mount" { triggers_replace = readiness_mount_cluster.this.cluster_id }
`, value, revision, arguments, quick)
}

func unwrapped(output string) string { return strings.Join(strings.Fields(output), " ") }

func TestAnUnknownValueKeepsTheMountCluster(t *testing.T) {
	t.Parallel()
	for _, argument := range []string{"host", "existing_cluster_id"} {
		t.Run(argument, func(t *testing.T) {
			t.Parallel()
			ws, other := testenv.Workspace(t), testenv.Workspace(t)
			arguments, first, second := argument+" = terraform_data.source.output", ws.URL, other.URL
			if argument != "host" {
				arguments += fmt.Sprintf("\nhost = %q", ws.URL)
				first, second = ws.AddCluster(sim.Cluster{State: "RUNNING"}), ws.AddCluster(sim.Cluster{State: "RUNNING"})
			}
			project := testenv.NewProject(t, unknownUntilApply(arguments, first, 1))
			project.Run("apply")
			writes := ws.Count("POST /")

			project.Write("main.tf", unknownUntilApply(arguments, first, 2))
			said := unwrapped(project.Run("apply"))
			testenv.Contains(t, said, "is kept, though "+argument+" is not known yet")
			testenv.Lacks(t, said, theMount+" must be replaced")

			project.Write("main.tf", unknownUntilApply(arguments, second, 3))
			said = unwrapped(project.Fail("apply"))
			testenv.Contains(t, said, argument+" turned out different", "Plan and apply again")
			testenv.Lacks(t, said, "bug in the provider")
			testenv.Equal(t, ws.Count("POST /"), writes)
			testenv.Equal(t, other.Count(""), 0)

			testenv.Contains(t, project.Run("apply"), theCluster+" must be replaced", theMount+" must be replaced")
		})
	}
}

func TestAMountClusterWhoseWorkspaceIsReallyReplaced(t *testing.T) {
	t.Parallel()
	const arguments = "host = terraform_data.source.output"
	ws, second, third := testenv.Workspace(t), testenv.Workspace(t), testenv.Workspace(t)
	project := testenv.NewProject(t, unknownUntilApply(arguments, ws.URL, 1))
	project.Run("apply")

	project.Write("main.tf", unknownUntilApply(arguments, second.URL, 2))
	project.Run("apply", "-refresh=false", "-replace="+theCluster)
	testenv.Equal(t, fmt.Sprint(len(ws.Clusters()), len(second.Clusters())), "0 1")

	// With no -replace, the old workspace goes first, and the error's advice gets past that.
	project.Write("main.tf", unknownUntilApply(arguments, third.URL, 3))
	testenv.Contains(t, project.Fail("apply"), "READINESS_FORGET_CLUSTERS="+firstCluster)
	second.Script("", sim.Always(sim.Reset))
	project.Env = []string{"READINESS_FORGET_CLUSTERS=" + firstCluster}
	project.Run("apply")
	testenv.Equal(t, len(third.Clusters()), 1)
}
