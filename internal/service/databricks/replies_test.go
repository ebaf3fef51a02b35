package databricks_test

import (
	"context"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"time"

	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func host(t *testing.T, text string) databricks.Host {
	t.Helper()
	parsed, err := databricks.ParseHost(text)
	testenv.NoError(t, err)
	return parsed
}

func open(t *testing.T, client probe.Client, settings databricks.Settings, target databricks.Target) *databricks.Session {
	t.Helper()
	session, err := databricks.Access{Client: client, Settings: settings}.Open(target)
	testenv.NoError(t, err)
	return session
}

func withToken(t *testing.T, address string) *databricks.Session {
	t.Helper()
	return open(t, testenv.Client(), nil, databricks.Target{Host: host(t, address), Token: sim.Token})
}

func text(seen observe.Observation) string {
	return strings.Join(append([]string{seen.State, seen.Detail, seen.Hint.String()}, seen.Items...), " | ")
}

func wantVerdict(t *testing.T, seen observe.Observation, verdict wait.Verdict, parts ...string) {
	t.Helper()
	if seen.Verdict != verdict {
		t.Errorf("verdict %d, want %d: %s", seen.Verdict, verdict, text(seen))
	}
	testenv.Contains(t, text(seen), parts...)
}

func TestReplyTable(t *testing.T) {
	const minute = time.Minute
	for name, c := range map[string]struct {
		reply   sim.Reply
		verdict wait.Verdict
		grace   time.Duration
		says    string
	}{
		"no workers":         {sim.NoWorkers, wait.Pending, 0, "HTTP 400 BAD_REQUEST | Current organization"},
		"no workers in HTML": {sim.Text(400, "<html><pre>UnknownWorkerEnvironmentException</pre></html>"), wait.Pending, 0, "compute plane"},
		"unavailable as 403": {sim.APIError(403, "X", "Temporarily unavailable"), wait.Pending, 0, "still starting"},
		"SCIM limit":         {sim.Text(500, `{"detail":"REQUEST_LIMIT_EXCEEDED: slow down","status":"500"}`), wait.Pending, 0, "throttling"},
		"plain text":         {sim.Text(400, "RESOURCE_EXHAUSTED: quota"), wait.Pending, 0, "HTTP 400 RESOURCE_EXHAUSTED | quota"},
		"not propagated":     {sim.APIError(403, "PERMISSION_NOT_PROPAGATED", "m"), wait.Pending, 0, "has not reached"},
		"storage lags":       {sim.APIError(400, "X", "StorageException: The specified resource does not exist."), wait.Pending, 0, "own storage"},
		"DBFS off":           {sim.APIError(403, "PERMISSION_DENIED", "Public DBFS root is disabled."), wait.Failed, 0, "Remove dbfs"},
		"feature off":        {sim.APIError(404, "FEATURE_DISABLED", "m"), wait.Failed, 0, "does not have this feature"},
		"405":                {sim.Text(405, ""), wait.Failed, 0, "HTTP 405"},
		"501":                {sim.Text(501, ""), wait.Failed, 0, "HTTP 501"},
		"no metastore":       {sim.APIError(404, "NOT_FOUND", "No metastore assigned for the current workspace."), wait.Pending, 0, "metastore assignment"},
		"not in workspace":   {sim.APIError(400, "X", "Principal is not in workspace"), wait.Pending, 0, "assigned to the workspace"},
		"network":            {sim.Text(403, `{"error_code":403,"message":"Unauthorized network access to workspace: 1"}`), wait.Doubtful, 10 * minute, "address 127.0.0.1"},
		"private link":       {sim.PrivateLink, wait.Doubtful, 10 * minute, "302 to the login page | private-link-validation-error"},
		"no access":          {sim.Text(403, `{"error":"User not authorized"}`), wait.Doubtful, 5 * minute, "HTTP 403 | User not authorized"},
		"401":                {sim.Text(401, ""), wait.Doubtful, 2 * minute, "credentials were refused"},
		"bad token":          {badToken, wait.Doubtful, 2 * minute, "HTTP 403 | Invalid access token. | The token is bad"},
		"other tenant":       {sim.Text(400, `{"error_code":400,"message":"Expected iss claim to be: a, but was: b"}`), wait.Failed, 0, "another tenant"},
		"invalid_client":     {sim.Text(401, `{"error":"invalid_client","error_description":"m"}`), wait.Doubtful, 2 * minute, "not assigned to the workspace"},
		"invalid_grant":      {sim.Text(400, `{"error":"invalid_grant","error_description":"m"}`), wait.Doubtful, 2 * minute, "key in google_credentials"},
		"408":                {sim.Text(408, ""), wait.Pending, 0, "HTTP 408"},
		"gateway":            {sim.Text(502, "<html><title>Bad Gateway</title></html>"), wait.Pending, 0, "HTTP 502 | Bad Gateway"},
		"reset":              {sim.Reset, wait.Pending, 0, "connection closed early"},
		"redirect":           {sim.Text(307, "", "Location", "/elsewhere"), wait.Doubtful, 2 * minute, "redirect to /elsewhere"},
		"login page":         {sim.LoginPage, wait.Doubtful, 2 * minute, "HTML page | Databricks - Sign In"},
		"empty":              {sim.Blank, wait.Doubtful, 2 * minute, "empty body"},
		"204":                {sim.Text(204, ""), wait.Doubtful, 2 * minute, "empty body"},
		"cut JSON":           {sim.Text(200, `{"id":"1"`), wait.Doubtful, 2 * minute, "not JSON"},
		"null":               {sim.Text(200, `null`), wait.Doubtful, 2 * minute, "another shape"},
		"array":              {sim.Text(200, `[]`), wait.Doubtful, 2 * minute, "another shape"},
		"404":                {sim.Text(404, "nope"), wait.Doubtful, 2 * minute, "HTTP 404 | nope"},
		"other 4xx":          {sim.APIError(409, "ABORTED", "m"), wait.Doubtful, minute, "HTTP 409 ABORTED"},
		"error in a 200":     {sim.Text(200, `{"id":"1","error_code":"TEMPORARILY_UNAVAILABLE"}`), wait.Pending, 0, "HTTP 200 TEMPORARILY"},
		"no field":           {sim.Text(200, `{}`), wait.Pending, 0, "with no id"},
		"blank field":        {sim.Text(200, `{"id":""}`), wait.Pending, 0, "with no id"},
		"mark and new field": {sim.Text(200, "\ufeff"+`{"id":"1","later":[]}`), wait.Ready, 0, ""},
	} {
		t.Run(name, func(t *testing.T) {
			ws := testenv.Workspace(t)
			ws.Script("", sim.Always(c.reply))
			seen := withToken(t, ws.URL).Read("identity")(t.Context())
			wantVerdict(t, seen, c.verdict, c.says)
			testenv.Equal(t, seen.Grace, c.grace)
			testenv.Equal(t, ws.Count(""), 1) // no retry, no redirect, no metadata fetch
		})
	}
}

func TestEveryCheckPassesOnlyOnAHealthyWorkspace(t *testing.T) {
	ws := testenv.Workspace(t)
	session := withToken(t, ws.URL)
	for _, name := range databricks.CheckNames() {
		wantVerdict(t, session.Read(name)(t.Context()), wait.Ready)
	}
	connections := map[string]bool{}
	for _, request := range ws.Requests("") {
		connections[request.From] = true
	}
	testenv.Equal(t, len(connections), ws.Count(""))

	ws.Script("", sim.Always(sim.Blank))
	for _, name := range databricks.CheckNames() {
		wantVerdict(t, session.Read(name)(t.Context()), wait.Doubtful)
	}
	ws.Script("", sim.Always(sim.Text(200, `{"versions":[],"node_types":null}`)))
	for _, name := range []string{"spark_versions", "node_types", "workspace_files", "metastore"} {
		wantVerdict(t, session.Read(name)(t.Context()), wait.Pending)
	}
}

func TestAnonymous(t *testing.T) {
	ws := testenv.Workspace(t)
	t.Setenv("DATABRICKS_TOKEN", sim.Token)
	identity := open(t, testenv.Client(), nil, databricks.Target{Host: host(t, ws.URL), Anonymous: true}).Read("identity")
	wantVerdict(t, identity(t.Context()), wait.Ready, "HTTP 401")
	testenv.Equal(t, ws.Requests("")[0].Header.Get("Authorization"), "")

	ws.Script("", sim.Times(1, sim.Text(http.StatusUnauthorized, "<html>Proxy login</html>")), sim.Always(sim.PrivateLink))
	wantVerdict(t, identity(t.Context()), wait.Doubtful, "does not look like")
	wantVerdict(t, identity(t.Context()), wait.Doubtful, "login page")
}

func TestARunawayReplyCostsOneAttemptAndBoundedMemory(t *testing.T) {
	for name, c := range map[string]struct {
		reply sim.Reply
		limit time.Duration
		says  string
	}{
		"endless":   {sim.Endless(1<<16, 0, false), time.Minute, "reply too large"},
		"gzip bomb": {sim.Endless(1<<20, 0, true), time.Minute, "reply too large"},
		"trickling": {sim.Endless(1, 10*time.Millisecond, false), time.Second, "no reply in time"},
	} {
		t.Run(name, func(t *testing.T) {
			ws := testenv.Workspace(t)
			ws.Script("", sim.Times(1, c.reply))
			identity := withToken(t, ws.URL).Read("identity")
			ctx, cancel := context.WithTimeout(t.Context(), c.limit)
			defer cancel()

			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			seen := identity(ctx)
			runtime.ReadMemStats(&after)
			testenv.Contains(t, seen.State, c.says)
			if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 80<<20 {
				t.Errorf("allocated %d MiB", allocated>>20)
			}
			wantVerdict(t, identity(t.Context()), wait.Ready)
		})
	}
}
