package databricks_test

import (
	"context"
	"runtime"
	"testing"
	"time"

	"terraform-provider-readiness/internal/service/databricks/dbtest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestReplyTable(t *testing.T) {
	const minute = time.Minute
	for name, c := range map[string]struct {
		reply   sim.Reply
		verdict wait.Verdict
		grace   time.Duration
		says    string
	}{
		"no workers": {sim.NoWorkers, wait.Pending, 0, "HTTP 400 BAD_REQUEST | Current organization"},
		"no workers in HTML": {sim.Text(400, "<html><pre>UnknownWorkerEnvironmentException</pre></html>"), wait.Pending,
			0, "compute plane"},
		"unavailable as 403": {sim.APIError(403, "X", "Temporarily unavailable"), wait.Pending, 0, "still starting"},
		"SCIM limit": {sim.Text(500, `{"detail":"REQUEST_LIMIT_EXCEEDED: slow down","status":"500"}`),
			wait.Pending, 0, "throttling"},
		"plain text": {sim.Text(400, "RESOURCE_EXHAUSTED: quota"), wait.Pending, 0,
			"HTTP 400 RESOURCE_EXHAUSTED | quota"},
		"not propagated": {sim.APIError(403, "PERMISSION_NOT_PROPAGATED", "m"), wait.Pending, 0, "has not reached"},
		"storage lags": {sim.APIError(400, "X", "StorageException: The specified resource does not exist."),
			wait.Pending, 0, "own storage"},
		"DBFS off": {sim.APIError(403, "PERMISSION_DENIED", "Public DBFS root is disabled."), wait.Failed, 0,
			"Remove dbfs"},
		"feature off": {sim.APIError(404, "FEATURE_DISABLED", "m"), wait.Failed, 0, "does not have this feature"},
		"405":         {sim.Text(405, ""), wait.Failed, 0, "HTTP 405"},
		"501":         {sim.Text(501, ""), wait.Failed, 0, "HTTP 501"},
		"no metastore": {sim.APIError(404, "NOT_FOUND", "No metastore assigned for the current workspace."),
			wait.Pending, 0, "metastore assignment"},
		"not in workspace": {sim.APIError(400, "X", "Principal is not in workspace"), wait.Pending, 0,
			"assigned to the workspace"},
		"network": {sim.Text(403,
			`{"error_code":403,"message":"Unauthorized network access to workspace: 1"}`), wait.Doubtful, 10 * minute,
			"address 127.0.0.1"},
		"private link": {sim.PrivateLink, wait.Doubtful, 10 * minute,
			"302 to the login page | private-link-validation-error"},
		"no access": {sim.Text(403, `{"error":"User not authorized"}`), wait.Doubtful, 5 * minute,
			"HTTP 403 | User not authorized"},
		"401": {sim.Text(401, ""), wait.Doubtful, 2 * minute, "credentials were refused"},
		"bad token": {dbtest.BadToken, wait.Doubtful, 2 * minute,
			"HTTP 403 | Invalid access token. | The token is bad"},
		"other tenant": {sim.Text(400, `{"error_code":400,"message":"Expected iss claim to be: a, but was: b"}`),
			wait.Failed, 0, "another tenant"},
		"invalid_client": {sim.Text(401, `{"error":"invalid_client","error_description":"m"}`), wait.Doubtful,
			2 * minute, "not assigned to the workspace"},
		"invalid_grant": {sim.Text(400, `{"error":"invalid_grant","error_description":"m"}`), wait.Doubtful,
			2 * minute, "key in google_credentials"},
		"a scoped secret": {sim.Text(403, `{"error":"access_denied","error_description":"Scopes 'all-apis' are not assigned to the client 1"}`),
			wait.Failed, 0, "List the secret's own scopes"},
		"a scoped token": {sim.APIError(403, "403", "Provided access token does not have required scopes: scim"), wait.Failed, 0,
			"HTTP 403 | Provided access token does not have required scopes: scim | The token lacks the scope"},
		"a Google API is off": {sim.GoogleAPIDisabled, wait.Doubtful, 5 * minute, "not enabled in the Google project"},
		"408":                 {sim.Text(408, ""), wait.Pending, 0, "HTTP 408"},
		"gateway": {sim.Text(502, "<html><title>Bad Gateway</title></html>"), wait.Pending, 0,
			"HTTP 502 | Bad Gateway"},
		"reset": {sim.Reset, wait.Pending, 0, "connection closed early"},
		"redirect": {sim.Text(307, "", "Location", "/elsewhere"), wait.Doubtful, 2 * minute,
			"redirect to /elsewhere"},
		"login page": {sim.LoginPage, wait.Doubtful, 2 * minute, "HTML page | Databricks - Sign In"},
		"empty":      {sim.Blank, wait.Doubtful, 2 * minute, "empty body"},
		"204":        {sim.Text(204, ""), wait.Doubtful, 2 * minute, "empty body"},
		"cut JSON":   {sim.Text(200, `{"id":"1"`), wait.Doubtful, 2 * minute, "not JSON"},
		"null":       {sim.Text(200, `null`), wait.Doubtful, 2 * minute, "another shape"},
		"array":      {sim.Text(200, `[]`), wait.Doubtful, 2 * minute, "another shape"},
		"404":        {sim.Text(404, "nope"), wait.Doubtful, 2 * minute, "HTTP 404 | nope"},
		"other 4xx":  {sim.APIError(409, "ABORTED", "m"), wait.Doubtful, minute, "HTTP 409 ABORTED"},
		"error in a 200": {sim.Text(200, `{"id":"1","error_code":"TEMPORARILY_UNAVAILABLE"}`), wait.Pending, 0,
			"HTTP 200 TEMPORARILY"},
		"no field":           {sim.Text(200, `{}`), wait.Pending, 0, "with no id"},
		"blank field":        {sim.Text(200, `{"id":""}`), wait.Pending, 0, "with no id"},
		"mark and new field": {sim.Text(200, "\ufeff"+`{"id":"1","later":[]}`), wait.Ready, 0, ""},
	} {
		t.Run(name, func(t *testing.T) {
			ws := testenv.Workspace(t)
			ws.Script("", sim.Always(c.reply))
			seen := dbtest.Identity(dbtest.WithToken(t, ws.URL))(t.Context())
			dbtest.WantVerdict(t, seen, c.verdict, c.says)
			testenv.Equal(t, seen.Grace, c.grace)
			testenv.Equal(t, ws.Count(""), 1) // no retry, no redirect, no metadata fetch
		})
	}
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
			identity := dbtest.Identity(dbtest.WithToken(t, ws.URL))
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
			dbtest.WantVerdict(t, identity(t.Context()), wait.Ready)
		})
	}
}
