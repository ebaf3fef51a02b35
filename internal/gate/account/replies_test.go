package account_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/account"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func endpointRuleUntil(until string) string {
	return fmt.Sprintf("private_endpoint_rule = [{ network_connectivity_config_id = %q, rule_id = %q, until = %s }]",
		sim.NetworkID, sim.EndpointRule, until)
}

func TestAccountChecksLateFlappingAndNever(t *testing.T) {
	const inWorkspace = `workspace_id = "` + sim.WorkspaceID + `"; `
	for name, c := range map[string]struct {
		arguments, route string
		notYet           sim.Reply
		says             []string
	}{
		"role": {`cross_account_role_arn = " ` + sim.RoleARN + ` "`, "POST /credentials", sim.RoleRefused,
			[]string{"Failed credential validation", "trust policy"}},
		"permission assignments": {inWorkspace, "/permissionassignments",
			sim.APIError(400, "BAD_REQUEST", "Permission assignment APIs are not available for this workspace."),
			[]string{"Identity federation is not on yet"}},
		"metastore": {inWorkspace + `metastore_id = "` + sim.MetastoreID + `"`, "/metastore",
			sim.APIError(404, "NOT_FOUND", "None."), []string{"no metastore yet"}},
		"another metastore": {inWorkspace + `metastore_id = "` + sim.MetastoreID + `"`, "/metastore",
			sim.Text(200, `{"metastore_assignment":{"metastore_id":"default"}}`),
			[]string{"another metastore", "saw default"}},
		"established": {endpointRuleUntil("null"), "/private-endpoint-rules/", sim.RuleIn("PENDING", "vpce-0a"),
			[]string{"is PENDING", "approve the endpoint vpce-0a"}},
		"created": {endpointRuleUntil(`"created"`), "/private-endpoint-rules/", sim.RuleIn("PENDING", ""),
			[]string{"has not finished creating"}},
	} {
		gatetest.InVirtualTime(t, name, func(t *testing.T, cloud *gatetest.Cloud) {
			arguments := `host = "accounts.cloud.databricks.com"; account_id = " ` + sim.AccountID + ` "; ` +
				c.arguments + "; "
			console := cloud.Account
			console.AddCredential("someone else's")
			console.Script(c.route, sim.Always(c.notYet))
			cloud.Wait(t, account.Definition, arguments+gatetest.ShortTimeout).Fails(c.says...)

			before := console.Count(c.route)
			console.Script(c.route, gatetest.OnceEach(c.notYet, nil, c.notYet)...)
			cloud.Wait(t, account.Definition, arguments+`stable_for = "500ms"`).Opens()
			// The pass between the two misses did not open it, and it passed at both ends of the window after them.
			testenv.AtLeast(t, console.Count(c.route)-before, 5)
			testenv.Equal(t, fmt.Sprint(console.Credentials()), "[someone else's]")
		})
	}
}

func TestARoleIsRefusedInSeveralWordings(t *testing.T) {
	for _, refusal := range []sim.Reply{
		sim.Text(400, "MALFORMED_REQUEST: Failed credentials validation checks: Spot Cancellation, Create Placement Group"),
		sim.APIError(400, "MALFORMED_REQUEST", "Failed Credential Validation checks"),
		sim.APIError(400, "BAD_REQUEST", "CREDENTIALS_VALIDATION failed"),
	} {
		c := gatetest.NewCloud(t)
		c.Workspace.Script("POST /credentials", sim.For(4*time.Minute, refusal))
		synctest.Test(t, func(t *testing.T) {
			response, _ := c.Run(t, account.Definition, gate.Create, gatetest.Console+gatetest.Role)
			testenv.Equal(t, response.Failure, nil)
		})
	}
}
