package provider_test

import (
	"fmt"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestEphemeralGatesWaitOnEveryRunAndSaveNothing(t *testing.T) {
	t.Parallel()
	ws := testenv.Workspace(t)
	gates := fmt.Sprintf(`
ephemeral "readiness_workspace_gate" "this" {
  host       = "%s/?o=7"
  checks     = ["identity"]
  token_wo   = %q
  stable_for = "0s"
  timeouts { open = "1m" }
}
ephemeral "readiness_endpoint_gate" "this" {
  http {
    url        = "${ephemeral.readiness_workspace_gate.this.url}/api/2.2/jobs/list"
    headers_wo = { Authorization = "Bearer %[2]s" }
  }
  stable_for = "0s"
}
resource "terraform_data" "user" { depends_on = [ephemeral.readiness_endpoint_gate.this] }
`, ws.URL, sim.Token)
	project := testenv.NewProject(t, providerBlock("")+gates)
	ws.Script("/Me", sim.Times(1, sim.Unavailable))
	project.Run("plan")
	testenv.Equal(t, fmt.Sprint(ws.Count("/Me"), ws.Count("/jobs/")), "2 1")
	project.Run("apply")
	testenv.Lacks(t, project.Read("terraform.tfstate"), sim.Token, "ready_at")

	ws.Script("/Me", sim.Always(sim.Text(501, "")))
	testenv.Contains(t, project.Fail("plan"), "Workspace not ready", "HTTP 501")

	project.Write("main.tf", `
ephemeral "readiness_workspace_gate" "this" {
  host     = "h.example.test"
  canaries = ["dbfs"]
  storage {
    credential = "c"
    url = "s3://a/"
    read_only = true
  }
  storage {
    credential = "c"
    url = "s3://b/"
  }
}
ephemeral "readiness_endpoint_gate" "this" {
  http {
    url    = "https://h.example.test"
    method = "POST"
  }
}`)
	refused := project.Fail("validate")
	testenv.Contains(t, refused, "canaries is not valid: it writes", "storage[1] is not valid: it writes",
		"http[0].method is not valid: it writes")
	testenv.Lacks(t, refused, "storage[0]")
}
