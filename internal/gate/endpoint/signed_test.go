package endpoint_test

import (
	"net/http"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/gate/endpoint"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// answer gives every request but a sign-in the reply, or a web page if a redirect led to /next.
func answer(c *gatetest.Cloud, reply sim.Reply) {
	c.Script(sim.Always(func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		switch {
		case strings.Contains(r.URL.Path, "/oidc/"), strings.Contains(r.URL.Path, "/.well-known/"):
			service.ServeHTTP(w, r)
		case r.URL.Path == "/next":
			sim.Text(200, "<html><title>Shop</title></html>")(w, r, service)
		default:
			reply(w, r, service)
		}
	}))
}

func TestSignedChecksTellTheServiceFromOthers(t *testing.T) {
	const (
		api     = `auth = "databricks", url = "https://one.cloud.databricks.com/api/2.0/x"`
		file    = `auth = "databricks", url = "https://one.cloud.databricks.com/api/2.0/fs/files/a.html"`
		app     = `auth = "databricks", url = "https://one.cloud.databricks.com/driver-proxy/"`
		arm     = `auth = "azure", url = "https://management.azure.com/x", scope = "` + sim.ARMScope + `"`
		vault   = `auth = "azure", url = "https://mine.vault.azure.net/x", scope = "https://vault.azure.net/.default"`
		blob    = `auth = "azure", url = "https://mine.blob.core.windows.net/c/a", scope = "https://storage.azure.com/.default"`
		ownApp  = `auth = "azure", url = "https://mine.example.test/", scope = "api://shop/.default"`
		gone    = `, status = [404]`
		follows = `, follow_redirects = true`
		page    = "<html><title>Shop</title></html>"
	)
	text := sim.Text
	to := func(location string) sim.Reply { return text(302, "", "Location", location) }
	for name, c := range map[string]struct {
		entry     string
		reply     sim.Reply
		complaint string
	}{
		"a missing table":           {api + gone, sim.APIError(404, "TABLE_DOES_NOT_EXIST", "m"), ""},
		"a missing user":            {api + gone, text(404, `{"schemas":["urn:ietf:params:scim:api:messages:2.0:Error"],"status":"404"}`), ""},
		"a missing file":            {file + gone + `, method = "HEAD"`, text(404, "", "X-Databricks-Org-Id", "1"), ""},
		"a file that is HTML":       {file, text(200, page, "X-Databricks-Org-Id", "1"), ""},
		"metrics":                   {api + `, body_regex = "cpu"`, text(200, "cpu 1", "X-Databricks-Org-Id", "1"), ""},
		"a state and an error":      {api + `, state_path = "s", states = { ready = ["over"] }`, text(200, `{"s":"over","error":"e"}`), ""},
		"an app's page":             {app + follows, to("/next"), ""},
		"an app's own 404":          {app + gone, text(404, `{"detail":"Not Found"}`), ""},
		"an Azure app's page":       {ownApp + follows, to("/next"), ""},
		"an Azure app's text":       {ownApp, text(200, "Healthy"), ""},
		"a blob that is HTML":       {blob, text(200, page, "x-ms-request-id", "1"), ""},
		"a missing secret":          {vault + gone, sim.ARMError(404, "SecretNotFound", "m"), ""},
		"a null that is asked for":  {api + `, body_regex = "^null$"`, text(200, "null"), ""},
		"a blank that is asked for": {arm + `, body_regex = "^$"`, text(200, ""), ""},
		"the account's reply":       {api, text(200, "[]", "Server", "databricks"), ""},
		"a resource with no header": {arm, text(200, `{"id":"/subscriptions/s"}`), ""},

		"a gateway's JSON":         {api, text(200, `{"status":"ok"}`), "none of Databricks' headers"},
		"a gateway's list":         {api, text(200, `[]`), "none of Databricks' headers"},
		"a pattern for anything":   {api + `, body_regex = ".*"`, text(200, "null"), "none of Databricks' headers"},
		"an error that matches":    {api + `, body_regex = "busy"`, text(200, `{"error":"busy"}`), "busy"},
		"a gateway's JSON for ARM": {arm, text(200, `{"status":"ok"}`), "HTTP 200"},
		"a gateway with a name":    {arm, text(200, `{"status":"ok","name":"edge","id":"7"}`), "HTTP 200"},
		"a proxy's 404":            {api + gone, text(404, page), "HTTP 404 that is not the API's"},
		"a mistyped API":           {api + gone, sim.APIError(404, "ENDPOINT_NOT_FOUND", "No API found"), "does not say that the object"},
		"no metastore":             {api + gone, sim.APIError(404, "METASTORE_DOES_NOT_EXIST", "No metastore assigned"), "No metastore"},
		"a mistyped subscription":  {arm + gone, sim.ARMError(404, "SubscriptionNotFound", "m"), "Check the spelling"},
		"a bare 404 for a vault":   {vault + gone, text(404, "not found"), "not the API's"},
		"a proxy's 404 for an app": {ownApp + gone, text(404, page), "not the API's"},
		"a page for the API":       {api + follows, to("/next"), "HTML page"},
		"a private link":           {api + follows, sim.PrivateLink, "refuses this network"},
		"an app's login":           {app + follows, to("/login.html?next=/"), "to a sign-in page"},
		"a listed login redirect":  {ownApp + `, status = [302]`, to("/.auth/login/aad"), "to a sign-in page"},
		"a login page in place":    {ownApp + `, body_regex = "html"`, sim.LoginPage, "sign-in page"},
		"a page somewhere else":    {ownApp + follows, to("https://mine.other.test/next"), "from another origin"},
		"a login, with no auth":    {`url = "https://mine.example.test/"`, to("/users/sign_in"), "sign-in page"},
	} {
		gatetest.InVirtualTime(t, name, func(t *testing.T, cloud *gatetest.Cloud) {
			answer(cloud, c.reply)
			if ended := cloud.Wait(t, endpoint.Definition, "http = [{ "+c.entry+` }]; timeouts = { create = "9s" }`); c.complaint == "" {
				ended.Opens()
			} else {
				testenv.Lacks(t, ended.Fails(c.complaint).Said, "follow_redirects")
			}
		})
	}
	gatetest.InVirtualTime(t, "a rule accepts what is refused", func(t *testing.T, c *gatetest.Cloud) {
		answer(c, text(404, page))
		c.Wait(t, endpoint.Definition, "http = [{ "+api+gone+` }]; rules = [{ status = [404], verdict = "ready" }]`).Opens()
	})
}

