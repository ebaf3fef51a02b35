package provider_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func accountGate(console *sim.Account, arguments ...string) string {
	return withToken() + fmt.Sprintf("resource \"readiness_account_gate\" \"this\" {\n  host = %q\n  account_id = \" %s \"\n%s%s\n}\n",
		console.Address(), sim.AccountID, quick, strings.ReplaceAll(strings.Join(arguments, "\n"), "; ", "\n"))
}

func endpointRule(until string) string {
	return fmt.Sprintf("private_endpoint_rule {; network_connectivity_config_id = %q; rule_id = %q; until = %s; }",
		sim.NetworkID, sim.EndpointRule, until)
}

func TestAnEndpointRuleThatAwaitsApprovalOrHasFailed(t *testing.T) {
	a, console := accept(t), testenv.Started(t, sim.NewAccount(sim.TLS()))
	console.Script("/private-endpoint-rules/", sim.Times(1, sim.RuleIn("CREATE_FAILED", "vpce-0a")),
		sim.Always(sim.RuleIn("PENDING", "vpce-0a")))
	created := accountGate(console, endpointRule(`"created"`), `stable_for = "0s"`)
	a.run(step{Config: created, ExpectError: says("CREATE_FAILED: The endpoint service does not allow this account")},
		step{Config: created})
	testenv.Equal(t, console.Count("/private-endpoint-rules/"), 2)
}

func TestCtrlCLeavesNoCredential(t *testing.T) {
	t.Parallel()
	console := testenv.Started(t, sim.NewAccount(sim.TLS()))
	console.Script("POST /credentials", sim.Always(func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		time.Sleep(2 * time.Second)
		service.ServeHTTP(w, r)
	}))
	project := testenv.NewProject(t, accountGate(console, `cross_account_role_arn = "`+sim.RoleARN+`"`))
	output, _ := interrupt(t, project, func() bool { return console.Count("POST /credentials") > 0 })
	testenv.Lacks(t, output, "left behind")
	testenv.Equal(t, console.Count("DELETE /credentials/"), 1)
	testenv.Equal(t, len(console.Credentials()), 0)
}

func TestAccountGateValidation(t *testing.T) {
	const host, role = `host = "accounts.cloud.databricks.com"; `,
		`cross_account_role_arn = "arn:aws:iam::123456789012:role/path/name"`
	wantRefusals(t, "readiness_account_gate", []refusal{
		{host, "Invalid cross_account_role_arn", "with no check"},
		{host + `cross_account_role_arn = "arn:aws:iam::123456789012:instance-profile/x"`,
			"Invalid cross_account_role_arn", "IAM instance-profile. Give the role's own"},
		{host + `cross_account_role_arn = "arn:aws:iam::123456789012:user/x"`, "Invalid cross_account_role_arn",
			"IAM user"},
		{host + `cross_account_role_arn = "name"`, "Invalid cross_account_role_arn", "aws_iam_role.NAME.arn"},
		{`host = "dbc-1.cloud.databricks.com"; ` + role, "Invalid host", "a workspace's address"},
		{`host = "https://adb-1.2.azuredatabricks.net"; workspace_id = 1`, "Invalid host", "a workspace's address"},
		{`host = "http://accounts.cloud.databricks.com"; ` + role, "Invalid host", "plain HTTP"},
		{`host = "accounts.azuredatabricks.net"; ` + role, "Invalid cross_account_role_arn", "only an account on AWS"},
		{host + `metastore_id = "m"`, "Invalid metastore_id", "needs workspace_id"},
		{host + `workspace_id = "account/1"`, "Invalid workspace_id", "1234567890123456"},
		{host + `private_endpoint_rule {; network_connectivity_config_id = "a"; rule_id = "../b"; }`,
			"Invalid private_endpoint_rule[0].rule_id", "one id"},
		{host + endpointRule(`"approved"`), "Invalid private_endpoint_rule[0].until", "established, created"},
		{body: `host = " HTTPS://Accounts.Cloud.Databricks.com/ "; workspace_id = " 12 "; ` + role},
		{body: `host = UNKNOWN; workspace_id = UNKNOWN; metastore_id = "m"; cross_account_role_arn = UNKNOWN`},
		{body: host + `dynamic "private_endpoint_rule" {; for_each = UNKNOWN; ` +
			`content {; network_connectivity_config_id = "a"; rule_id = "b"; }; }`},
	})
}
