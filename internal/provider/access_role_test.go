package provider_test

import (
	"fmt"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

const roleScope = "/subscriptions/s/resourceGroups/g"

func (c azureCloud) roleGate(id, more, stableFor, timeout string) string {
	return c.signingIn(bySecret) + fmt.Sprintf(`resource "readiness_access_gate" "this" {
		role_assignment {
			id = %q
			%s
		}
		stable_for = %q
		timeouts { create = %q }
		%s
	}`, id, more, stableFor, timeout, quick)
}

func TestRoleGateWaitsOutALateAndFlappingRole(t *testing.T) {
	a, arm := accept(t), newAzure(t)
	id := arm.Assign(roleScope, sim.BlobReader, sim.Times(3, sim.NotAllowed), sim.Times(1, sim.Allowed),
		sim.Times(2, sim.NotAllowed))
	arm.Script("/roleAssignments/", sim.Times(2, sim.ARMError(404, "RoleAssignmentNotFound", "It was not found.")))
	a.run(step{Config: arm.roleGate(id+"|"+sim.TenantID, "", "300ms", "30s")})
	testenv.AtLeast(t, arm.Count("/checkAccess"), 8)
	testenv.Equal(t, arm.Count("/roleAssignments/"), 3)
	testenv.Equal(t, arm.Count("/roleDefinitions/"), 1)
}

func TestRoleGateAsksAboutTheUsersActions(t *testing.T) {
	a, arm := accept(t), newAzure(t)
	conditional := sim.Role{DataActions: []string{"A.B/*"}, Condition: "@Resource[name] StringEquals 'x'"}
	id := arm.Assign(roleScope, conditional, sim.Always(sim.AllowedByAnother))
	a.run(
		step{Config: arm.roleGate(id, "", "0s", "30s"), ExpectError: says("Set actions or data_actions")},
		step{Config: arm.roleGate(id, `data_actions = ["A.B/c/write"]`, "0s", "30s")},
	)
	testenv.Contains(t, arm.Requests("/checkAccess")[0].Body, `[{"Id":"A.B/c/write","IsDataAction":true}]`)
	testenv.Contains(t, a.said(), "Another role assignment already allows")
}