func TestTheServicesReasonIsShownAndNotSaved(t *testing.T) {
	const (
		reason = "Clusters are failing to launch"
		state  = `state_path = "state", states = { ready = ["RUNNING"], failed = ["DEAD"] }`
	)
	for name, c := range map[string]struct {
		entry  string
		status int
		body   string
	}{
		"pending":        {state, 200, `{"state":"STARTING","health":{"status":"FAILED","summary":"` + reason + `"}}`},
		"failed":         {state, 503, `{"state":"DEAD","properties":{"error":{"message":"` + reason + `"}}}`},
		"a path":         {state + `, error_path = "why[0]"`, 200, `{"state":"STARTING","why":["` + reason + `"],"message":"private"}`},
		"with a pattern": {`body_regex = "v2", error_path = "why"`, 200, `{"why":"` + reason + `","key":"private"}`},
		"on an error":    {`error_path = "why"`, 503, `{"key":"private","why":"` + reason + `"}`},
	} {
		gatetest.InVirtualTime(t, name, func(t *testing.T, cloud *gatetest.Cloud) {
			answer(cloud, sim.Text(c.status, c.body))
			arguments := httpCheck("https://mine.example.test/", c.entry) + `timeouts = { create = "9s" }`
			testenv.Lacks(t, cloud.Wait(t, endpoint.Definition, arguments).Fails(reason).Said, "private")
			summary := cloud.Wait(t, endpoint.Definition, arguments+`; on_failure = "warn"`).Opens().Result("summary")
			testenv.Contains(t, summary, "for https://mine.example.test (")
			testenv.Lacks(t, summary, reason)
		})
	}
}
