package workspace_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/workspace"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

const everyCanary = `canaries = ["global_init_script", "dbfs", "workspace_file"]`

var storageLags = sim.APIError(400, "BAD_REQUEST",
	"com.microsoft.azure.storage.StorageException: The specified resource does not exist.")

func TestWorkspaceGateNamesTheCause(t *testing.T) {
	t.Parallel()
	const short = `timeouts = { create = "1s" }`
	for name, c := range map[string]struct {
		host, arguments string
		reply           sim.Reply
		says            []string
	}{
		"wrong token": {"", "token_wo = \"wrong\"\ngrace = \"50ms\"", nil,
			[]string{"HTTP 401", "credentials were refused", "grace of 50ms"}},
		"private link": {"", `grace = "0s"`, sim.PrivateLink,
			[]string{"302 to the login page: private-link-validation-error", "resolves to the private address 127.0.0.1"}},
		"no such name": {"never.example.test", short, nil,
			[]string{"DNS: no such host", "does not resolve from here", "timeout of 1s"}},
		"a user's rule": {"", `rules = [{ status = [503], message_regex = "unavailable", verdict = "failed" }]`,
			sim.Unavailable,
			[]string{"HTTP 503 TEMPORARILY_UNAVAILABLE (rules[0])"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ws := testenv.Workspace(t)
			ws.Script("", sim.Always(c.reply))
			settings := fmt.Sprintf("ca_file = %q; databricks = { token = %q }", testenv.RootFile, sim.Token)
			gatetest.WaitOnLoopback(t, settings, workspace.Definition,
				fmt.Sprintf("host = %q; %s", cmp.Or(c.host, ws.URL), c.arguments)).
				Fails(append([]string{"Workspace not ready after"}, c.says...)...)
		})
	}
}

func TestEachCauseHasItsHint(t *testing.T) {
	federation := fmt.Sprintf("identity_federation = { account_host = %q, account_id = %q, workspace_id = %q }",
		"accounts.cloud.databricks.com", sim.AccountID, sim.WorkspaceID)
	const storage = `storage = [{ credential = "lake", url = "s3://lake/" }]`
	for name, c := range map[string]struct {
		arguments, route string
		reply            sim.Reply
		says             string
	}{
		"storage lags": {everyCanary, "/put", storageLags, "canary[dbfs]|own storage is not reachable"},
		"not an admin": {everyCanary, "POST /global-init", sim.APIError(403, "PERMISSION_DENIED", "m"),
			"Only a workspace admin"},
		"no metastore": {`system_schemas = ["access"]`, "/current-",
			sim.APIError(404, "METASTORE_DOES_NOT_EXIST", "m"), "depends on the metastore assignment"},
		"another metastore": {`metastore_id = "ours"`, "", nil,
			"expected ours, saw " + sim.MetastoreID + "|region's default"},
		"a summary that lags": {`metastore_id = "` + sim.MetastoreID + `"`, "/metastore_summary",
			sim.Text(200, `{"metastore_id":"old"}`), "saw old"},
		"an unlisted schema": {`system_schemas = ["acess"]`, "", nil, "acess is not listed|Check its name"},
		"a schema under way": {`system_schemas = ["access", "query"]`, "", nil,
			"query is ENABLE_INITIALIZED|still being enabled"},
		"a schema not here": {`system_schemas = ["marketplace"]`, "", nil, "UNAVAILABLE|in the region"},
		"a missing group": {`principals = { groups = ["data"] }`, "", nil,
			`Groups: displayName "data"|not in the workspace yet`},
		"an ignored filter": {`principals = { groups = ["data"] }`, "/Groups",
			sim.Text(200, `{"Resources":[{"displayName":"admins"}]}`), "principals missing"},
		"duplicates": {`principals = { service_principals = ["ci"] }`, "/ServiceP",
			sim.Text(200, `{"Resources":[{"id":"1"},{"id":"2"}]}`), "give its application id"},
		"a role that lags": {storage, "/validate",
			sim.Text(200, `{"results":[{"operation":"READ","result":"PASS"},`+
				`{"operation":"WRITE","result":"FAIL","message":"403 from S3"}]}`),
			"access failed for WRITE|READ: PASS|WRITE: FAIL 403 from S3|trust policy"},
		"nothing was tried": {storage, "/validate", sim.Text(200, `{"results":[{"operation":"READ","result":"SKIP"}]}`),
			"no read, list, write or delete was tried"},
		"no credential": {storage, "/validate", sim.APIError(404, "STORAGE_CREDENTIAL_DOES_NOT_EXIST", "m"),
			"credential or location was not found"},
		"no federation": {federation, "/permissionassign",
			sim.APIError(400, "X", "Permission assignment APIs are not available for this workspace."),
			"federation is not on yet"},
		"no account admin": {federation, "/permissionassign", sim.APIError(403, "X", "m"), "needs an account admin"},
	} {
		gatetest.InVirtualTime(t, name, func(t *testing.T, cloud *gatetest.Cloud) {
			cloud.Workspace.Script(c.route, sim.Always(c.reply))
			cloud.Wait(t, workspace.Definition,
				gatetest.Host+gatetest.ShortTimeout+"checks = []; "+c.arguments).Fails(strings.Split(c.says, "|")...)
		})
	}
}

