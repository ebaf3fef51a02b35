package provider_test

import (
	"fmt"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestEachFormOfTheWorkspaceGateWaitsForAGrant(t *testing.T) {
	t.Parallel()
	ws := testenv.Workspace(t)
	forms := map[string]string{
		"resource": `resource "readiness_workspace_gate" "this" { %s }`,
		"ephemeral": `ephemeral "readiness_workspace_gate" "this" { %s }
resource "terraform_data" "user" { depends_on = [ephemeral.readiness_workspace_gate.this] }`,
	}
	if testenv.HasActions(t) {
		forms["action"] = `action "readiness_workspace_gate" "this" {
  config { %s }
}
resource "terraform_data" "trigger" {
  lifecycle {
    action_trigger {
      events  = [after_create]
      actions = [action.readiness_workspace_gate.this]
    }
  }
}`
	}
	gates := withToken()
	for name, form := range forms {
		ws.SetOwner("catalog "+name, "carol@example.test")
		ws.Grant("catalog "+name, sim.UserName, "BROWSE")
		ws.Script("/catalog/"+name, sim.Times(1, sim.Text(200, "{}")))
		gates += fmt.Sprintf(form+"\n", fmt.Sprintf(`
  host       = %q
  checks     = []
  stable_for = "0s"
  grant {
    catalog    = %q
    privileges = ["browse"]
  }
`, ws.URL, name))
	}
	testenv.NewProject(t, gates).Run("apply")
	for name := range forms {
		if ws.Count("/catalogs/"+name) != 1 || ws.Count("/catalog/"+name) < 3 {
			t.Errorf("the %s did not miss once and then read both pages", name)
		}
	}
}
