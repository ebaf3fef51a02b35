//go:build compat

package release_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestATerragruntHookHoldsTheApply(t *testing.T) {
	t.Parallel()
	binary := filepath.Join(t.TempDir(), "readiness")
	run(t, testenv.Repository(), nil, "go", "build", "-ldflags=-s -w", "-o", binary, "./cmd/readiness")
	apply := func(timeout string, outage sim.Step) (output, state string, err error) {
		ws := testenv.Started(t, sim.NewWorkspace(nil))
		ws.Script("/jobs/list", outage)
		project := testenv.BareProject(t, `resource "terraform_data" "after" {}`)
		project.Write("versions.tf", "")
		project.Write("terragrunt.hcl", fmt.Sprintf(`terraform {
  before_hook "workspace" {
    commands = ["apply"]
    execute  = [%q, "wait", "workspace", "--host", %q, "--checks", "jobs", "--stable-for", "0s", "--timeout", %q]
  }
}`, binary, ws.URL, timeout))
		_, throughProxy := deadEnd(t)
		output, err = command(t, project.Dir,
			[]string{throughProxy, "DATABRICKS_TOKEN=" + sim.Token, "TG_TF_PATH=" + testenv.CLI},
			testenv.Tool(t, "terragrunt"), "apply", "-auto-approve", "-no-color")
		return output, project.Read("terraform.tfstate"), err
	}

	output, _, err := apply("1m", sim.Times(2, sim.Unavailable))
	testenv.Contains(t, output, "TEMPORARILY_UNAVAILABLE", "Ready after", "1 added")
	testenv.NoError(t, err)

	output, state, err := apply("2s", sim.Always(sim.Unavailable))
	if err == nil {
		t.Errorf("the apply passed though the workspace never answered:\n%s", output)
	}
	testenv.Contains(t, output, "Workspace not ready", "raise --timeout")
	testenv.Lacks(t, output+state, "terraform_data")
}
