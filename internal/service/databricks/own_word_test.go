package databricks_test

import (
	"context"
	"net/url"
	"testing"
	"time"

	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

var (
	badToken      = sim.Text(403, `{"error_code":403,"message":"Invalid access token."}`)
	gatewayErrors = []string{`{"message":"Not Found"}`, `{"statusCode":502,"message":"Bad Gateway"}`, `{"detail":"Not Found"}`,
		`{"errors":[{"message":"no"}]}`, `{"schemas":["urn:ietf:params:scim:api:messages:2.0:Error"],"detail":"no"}`}
)

func TestAGatewaysJSONPassesNoCheck(t *testing.T) {
	ws := testenv.Workspace(t)
	session := withToken(t, ws.URL)
	probes := map[string]observe.Probe{"assignments": session.PermissionAssignments("1"), "admin": session.Admin}
	for _, name := range databricks.CheckNames() {
		probes[name] = session.Read(name)
	}
	for _, name := range databricks.CanaryNames {
		probes["canary "+name] = session.Canary(name).WriteAndRemove
	}
	for _, check := range databricks.ComputeChecks {
		probes["drain "+check.Name] = check.Bind(session)
	}
	for _, body := range append(gatewayErrors, `{"status":"ok"}`, `{"clusters":"ok","jobs":{}}`) {
		ws.Script("", sim.Always(sim.Text(200, body)))
		for name, check := range probes {
			if check(t.Context()).Verdict == wait.Ready {
				t.Errorf("%s passed on %s", name, body)
			}
		}
	}
	for _, body := range []string{`{}`, `{"clusters":[],"later":1}`, `{"next_page_token":"","later":1}`} {
		ws.Script("", sim.Always(sim.Text(200, body)))
		wantVerdict(t, probes["clusters"](t.Context()), wait.Ready)
		wantVerdict(t, probes["drain clusters"](t.Context()), wait.Ready)
	}
}

func TestJudgeSuccess(t *testing.T) {
	refused := func(path, body string) bool {
		seen := databricks.Target{}.JudgeSuccess(probe.Reply{URL: &url.URL{Path: path}, Status: 200, Body: []byte(body)})
		return seen != nil && seen.Verdict != wait.Ready
	}
	for _, body := range append(gatewayErrors, `{"error_code":"X"}`, "<html></html>") {
		testenv.Equal(t, refused("/api/2.0/x", body), true)
	}
	for _, body := range []string{"", "[]", `{"status":"ok"}`, `{"errors":[],"error":null}`, `{"state":"READY","message":"m"}`} {
		testenv.Equal(t, refused("/api/2.0/x", body), false)
	}
	testenv.Equal(t, refused("/login.html", "<html></html>"), false)
}

func TestDBFSPassesOnlyOnItsOwnNotFound(t *testing.T) {
	ws := testenv.Workspace(t)
	dbfs := withToken(t, ws.URL).Read("dbfs")
	wantVerdict(t, dbfs(t.Context()), wait.Ready)
	ws.DisableDBFSRoot()
	wantVerdict(t, dbfs(t.Context()), wait.Failed, "Remove dbfs")
	for _, reply := range []sim.Reply{sim.Text(404, ""), sim.Text(200, "{}"), sim.APIError(404, "ENDPOINT_NOT_FOUND", "m"),
		sim.APIError(404, "RESOURCE_DOES_NOT_EXIST", "StorageException: The specified container does not exist.")} {
		ws.Script("", sim.Always(reply))
		testenv.Equal(t, dbfs(t.Context()).Verdict == wait.Ready, false)
	}
}

func TestAnonymousDoesNotCountAGateways401(t *testing.T) {
	ws := testenv.Workspace(t)
	session := open(t, testenv.Client(), nil, databricks.Target{Host: host(t, ws.URL), Anonymous: true})
	wantVerdict(t, session.Read("dbfs")(t.Context()), wait.Ready)
	for _, body := range append(gatewayErrors, "", "Unauthorized") {
		ws.Script("", sim.Always(sim.Text(401, body)))
		wantVerdict(t, session.Read("identity")(t.Context()), wait.Doubtful, "does not look like")
	}
}

func TestALocalGroupWarns(t *testing.T) {
	ws := testenv.Workspace(t)
	ws.AddPrincipal("Groups", "displayName", "shared")
	ws.AddLocalGroup("local")
	seen := withToken(t, ws.URL).Principals([]databricks.Principal{databricks.Group("shared"), databricks.Group("local")})(t.Context())
	wantVerdict(t, seen, wait.Ready)
	testenv.Contains(t, testenv.Said(seen.Warnings...), `cannot grant to "local".`)
}

func TestOnlyCausesThatCannotClearArePermanent(t *testing.T) {
	ws := testenv.Workspace(t)
	session := withToken(t, ws.URL)
	ws.Demote()
	testenv.Equal(t, session.Admin(t.Context()).Permanent, true)
	ws.AddLocalGroup("twin")
	ws.AddLocalGroup("twin")
	testenv.Equal(t, session.Principals([]databricks.Principal{databricks.Group("twin")})(t.Context()).Permanent, true)
	ws.Script("", sim.Times(1, badToken), sim.Always(sim.Text(403, `{"error":"User not authorized"}`)))
	testenv.Equal(t, session.Read("identity")(t.Context()).Permanent, true)
	testenv.Equal(t, session.Read("identity")(t.Context()).Permanent, false)
}

func newCluster(t *testing.T, ws *sim.Workspace) *databricks.Provisioner {
	t.Helper()
	return withToken(t, ws.URL).Provision(databricks.DesiredCluster{Spec: &databricks.ClusterSpec{}, Pin: true})
}

func TestAClusterNeedsTheAPIsWordAtEachStep(t *testing.T) {
	for route, c := range map[string]struct {
		reply   sim.Reply
		verdict wait.Verdict
		says    string
	}{
		"/commands/status": {sim.Text(200, `{"status":"Finished"}`), wait.Failed, "no results"},
		"/clusters/pin":    {sim.Text(200, `{"status":"ok"}`), wait.Doubtful, "pin: HTTP 200"},
		"/clusters/create": {sim.NoWorkers, wait.Doubtful, "serverless-only"},
	} {
		ws := testenv.Workspace(t)
		ws.Script(route, sim.Always(c.reply))
		cluster := newCluster(t, ws)
		var seen observe.Observation
		for i := 0; i < 30 && seen.Verdict == wait.Pending; i++ {
			seen = cluster.Advance(t.Context())
		}
		wantVerdict(t, seen, c.verdict, c.says)
		testenv.Equal(t, seen.Grace == 10*time.Minute, route == "/clusters/create")
	}
}

func TestAClusterMarksItsProgress(t *testing.T) {
	ws := testenv.Workspace(t)
	cluster := newCluster(t, ws)
	testenv.Equal(t, cluster.Advance(t.Context()).Progress, true)
	ws.Script("", sim.Always(sim.Unavailable))
	testenv.Equal(t, cluster.Advance(t.Context()).Progress, false)
}

func TestAClusterStartsNoWorkAtTheDeadline(t *testing.T) {
	for route, desired := range map[string]databricks.DesiredCluster{
		"/clusters/create": {Spec: &databricks.ClusterSpec{}},
		"/clusters/start":  {ID: "c"},
		"/clusters/update": {ID: "c", Spec: &databricks.ClusterSpec{Name: "other"}},
	} {
		ws := testenv.Workspace(t)
		ws.Script("/clusters/get", sim.Always(sim.Text(200, `{"cluster_id":"c","state":"TERMINATED"}`)))
		ws.Script(route, sim.Always(sim.APIError(429, "REQUEST_LIMIT_EXCEEDED", "m")))
		cluster := withToken(t, ws.URL).Provision(desired)
		before := cluster.Advance(t.Context())
		var last observe.Observation
		testenv.Wait(t.Context(), wait.DefaultPolicy(time.Millisecond, 0), observe.Check{Probe: func(ctx context.Context) observe.Observation {
			if wait.AtDeadline(ctx) {
				last = cluster.Advance(ctx)
			}
			return last
		}})
		testenv.Equal(t, last.State, before.State)
		testenv.Equal(t, ws.Count(route), 1)
	}
}
