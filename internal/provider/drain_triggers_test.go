package provider_test

import (
	"fmt"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestReplacingAWorkspaceDrainsItFirst(t *testing.T) {
	t.Parallel()
	const warning = "changes its target without draining"
	ec2 := testenv.Started(t, sim.NewEC2())
	ec2.Launch(stuck)
	config := func(subnet, triggers string) string {
		return withAWS(ec2.URL, "") + fmt.Sprintf(`
resource "terraform_data" "workspace" {
  input            = %q
  triggers_replace = %[1]q
}
`, subnet) +
			drainGate(`aws { subnet_ids = [terraform_data.workspace.output] }`, `timeouts { delete = "2s" }`, triggers)
	}
	const triggers = `triggers = { workspace = terraform_data.workspace.id }`
	project := testenv.NewProject(t, config(sim.Subnet, ""))
	project.Run("apply")
	project.Write("main.tf", config(sim.OtherSubnet, ""))
	testenv.Contains(t, project.Run("plan"), warning, "aws.subnet_ids")

	project.Write("main.tf", config(sim.Subnet, triggers))
	testenv.Contains(t, project.Run("apply"), "0 added, 1 changed, 0 destroyed")

	// The new subnet is empty, so only a drain of the old one can fail.
	project.Write("main.tf", config(sim.OtherSubnet, triggers))
	held := project.Fail("apply")
	testenv.Contains(t, held, "Compute not drained", stuck.ID)
	testenv.Lacks(t, held, "terraform_data.workspace: Destroying")
	testenv.Lacks(t, held, warning)
	ec2.SetState("terminated", stuck.ID)
	testenv.Contains(t, project.Run("apply"), "2 added, 0 changed, 2 destroyed")
}
