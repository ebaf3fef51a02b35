package provider_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

const allCanaries = `canaries = ["global_init_script", "dbfs", "workspace_file"]`

var storageLags = sim.APIError(400, "BAD_REQUEST",
	"com.microsoft.azure.storage.StorageException: The specified resource does not exist.")

// The dependent is this test binary, run by a provisioner, so that it needs no other program.
const dependentCall = "DEPENDENT_CALL"

func init() {
	if method, address, asked := strings.Cut(os.Getenv(dependentCall), " "); asked {
		request, _ := http.NewRequest(method, address, strings.NewReader(`{"name":"the real script"}`))
		request.Header.Set("Authorization", "Bearer "+sim.Token)
		response, err := http.DefaultClient.Do(request)
		if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusOK {
			os.Exit(1)
		}
		os.Exit(0)
	}
}

func TestTheReportedProblems(t *testing.T) {
	t.Parallel()
	down := func(times int) sim.Step {
		return sim.Times(times, sim.APIError(400, "TEMPORARILY_UNAVAILABLE", "Not yet"))
	}
	for name, c := range map[string]struct {
		route, dependent, remedy string
		script                   []sim.Step
	}{
		"Unity Catalog comes and goes": {"/unity-catalog/", "GET /api/2.1/unity-catalog/storage-credentials",
			`stable_for = "1s"`,
			[]sim.Step{down(3), sim.Times(5, nil), down(2), sim.Times(4, nil), down(3)}},
		"reads pass while writes fail": {"POST /global-init-scripts", "POST /api/2.0/global-init-scripts",
			`canaries = ["global_init_script"]`, []sim.Step{sim.Times(2, storageLags)}},
	} {
		t.Run(name, func(t *testing.T) {
			a, ws := accept(t), testenv.Started(t, sim.NewWorkspace(nil))
			ws.Script(c.route, c.script...)
			self, err := os.Executable()
			testenv.NoError(t, err)
			dependent := fmt.Sprintf(`resource "terraform_data" "dependent" {
  depends_on = [readiness_workspace_gate.this]
  provisioner "local-exec" {
    interpreter = [%q]
    command     = "call"
    environment = { %s = %q }
  }
}`, self, dependentCall, strings.Replace(c.dependent, " ", " "+ws.URL, 1))
			a.run(
				step{Config: withToken() + workspaceGate(ws.URL, `checks = ["identity"]`) + dependent,
					ExpectError: says("local-exec provisioner error")},
				step{Config: withToken() + workspaceGate(ws.URL, c.remedy) + dependent},
			)
			testenv.Lacks(t, fmt.Sprint(ws.Written()), "canary")
		})
	}
}

func TestCanariesAreRemovedAfterAnInterrupt(t *testing.T) {
	t.Parallel()
	ws := testenv.Workspace(t)
	for _, route := range []string{"POST /global-init-scripts", "/put", "/import"} {
		ws.Script(route, sim.Always(sim.After(sim.Hang)))
	}
	interrupt(t, testenv.NewProject(t, withToken()+workspaceGate(ws.URL, allCanaries)),
		func() bool { return len(ws.Written()) == 3 })
	testenv.Equal(t, len(ws.Written()), 0)
}

func federation(host string) string {
	return fmt.Sprintf("identity_federation {\naccount_host = %q\naccount_id = %q\nworkspace_id = %q\n}", host,
		sim.AccountID, sim.WorkspaceID)
}

func TestPrincipalsStayTextAndFewAtOnce(t *testing.T) {
	a, ws := accept(t), testenv.Workspace(t)
	groups := []string{`say "hi"`, `DOMAIN\team`, "数据 团队", `x" or displayName pr or "`, "R&D + 100%", "[ops]", "<b>"}
	var quoted []string
	for _, name := range groups {
		ws.AddPrincipal("Groups", "displayName", name)
		quoted = append(quoted, fmt.Sprintf("%q", name))
	}
	ws.AddPrincipal("Users", "userName", "o'brien+1@example.test")
	ws.AddPrincipal("ServicePrincipals", "applicationId", sim.ClientID)
	ws.AddPrincipal("ServicePrincipals", "displayName", "ci")
	var atOnce atomic.Int32
	ws.Script("/scim/", sim.Always(func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		if atOnce.Add(1) > 3 {
			t.Error("four SCIM calls at once")
		}
		time.Sleep(20 * time.Millisecond)
		atOnce.Add(-1)
		service.ServeHTTP(w, r)
	}))
	ws.Script("/Users", sim.Times(2, sim.Text(200, `{"totalResults":0}`)))

	a.run(step{Config: withToken() + workspaceGate(ws.URL,
		`system_schemas = ["Access", "billing", "compute", "lakeflow"]`, `timeouts { create = "30s" }`,
		fmt.Sprintf(`principals {
  groups = [%s]
  users = ["O'Brien+1@example.test"]
  service_principals = [%q, "ci"]
}`,
			strings.Join(quoted, ", "), sim.ClientID))})
	// The groups were not asked for again while the user was missing.
	found := ws.Requests("/Users")[2].At
	testenv.Equal(t, len(slices.DeleteFunc(ws.Requests("/Groups"),
		func(r sim.Request) bool { return r.At.After(found) })), 1)
}

