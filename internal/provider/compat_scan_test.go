//go:build compat

package provider_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/scan"
	"terraform-provider-readiness/internal/scan/write"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

const sleepingProject = `terraform {
  required_providers {
    time = { source = "hashicorp/time" }
  }
}

variable "token" { sensitive = true }

provider "databricks" { token = var.token }

resource "databricks_mws_workspaces" "this" {}

resource "time_sleep" "this" {
  create_duration = "1s"
  depends_on      = [databricks_mws_workspaces.this]
}

data "databricks_current_user" "lookup" {
  depends_on = [time_sleep.this]
}

resource "databricks_directory" "home" { path = data.databricks_current_user.lookup.home }
`

// builtInStandIns gives the Databricks blocks types that need no provider. The directory is replaced if the lookup
// is ever deferred.
func builtInStandIns(t *testing.T, host string) *strings.Replacer {
	t.Helper()
	state := testenv.File(t, "other.tfstate", `{"version": 4, "outputs": {"home": {"value": "/a", "type": "string"}}}`)
	return strings.NewReplacer(
		`provider "databricks" { token = var.token }`, "",
		`"databricks_mws_workspaces" "this" {}`,
		fmt.Sprintf(`"terraform_data" "this" { input = { workspace_url = %q, workspace_id = "1" } }`, host),
		"databricks_mws_workspaces.this.", "terraform_data.this.output.",
		"databricks_mws_workspaces.this", "terraform_data.this",
		`"databricks_current_user" "lookup" {`,
		fmt.Sprintf("\"terraform_remote_state\" \"lookup\" {\nbackend = \"local\"\nconfig = { path = %q }", state),
		`"databricks_directory" "home" { path = data.databricks_current_user.lookup.`,
		`"terraform_data" "home" { triggers_replace = data.terraform_remote_state.lookup.outputs.`,
	)
}

func TestCompatFromSleepToTrialToGateDefersNothing(t *testing.T) {
	t.Parallel()
	mirrorTime(t)
	// The scan works on the source, and Terraform runs a copy with stand-ins.
	source := filepath.Dir(testenv.File(t, "main.tf", sleepingProject))
	standIns := builtInStandIns(t, testenv.Workspace(t).URL)
	project := testenv.BareProject(t, standIns.Replace(sleepingProject))
	testenv.NoError(t, os.Remove(filepath.Join(project.Dir, "versions.tf")))
	project.Env = append(project.Env, "TF_VAR_token="+sim.Token, "SSL_CERT_FILE="+testenv.RootFile,
		"READINESS_TRACE_FILE="+filepath.Join(project.Dir, "trace"))
	project.Run("init")
	project.Run("apply")

	step := func(options scan.Options, want string) {
		t.Helper()
		result, err := scan.Run([]string{source}, options)
		testenv.NoError(t, err)
		testenv.Equal(t, result.Waits[0].Obstacle, "")
		testenv.NoError(t, write.Apply(result.Plan.Edits))
		for _, edit := range result.Plan.Edits {
			if name := filepath.Base(edit.Path); edit.After == nil {
				testenv.NoError(t, os.Remove(filepath.Join(project.Dir, name)))
			} else {
				project.Write(name, standIns.Replace(string(edit.After)))
			}
		}
		project.Run("init")
		applied := project.Run("apply")
		testenv.Contains(t, applied, want)
		testenv.Lacks(t, applied, "will be read during apply")
	}
	step(scan.Options{Trial: true}, "1 to add, 0 to change, 0 to destroy")
	// A trial passes whatever it sees, so only its trace shows that the generated host and sign-in work.
	testenv.Contains(t, project.Read("trace"), `"name":"time_sleep.this"`, `"passing_since_seconds":0`)
	step(scan.Options{}, "0 to add, 0 to change, 1 to destroy")
	testenv.Contains(t, project.Read("main.tf"), "depends_on = [readiness_workspace_gate.this]")
	project.Run("plan", "-detailed-exitcode")
}