func TestSettingsAndInlineStorageLateFlappingAndNeverReady(t *testing.T) {
	const (
		lakeRole      = "arn:aws:iam::123456789012:role/lake"
		lakeConnector = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Databricks/accessConnectors/lake"
	)
	denied := sim.Text(200, `{"results":[{"operation":"LIST","result":"FAIL","message":"Access denied"}]}`)
	for name, c := range map[string]struct {
		arguments, route, sends string
		notYet                  sim.Reply
		says                    []string
	}{
		"settings": {`checks = ["settings"]`, "/settings/types/", "", sim.Text(200, "{}"),
			[]string{"no setting for this workspace"}},
		"role": {`checks = []; storage = [{ role_arn = " ` + lakeRole + ` ", url = "s3://lake/" }]`, "/validate",
			`{"aws_iam_role":{"role_arn":"` + lakeRole + `"},"url"`, denied,
			[]string{lakeRole, "Access denied", "external id"}},
		"connector": {`checks = []; storage = [{ access_connector_id = "` + lakeConnector +
			`", url = "abfss://lake/" }]`, "/validate",
			`{"azure_managed_identity":{"access_connector_id":"` + lakeConnector + `"},"url"`, denied,
			[]string{"Access denied", "role assignment"}},
	} {
		gatetest.InVirtualTime(t, name, func(t *testing.T, cloud *gatetest.Cloud) {
			cloud.Workspace.Script(c.route, gatetest.OnceEach(c.notYet, nil, c.notYet)...)
			ended := cloud.Wait(t, workspace.Definition, gatetest.Host+`stable_for = "1s"; `+c.arguments).Opens()
			testenv.Equal(t, fmt.Sprint(ended.Warnings), "[]")
			asked := cloud.Workspace.Requests(c.route)
			testenv.AtLeast(t, len(asked), 5)
			testenv.AtLeast(t, asked[len(asked)-1].At.Sub(asked[2].At), time.Second)
			testenv.Contains(t, asked[0].Body, c.sends)

			cloud.Workspace.Script(c.route, sim.Always(c.notYet))
			cloud.Wait(t, workspace.Definition, gatetest.Host+gatetest.ShortTimeout+c.arguments).Fails(c.says...)
		})
	}
}

func TestCanariesAreHarmlessPacedAndRemoved(t *testing.T) {
	c := gatetest.NewCloud(t)
	c.Workspace.AddScript("readiness-canary-of-another-gate")
	c.Workspace.Script("/Me", sim.Times(5, sim.Unavailable))
	c.Workspace.Script("POST /global-init-scripts", sim.Times(1, sim.After(sim.Text(500, ""))))
	c.Workspace.Script("/dbfs/put", sim.Times(1, sim.After(sim.Reset)))
	c.Workspace.Script("/workspace/delete", sim.Times(2, sim.Unavailable))
	synctest.Test(t, func(t *testing.T) {
		ended := c.Wait(t, workspace.Definition, gatetest.Host+everyCanary+`; stable_for = "100ms"`).Opens()
		testenv.Equal(t, fmt.Sprint(ended.Warnings), "[]")
	})

	testenv.Equal(t, fmt.Sprint(c.Workspace.Written()), "[readiness-canary-of-another-gate]")
	scripts := c.Workspace.Requests("POST /global-init-scripts")
	testenv.AtLeast(t, len(scripts), 3)                                         // the failure, then both ends of the window
	testenv.AtLeast(t, scripts[0].At.Sub(c.Workspace.Requests("/Me")[5].At), 0) // No write comes before the reads pass.
	for i, script := range scripts {
		testenv.Contains(t, script.Body, `"enabled":false`)
		testenv.Lacks(t, script.Body, "position")
		if i > 0 {
			testenv.AtLeast(t, script.At.Sub(scripts[i-1].At), 2*time.Second)
		}
	}
}

func TestWhatCannotBeRemovedIsNamed(t *testing.T) {
	c := gatetest.NewCloud(t)
	for _, route := range []string{"/delete", "DELETE /"} {
		c.Workspace.Script(route, sim.Always(sim.Unavailable))
	}
	synctest.Test(t, func(t *testing.T) {
		said := c.Wait(t, workspace.Definition, gatetest.Host+everyCanary+`; checks = []; stable_for = "0s"`).Opens().Said
		left := c.Workspace.Written()
		script := left[1][:strings.LastIndex(left[1], "-")] // There is one for each attempt.
		testenv.Contains(t, said, "left behind", "DBFS file "+strings.TrimPrefix(left[0], "dbfs:"),
			"begin with "+script, "workspace file "+strings.TrimPrefix(left[len(left)-1], "workspace:"))
	})
}
