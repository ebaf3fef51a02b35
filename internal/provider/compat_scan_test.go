//go:build compat

package provider_test

import (
	"fmt"
	"testing"

	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/module"
	"terraform-provider-readiness/internal/scan/write"
	"terraform-provider-readiness/internal/testenv"
)

func TestCompatFromSleepToTrialToGateDefersNothing(t *testing.T) {
	t.Parallel()
	mirrorTime(t)
	project := testenv.BareProject(t, fmt.Sprintf(`resource "terraform_data" "server" { input = %q }

resource "time_sleep" "this" {
  create_duration = "100ms"
  depends_on      = [terraform_data.server]
}
`, testenv.Workspace(t).Address())+lookupAfter(t, "time_sleep.this"))
	project.Write("versions.tf", "terraform {\n  required_providers {\n    time = { source = \"hashicorp/time\" }\n  }\n}\n")
	project.Run("init")
	project.Run("apply")

	step := func(options write.Options, want string) {
		t.Helper()
		modules, _, err := module.Load([]string{project.Dir})
		testenv.NoError(t, err)
		// No cloud resource can be applied here, so the test names the gate.
		waits := advice.FindWaits(modules)
		waits[0].Advice, waits[0].Gate, waits[0].Proposal = advice.Replace, "readiness_endpoint_gate", &advice.Proposal{
			Body:     advice.Structure("tcp", true, "address = terraform_data.server.output"),
			Triggers: map[string]string{"server": "terraform_data.server.id"},
		}
		plan, err := options.Plan(waits)
		testenv.NoError(t, err)
		testenv.Equal(t, waits[0].Obstacle, "")
		testenv.NoError(t, write.Apply(plan.Edits))
		project.Run("init")
		applied := project.Run("apply")
		testenv.Contains(t, applied, want)
		testenv.Lacks(t, applied, "will be read during apply")
	}
	step(write.Options{Trial: true}, "1 to add, 0 to change, 0 to destroy")
	step(write.Options{}, "0 to add, 0 to change, 1 to destroy")
	testenv.Contains(t, project.Read("main.tf"), "depends_on = [readiness_endpoint_gate.this]")
	project.Run("plan", "-detailed-exitcode")
}
