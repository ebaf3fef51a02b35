package checks_test

import (
	"net/http"
	"testing"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/internal/service/databricks/checks"
	"terraform-provider-readiness/internal/service/databricks/dbtest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

func TestAGatewaysJSONPassesNoCheck(t *testing.T) {
	ws := testenv.Workspace(t)
	session := workspaceAt(t, ws.URL)
	account := checks.Account{Session: session.Session}
	probes := map[string]wait.Probe{
		"admin": session.Admin, "system schemas": session.SystemSchemas([]string{"access"}),
		"storage":     session.ValidateStorage(checks.Storage{Credential: "c"}),
		"principals":  session.Principals([]checks.Principal{checks.User("u")}),
		"assignments": account.PermissionAssignments("1"), "account's metastore": account.MetastoreAssignment("1", ""),
		"endpoint rule": account.PrivateEndpointRule(checks.EndpointRule{ConfigID: "c", RuleID: "r"}),
		"role":          account.CrossAccountRole("arn").WriteAndRemove,
	}
	for _, name := range checks.ReadNames() {
		probes[name] = session.Read(name)
	}
	for _, name := range checks.CanaryNames {
		probes["canary "+name] = session.Canary(name).WriteAndRemove
	}
	for _, check := range checks.Compute {
		probes["drain "+check.Name] = check.Bind(session)
	}
	for _, body := range append(dbtest.GatewayErrors, `{"status":"ok"}`, `{"clusters":"ok","jobs":{}}`) {
		ws.Script("", sim.Always(sim.Text(200, body)))
		for name, check := range probes {
			if check(t.Context()).Verdict == wait.Ready {
				t.Errorf("%s passed on %s", name, body)
			}
		}
	}
	for _, body := range []string{`{}`, `{"clusters":[],"later":1}`, `{"next_page_token":"","later":1}`} {
		ws.Script("", sim.Always(sim.Text(200, body)))
		dbtest.WantVerdict(t, probes["clusters"](t.Context()), wait.Ready)
		dbtest.WantVerdict(t, probes["drain clusters"](t.Context()), wait.Ready)
	}
}

func TestDBFSPassesOnlyOnItsOwnNotFound(t *testing.T) {
	ws := testenv.Workspace(t)
	dbfs := workspaceAt(t, ws.URL).Read("dbfs")
	dbtest.WantVerdict(t, dbfs(t.Context()), wait.Ready)
	ws.DisableDBFSRoot()
	dbtest.WantVerdict(t, dbfs(t.Context()), wait.Failed, "Remove dbfs")
	for _, reply := range []sim.Reply{sim.Text(404, ""), sim.Text(200, "{}"), sim.APIError(404, "ENDPOINT_NOT_FOUND", "m"),
		sim.APIError(404, "RESOURCE_DOES_NOT_EXIST", "StorageException: The specified container does not exist.")} {
		ws.Script("", sim.Always(reply))
		if seen := dbfs(t.Context()); seen.Verdict == wait.Ready {
			t.Errorf("dbfs passed: %s", dbtest.Text(seen))
		}
	}
}

func TestAnonymousDoesNotCountAGateways401(t *testing.T) {
	ws := testenv.Workspace(t)
	session := anonymousAt(t, ws.URL)
	dbtest.WantVerdict(t, session.Read("dbfs")(t.Context()), wait.Ready)
	for _, body := range append(dbtest.GatewayErrors, "", "Unauthorized") {
		ws.Script("", sim.Always(sim.Text(401, body)))
		dbtest.WantVerdict(t, session.Read("identity")(t.Context()), wait.Doubtful, "does not look like")
	}
}

func TestALocalGroupWarns(t *testing.T) {
	ws := testenv.Workspace(t)
	ws.AddPrincipal("Groups", "displayName", "shared")
	ws.AddLocalGroup("local")
	seen := workspaceAt(t, ws.URL).Principals([]checks.Principal{checks.Group("shared"), checks.Group("local")})(t.Context())
	dbtest.WantVerdict(t, seen, wait.Ready)
	testenv.Contains(t, testenv.Said(seen.Warnings...), `cannot grant to "local".`)
}

func TestOnlyCausesThatCannotClearArePermanent(t *testing.T) {
	ws := testenv.Workspace(t)
	session := workspaceAt(t, ws.URL)
	wantPermanent := func(seen wait.Observation, want bool) {
		t.Helper()
		if seen.Permanent != want {
			t.Errorf("Permanent is %t, want %t: %s", seen.Permanent, want, dbtest.Text(seen))
		}
	}
	ws.Demote()
	wantPermanent(session.Admin(t.Context()), true)
	ws.AddLocalGroup("duplicate")
	ws.AddLocalGroup("duplicate")
	wantPermanent(session.Principals([]checks.Principal{checks.Group("duplicate")})(t.Context()), true)
	ws.Script("", sim.Times(1, dbtest.BadToken), sim.Always(sim.Text(403, `{"error":"User not authorized"}`)))
	wantPermanent(session.Read("identity")(t.Context()), true)
	wantPermanent(session.Read("identity")(t.Context()), false)
}

func TestEveryCheckPassesOnlyOnAHealthyWorkspace(t *testing.T) {
	ws := testenv.Workspace(t)
	session := workspaceAt(t, ws.URL)
	for _, name := range checks.ReadNames() {
		dbtest.WantVerdict(t, session.Read(name)(t.Context()), wait.Ready)
	}
	connections := map[string]bool{}
	for _, request := range ws.Requests("") {
		connections[request.From] = true
	}
	testenv.Equal(t, len(connections), ws.Count(""))

	ws.Script("", sim.Always(sim.Blank))
	for _, name := range checks.ReadNames() {
		dbtest.WantVerdict(t, session.Read(name)(t.Context()), wait.Doubtful)
	}
	ws.Script("", sim.Always(sim.Text(200, `{"versions":[],"node_types":null,"path":"/","workspace_id":1}`)))
	for _, name := range []string{"spark_versions", "node_types", "workspace_files", "metastore"} {
		dbtest.WantVerdict(t, session.Read(name)(t.Context()), wait.Pending)
	}
}

func TestAnonymous(t *testing.T) {
	ws := testenv.Workspace(t)
	t.Setenv("DATABRICKS_TOKEN", sim.Token)
	identity := anonymousAt(t, ws.URL).Read("identity")
	dbtest.WantVerdict(t, identity(t.Context()), wait.Ready, "HTTP 401")
	testenv.Equal(t, ws.Requests("")[0].Header.Get("Authorization"), "")

	ws.Script("", sim.Times(1, sim.Text(http.StatusUnauthorized, "<html>Proxy login</html>")), sim.Always(sim.PrivateLink))
	dbtest.WantVerdict(t, identity(t.Context()), wait.Doubtful, "does not look like")
	dbtest.WantVerdict(t, identity(t.Context()), wait.Doubtful, "login page")
}

func TestAnIncompleteRowKeepsTheGateShut(t *testing.T) {
	ws := testenv.Workspace(t)
	session, pipelines := workspaceAt(t, ws.URL), databricks.Get("/api/2.0/pipelines", nil)
	for _, body := range []string{`{"status":"ok"}`, `{}`} {
		ws.Script("", sim.Always(sim.Text(200, body)))
		dbtest.WantVerdict(t, session.ReadNeeding(t.Context(), pipelines, ""), wait.Doubtful, "another shape")
		dbtest.WantVerdict(t, session.ReadNeeding(t.Context(), pipelines, "status"), wait.Doubtful, "another shape")
		dbtest.WantVerdict(t, session.ReadNeeding(t.Context(), pipelines.Expecting(databricks.ObjectWith("status")), ""),
			wait.Doubtful)
		dbtest.WantVerdict(t, session.Read("not in the table")(t.Context()), wait.Doubtful)
	}
}

func TestHintsMarkTheirArguments(t *testing.T) {
	ws := testenv.Workspace(t)
	for want, reply := range map[string]sim.Reply{
		"<checks> and <canaries>":     sim.APIError(403, "DBFS_DISABLED", "m"),
		"<polling.min_interval>":      sim.Throttled,
		"<provider.azure.tenant_id>":  sim.APIError(400, "X", "Expected iss claim to be: a"),
		"<storage.external_location>": sim.APIError(400, "LOCATION_OVERLAP", "m"),
		"<host>":                      sim.Text(405, ""),
	} {
		ws.Script("", sim.Always(reply))
		hint := workspaceAt(t, ws.URL).Read("identity")(t.Context()).Hint
		testenv.Contains(t, message.Spell(hint, func(a message.Argument) string { return "<" + a.Path + ">" }), want)
	}
}
