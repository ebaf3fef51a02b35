package account_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/account"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestNoOneFaultLeaksACredential(t *testing.T) {
	gatetest.Owner{Definition: account.Definition, Arguments: gatetest.Console + gatetest.Role,
		Left: func(c *gatetest.Cloud) [][]string { return gatetest.CanariesIn(c.Account.Credentials()) }}.SurvivesAnyOneFault(t)
}

func TestTheRoleCanaryDeletesOnlyItsOwn(t *testing.T) {
	c := gatetest.NewCloud(t)
	theirs := c.Account.AddCredential("readiness-canary-of-another-apply-1")
	c.Workspace.Script("POST /credentials", sim.Times(1, sim.After(sim.Reset)),
		sim.Times(1, sim.Text(201, `{"credentials_id":"`+theirs+`","credentials_name":"readiness-canary-of-another-apply-1"}`)))
	synctest.Test(t, func(t *testing.T) {
		_, said := c.Run(t, account.Definition, gate.Create, gatetest.Console+gatetest.Role)
		testenv.Equal(t, said, "[] <nil>")
		testenv.Equal(t, fmt.Sprint(c.Account.Credentials()), "[readiness-canary-of-another-apply-1]")
	})
}

func TestARoleThatNeverWorksGetsFiveMinutes(t *testing.T) {
	c := gatetest.NewCloud(t)
	synctest.Test(t, func(t *testing.T) {
		_, said := c.Run(t, account.Definition, gate.Create, gatetest.Console+strings.Replace(gatetest.Role, "cross-account", "wrong", 1))
		testenv.Contains(t, said, "after 5m", "HTTP 400 MALFORMED_REQUEST", "role/wrong", "trust policy", "external id",
			"policy attachment")
		testenv.Equal(t, c.Workspace.Count("DELETE /"), 0)
	})
}

func TestSigningInAtTheConsole(t *testing.T) {
	const id = "DATABRICKS_ACCOUNT_ID=" + sim.AccountID
	for name, c := range map[string]struct{ host, arguments, variables string }{
		"OAuth": {"accounts.cloud.databricks.com", "",
			id + " DATABRICKS_CLIENT_ID=" + sim.ClientID + " DATABRICKS_CLIENT_SECRET=" + sim.ClientSecret},
		"OIDC": {"accounts.gcp.databricks.com", "", id + " DATABRICKS_OIDC_TOKEN=" + sim.Assertion},
		"basic": {"accounts.cloud.databricks.com", "",
			id + " DATABRICKS_USERNAME=" + sim.UserName + " DATABRICKS_PASSWORD=" + sim.ClientSecret},
		"a token": {"accounts.cloud.databricks.com", `token_wo = "` + sim.Token + `"`, id},
		"Entra":   {"accounts.azuredatabricks.net", "", id + " ARM_CLIENT_SECRET=" + sim.ClientSecret},
		"a profile": {"accounts.cloud.databricks.com", "", "DATABRICKS_CONFIG_FILE=" + testenv.File(t, "cfg", fmt.Sprintf(
			"[DEFAULT]\nhost = https://accounts.cloud.databricks.com\naccount_id = %s\nclient_id = "+
				"%s\nclient_secret = %s\n", sim.AccountID, sim.ClientID, sim.ClientSecret))},
	} {
		t.Run(name, func(t *testing.T) {
			cloud := gatetest.NewCloud(t)
			cloud.Workspace.Trust(cloud.Entra)
			t.Setenv("DATABRICKS_WORKSPACE_ID", "7")
			for variable := range strings.FieldsSeq(c.variables) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			synctest.Test(t, func(t *testing.T) {
				settings, _ := gate.ReadSettings(gatetest.Object(t, fmt.Sprintf(
					`azure = { tenant_id = %q, client_id = %q, active_directory_authority_host = %q, disable_instance_discovery = true }`, sim.TenantID, sim.ClientID, cloud.Entra.URL)))
				outcome := gatetest.Read(t, account.Definition,
					fmt.Sprintf("host = %q; workspace_id = %q; %s", c.host, sim.WorkspaceID, c.arguments)).
					Run(t.Context(), gate.Create,
						gate.Request{Env: gate.NewEnvironment(settings, httpcall.Network{Transport: cloud}, "test")}, nil)
				testenv.Equal(t, fmt.Sprint(outcome.Failure), "<nil>")
				testenv.Equal(t, cloud.Workspace.Requests("/permissionassignments")[0].Header.Get("X-Databricks-Workspace-Id"), "")
			})
		})
	}
}