func TestStorageBeforeAndAfterItsLocation(t *testing.T) {
	a, ws := accept(t), testenv.Workspace(t)
	config := func(run, more string) string {
		return withToken() + workspaceGate(ws.URL,
			`storage {
  credential = "la\"ke"
  url = "s3://lake/a b"
  read_only = true
  `+more+`
}`,
			`triggers = { run = "`+run+`" }`)
	}
	a.run(
		step{Config: config("1", `external_location = "lake"`)},
		step{PreConfig: func() { ws.AddLocation("lake") }, Config: config("2", ""),
			ExpectError: says("Name that location in storage.external_location")},
		step{Config: config("3", `external_location = "lake"`)},
	)
	testenv.Contains(t, ws.Requests("/validate")[1].Body,
		`{"storage_credential_name":"la\"ke","url":"s3://lake/a b","read_only":true}`)
}

func TestTheAccountHasItsOwnSignIn(t *testing.T) {
	a, ws, account := accept(t), testenv.Workspace(t), testenv.Workspace(t)
	testenv.DNS.Set("accounts.cloud.databricks.com", "A 127.0.0.1")
	gate := workspaceGate(ws.URL, federation(account.Named("accounts.cloud.databricks.com")),
		fmt.Sprintf("token_wo = %q", sim.Token))
	a.run(
		step{Config: withToken() + gate, ExpectError: says("cannot sign in to the account", "belongs to "+ws.URL)},
		step{Config: providerBlock(fmt.Sprintf("databricks {\nclient_id = %q\nclient_secret = %q\n}", sim.ClientID,
			sim.ClientSecret)) + gate},
	)
	testenv.Equal(t, account.Count("/oidc/accounts/"), 1)
	testenv.Lacks(t, fmt.Sprint(account.Requests("")), sim.Token)
}

func TestPrivateCIDRs(t *testing.T) {
	a, ws := accept(t), testenv.Workspace(t)
	const name = "private.example.test"
	var proxied atomic.Bool
	a.network.Proxy = func(*http.Request) (*url.URL, error) {
		if proxied.Load() {
			return url.Parse(ws.URL)
		}
		return nil, nil
	}
	oauth := providerBlock(fmt.Sprintf("databricks {\nclient_id = %q\nclient_secret = %q\n}", sim.ClientID,
		sim.ClientSecret))
	config := func(more string) string {
		return oauth + workspaceGate(ws.Named(name), `private_cidrs = ["127.0.0.0/29"]`, more)
	}
	testenv.DNS.Set(name, "A 127.0.0.1", "A 127.9.9.9")
	a.run(step{
		Config:      config(`timeouts { create = "2s" }`),
		ExpectError: says("is at [127.0.0.1 127.9.9.9], expected within [127.0.0.0/29]", "private DNS zone"),
	}, step{
		PreConfig: func() { proxied.Store(true) }, Config: config(""), ExpectError: says("the look-up is not ours to make"),
	}, step{
		PreConfig: func() {
			testenv.Equal(t, ws.Count(""), 0)
			proxied.Store(false)
			time.AfterFunc(time.Second, func() { testenv.DNS.Set(name, "A 127.0.0.1") })
		},
		Config: config(""),
	})
}

func TestDeepCheckValidation(t *testing.T) {
	const host, anonymous = `host = "h.example.test"; `, `host = "h.example.test"; anonymous = true; `
	wantRefusals(t, "readiness_workspace_gate", []refusal{
		{host + `private_cidrs = ["10.0.0.0/33"]`, "Invalid private_cidrs[0]", "like 10.20.0.0/24"},
		{host + `canaries = ["init_script"]`, "Invalid canaries[0]", `"global_init_script"?`},
		{host + `checks = []; canaries = []; principals { users = [] }`, "Invalid checks", "open at once"},
		{host + `storage { url = "s3://b" }`, "Invalid storage[0]", "needs credential"},
		{host + `storage {; credential = "c"; url = null; }`, "Invalid storage[0]", "needs url"},
		{host + block("storage", `credential = "c"; url = "lake"`), "Invalid storage[0].url", "s3://"},
		{host + strings.Replace(federation("a.example.test"), sim.AccountID, "../x", 1),
			"Invalid identity_federation.account_id", "does not look like"},
		{anonymous + allCanaries, "Invalid canaries", "anonymous"},
		{anonymous + `metastore_id = "m"`, "Invalid metastore_id", "anonymous"},
		{anonymous + `system_schemas = ["a"]`, "Invalid system_schemas", "anonymous"},
		{anonymous + `principals { users = ["a"] }`, "Invalid principals", "anonymous"},
		{anonymous + block("storage", `credential = "c"; url = "s3://b"`), "Invalid storage", "anonymous"},
		{anonymous + federation("a.example.test"), "Invalid identity_federation", "anonymous"},
		{body: anonymous + `checks = []; private_cidrs = ["10.0.0.1/8", "fd00::1"]; canaries = []`},
		{body: host + `checks = []; metastore_id = UNKNOWN; ` + unknownBlock("storage", `url = "s3://b"`) + unknownBlock("principals", "") +
			unknownBlock("identity_federation", `account_host = "a"; account_id = "b"; workspace_id = "c"`)},
		{body: host + allCanaries + `; ` + block("rules", `check = "canary"; status = [403]; verdict = "pending"`)},
	})
}
