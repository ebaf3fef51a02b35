package provider_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/testenv"
)

// recipeChange is an edit of an applied recipe, as pairs of old and new text, and all that its plan may do.
type recipeChange struct {
	name         string
	edits, flags []string
	added, want  string
}

// wantOnlyChanges plans each change from the same state, and then puts the recipe back.
func wantOnlyChanges(t *testing.T, project *testenv.Project, changes []recipeChange) {
	t.Helper()
	recipe := project.Read("main.tf")
	defer project.Write("main.tf", recipe)
	for _, change := range changes {
		project.Write("main.tf", strings.NewReplacer(change.edits...).Replace(recipe)+change.added)
		var got []string
		for line := range strings.Lines(project.Run("plan", append(change.flags, "-json")...)) {
			var event struct {
				Type   string
				Change struct {
					Action   string
					Resource struct{ Addr string }
				}
			}
			testenv.NoError(t, json.Unmarshal([]byte(line), &event))
			if event.Type == "planned_change" {
				_, name, _ := strings.Cut(event.Change.Resource.Addr, ".")
				got = append(got, name+" "+event.Change.Action)
			}
		}
		if slices.Sort(got); strings.Join(got, ", ") != change.want {
			t.Errorf("%s plans %q, want %q", change.name, got, change.want)
		}
	}
}

func movedBlock(from, to string) string {
	return fmt.Sprintf("moved {\nfrom = %s\nto = %s\n}\n", from, to)
}

func TestWhatElseTheMountRecipeChanges(t *testing.T) {
	t.Parallel()
	ws, other := testenv.Workspace(t), testenv.Workspace(t)
	project := testenv.NewProject(t, withToken()+fmt.Sprintf(`
resource "readiness_workspace_gate" "gate" {
  host       = %q
  stable_for = "0s"
  triggers   = { workspace = "first" }
}
resource "readiness_mount_cluster" "cluster" {
  host         = readiness_workspace_gate.gate.provider_host
  cluster_name = "mounts" %s
  lifecycle { create_before_destroy = true }
}
resource "terraform_data" "mount" { triggers_replace = readiness_mount_cluster.cluster.cluster_id }
`, ws.URL, quick))
	project.Run("apply")

	const address = "readiness_mount_cluster.cluster"
	wantOnlyChanges(t, project, []recipeChange{
		{name: "an update", edits: []string{`"mounts"`, `"renamed"`}, want: "cluster update"},
		{name: "a new gate on the same host", edits: []string{`"first"`, `"second"`}, want: "gate replace"},
		{name: "a replacement", flags: []string{"-replace=" + address}, want: "cluster replace, mount replace"},
		{name: "a move", edits: []string{`"cluster"`, `"moved"`, ".cluster.", ".moved."},
			added: movedBlock(address, "readiness_mount_cluster.moved"), want: "moved move"},
		{name: "a new target", edits: []string{ws.URL, other.URL, `"first"`, `"second"`},
			want: "cluster replace, gate replace, mount replace"},
	})

	// The old cluster is still there when the new one is created.
	said := strings.Join(strings.Fields(project.Run("apply", "-replace="+address)), " ")
	testenv.Contains(t, said, "also has "+firstCluster, "there is nothing to do")
	testenv.Equal(t, len(ws.Clusters()), 1)
}
