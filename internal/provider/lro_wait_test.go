package provider_test

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

const (
	theWait = "readiness_lro_wait.this"
	thing   = "/subscriptions/s/resourceGroups/my group/providers/Microsoft.Test/things/one"
	byID    = `resource_id = "` + thing + `"` + "\napi_version = \"2024-01-01\"\n"
)

type azureCloud struct {
	entra *sim.Entra
	*sim.ARM
}

func newAzure(t *testing.T) azureCloud {
	entra := testenv.Started(t, sim.NewEntra())
	return azureCloud{entra, testenv.Started(t, sim.NewARM(entra, sim.ARMScope))}
}

func (c azureCloud) signingIn(credential string) string {
	return providerBlock(azureSettings(c.entra, fmt.Sprintf("resource_manager_endpoint = %q\n%s", c.URL, credential)))
}

func (c azureCloud) wait(arguments ...string) string {
	return c.signingIn(bySecret) + lroWait(arguments...)
}

func lroWait(arguments ...string) string {
	return "resource \"readiness_lro_wait\" \"this\" {\n" + quick + strings.ReplaceAll(strings.Join(arguments, "\n"), "; ", "\n") + "\n}\n"
}

// trace is the requests so far, as "PUT one, GET poll".
func (c azureCloud) trace() string {
	var calls []string
	for _, request := range c.Requests("") {
		calls = append(calls, request.Method+" "+request.URL.Path[strings.LastIndex(request.URL.Path, "/")+1:])
	}
	return strings.Join(calls, ", ")
}

func TestOperationProtocol(t *testing.T) {
	t.Parallel()
	type routes = map[string][]sim.Reply
	const (
		put, patch = `start = { method = "PUT", body = "{}" }; `, `start = { method = "patch" }; `
		post, del  = `start = { method = "POST" }; `, `start = { method = "DELETE" }; `
		brief      = `grace = "30ms"; `
	)
	text, status, state := sim.Text, sim.Status, sim.Provisioning
	async, location := text(202, "", "Azure-AsyncOperation", "{origin}/poll"), text(202, "", "Location", "/poll")
	accepted, object, broken := text(202, ""), text(200, `{"id":7}`), sim.ARMError(500, "InternalServerError", "m")

	for name, c := range map[string]struct {
		arguments string
		routes    routes
		// trace is checked if set. outcome is words of the error, or "attribute=value" of a wait that passes.
		trace, outcome string
	}{
		"watching reads status first": {"", routes{"GET": {text(200, `{"status":"Running","properties":{"provisioningState":"Succeeded"}}`), status("completed")}},
			"GET one, GET one", "state=completed"},
		"a made-up word":          {`states = { ready = ["Splendid"], pending = ["Succeeded"] }`, routes{"GET": {state(200, "Succeeded"), state(200, "Splendid")}}, "", "state=Splendid"},
		"an unlisted word":        {`timeouts { create = "2s" }`, routes{"GET": {state(200, "Active")}}, "", `add: states = { ready = ["Active"] }`},
		"no state field":          {`timeouts { create = "2s" }`, routes{"GET": {object}}, "", `set until = "exists"`},
		"until exists":            {brief + `until = "exists"; export = { id = "id" }`, routes{"GET": {sim.NotFound, sim.NotFound, sim.NotFound, sim.NotFound, object}}, "", "output.id=7"},
		"until gone":              {`until = "gone"`, routes{"GET": {object, sim.ARMError(403, "No", "m"), broken, sim.Reset, text(410, "")}}, "", "attempts=5"},
		"a mistyped id":           {brief + `until = "gone"`, routes{"GET": {sim.ARMError(404, "SubscriptionNotFound", "m")}}, "", "Check the spelling"},
		"states override presets": {`preset = "vnet_peering"; states = { ready = ["Disconnected"] }`, routes{"GET": {text(200, `{"properties":{"peeringState":"Disconnected"}}`)}}, "", "state=Disconnected"},
		"error_path":              {`state_path = "s"; error_path = "why"`, routes{"GET": {text(200, `{"s":"Failed","why":"disk full"}`)}}, "", `s is "Failed": disk full`},

		"async beats the other headers and a stale body": {put, routes{
			"PUT":       {state(200, "Succeeded", "Location", "/no", "Operation-Location", "/no", "Azure-AsyncOperation", "/poll")},
			"GET /poll": {text(200, `{"status":"Running","properties":{"provisioningState":"Succeeded"}}`), sim.ARMError(400, "X", "m"), broken, status("Succeeded")}},
			"PUT one, GET poll, GET poll, GET poll, GET poll", "state=Succeeded"},
		"Operation-Location beats Location": {post + `states = { ready = ["Done"] }`, routes{
			"POST": {text(202, "", "Location", "/no", "Operation-Location", "/poll")}, "GET /poll": {status("Done")}}, "POST one, GET poll", "state=Done"},
		"a failure has all that ARM said": {put, routes{"PUT": {async}, "GET /poll": {text(200,
			`{"status":"Failed","error":{"code":"Quota","message":"Too many.","details":[{"code":"Cores","message":"Limit is 4"}]}}`)}},
			"", "Quota: Too many.|Cores: Limit is 4|request id: " + sim.RequestID},
		"no status":             {put + brief, routes{"PUT": {async}, "GET /poll": {state(200, "Succeeded")}}, "", "has no status|may still be running|sends the PUT again"},
		"a status that is cut":  {put + brief, routes{"PUT": {async}, "GET /poll": {text(200, `{"status":"Succeeded"`)}}, "", "not JSON"},
		"Location can move":     {del, routes{"DELETE": {location}, "GET /poll": {text(202, "", "Location", "next")}, "GET /next": {sim.NotFound, accepted, sim.Blank}}, "DELETE one, GET poll, GET next, GET next, GET next", "state="},
		"Location says Failed":  {post, routes{"POST": {location}, "GET /poll": {state(200, "Failed")}}, "", `is "Failed"`},
		"Location ends in 409":  {post, routes{"POST": {location}, "GET /poll": {sim.ARMError(409, "Conflict", "It clashed")}}, "POST one, GET poll", "409 Conflict: It clashed"},
		"Location is a page":    {post + brief, routes{"POST": {location}, "GET /poll": {sim.LoginPage}}, "", "HTML page"},
		"Location has an error": {post, routes{"POST": {location}, "GET /poll": {sim.ARMError(200, "Oops", "m")}}, "", "HTTP 200 with an error: Oops"},
		"a header is nonsense":  {put, routes{"PUT": {text(202, "", "Location", "http://[")}}, "PUT one", "Location is not a usable URL"},

		"PUT, 200 with no state":    {put, routes{"PUT": {object}}, "PUT one", "state="},
		"PATCH, 204":                {patch, routes{"PATCH": {text(204, "")}}, "PATCH one", "state="},
		"PUT, 201 with no state":    {put, routes{"PUT": {text(201, "{}")}, "GET": {accepted, object}}, "PUT one, GET one, GET one", "state="},
		"PUT, empty 200":            {put + brief, routes{"PUT": {sim.Blank}, "GET": {sim.Blank}}, "", "empty body"},
		"POST, done at once":        {post + `export = { id = "id" }`, routes{"POST": {object}}, "POST one", "output.id=7"},
		"POST, nothing to poll":     {post + `state_path = "s"`, routes{"POST": {object}}, "POST one", "nothing to poll"},
		"POST, bare 202":            {post, routes{"POST": {accepted}}, "POST one", "no polling header"},
		"POST, answered by a page":  {post, routes{"POST": {sim.LoginPage}}, "POST one", "HTML page"},
		"DELETE, bare 202":          {del, routes{"DELETE": {accepted}, "GET": {object, sim.NotFound}}, "DELETE one, GET one, GET one", "state="},
		"DELETE, then until gone":   {del + `until = "gone"`, routes{"DELETE": {sim.Blank}, "GET": {object, sim.NotFound}}, "DELETE one, GET one, GET one", "state="},
		"DELETE, lost and repeated": {del, routes{"DELETE": {sim.Reset, sim.NotFound}}, "DELETE one, DELETE one", "state="},

		"state_path moves the table to the resource": {put + `state_path = "s"; states = { ready = ["Running"] }`, routes{
			"PUT": {async}, "GET /poll": {status("Running"), status("Succeeded")}, "GET": {object, text(200, `{"s":"Running"}`)}},
			"PUT one, GET poll, GET poll, GET one, GET one", "state=Running"},
		"a timeout on the resource": {put + `state_path = "s"; timeouts { create = "2s" }`, routes{"PUT": {async}, "GET /poll": {status("Succeeded")}, "GET": {object}},
			"", "no value at s|sends the PUT again"},
		"export reads a POST's result": {post + `export = { all = "@" }`, routes{
			"POST": {text(202, "", "Azure-AsyncOperation", "/poll", "Location", "/result")}, "GET /poll": {status("Succeeded")}, "GET /result": {object}},
			"POST one, GET poll, GET result", `output.all={"id":7}`},
		"a missing export is awaited": {`export = { ip = "ip" }`, routes{"GET": {status("Succeeded"), text(200, `{"status":"Succeeded","ip":"10.0.0.1"}`)}}, "", "output.ip=10.0.0.1"},

		"POST is resent when not accepted": {post, routes{"POST": {text(429, ""), text(503, ""), sim.ARMError(409, "AnotherOperationInProgress", "m"), object}}, "POST one, POST one, POST one, POST one", "state="},
		"POST is not resent after a 500":   {post + `rules = [{ status = [500], verdict = "pending" }]`, routes{"POST": {broken}}, "POST one", "start.idempotent|may still be running"},
		"PATCH is not resent when lost":    {patch, routes{"PATCH": {sim.Reset}}, "PATCH one", "may have been accepted"},
		"unless it is idempotent":          {`start = { method = "POST", idempotent = true }`, routes{"POST": {broken, sim.Reset, object}}, "POST one, POST one, POST one", "state="},
		"PUT is resent":                    {put, routes{"PUT": {broken, sim.Reset, object}}, "PUT one, PUT one, PUT one", "state="},
		"a bad request fails at once":      {put, routes{"PUT": {sim.ARMError(400, "InvalidSku", "No such SKU")}}, "PUT one", "PUT: HTTP 400 InvalidSku: No such SKU"},
	} {
		t.Run(name, func(t *testing.T) {
			a, arm := accept(t), newAzure(t)
			for route, replies := range c.routes {
				if !strings.Contains(route, " ") {
					route += " " + thing
				}
				arm.On(route, replies...)
			}
			only := step{Config: arm.wait(byID, `headers = { x-team = "data" }`, c.arguments)}
			if attribute, value, _ := strings.Cut(c.outcome, "="); attribute == c.outcome || strings.Contains(attribute, " ") {
				only.ExpectError = says(strings.Split(c.outcome, "|")...)
			} else {
				only.Check = then(theWait, func(got map[string]string) { testenv.Equal(t, got[attribute], value) })
			}
			a.run(only)
			if c.trace != "" {
				testenv.Equal(t, arm.trace(), c.trace)
			}
			for _, request := range arm.Requests("") {
				testenv.Equal(t, request.Header.Get("X-Team"), "data")
			}
		})
	}
}

func TestTheSyncJobIsSentOnlyWhenItShouldBe(t *testing.T) {
	a, arm := accept(t), newAzure(t)
	job := func(word string) sim.Reply {
		return sim.Text(200, `{"properties":{"provisioningState":"`+word+`","sourceControlSyncJobId":"j1","key":"never-stored"}}`)
	}
	arm.On("PUT "+thing, sim.Provisioning(201, "New"))
	arm.On("GET "+thing, job("Running"), job("Completed"))
	const preset, start = `preset = "automation_sync_job"`, `start = { method = "PUT", body = jsonencode({ commitId = "" }) }`
	puts := func(count int) func(map[string]string) {
		return func(got map[string]string) {
			testenv.Equal(t, arm.Count("PUT /"), count)
			testenv.Equal(t, got["state"], "Completed")
			testenv.Lacks(t, fmt.Sprint(got), "never-stored")
		}
	}
	respelled := fmt.Sprintf("resource_id = %q; api_version = \"2025-01-01\"", strings.ToUpper(strings.ReplaceAll(thing[1:], " ", "%20")))
	a.run(
		step{Config: arm.wait(byID, preset, start), Check: then(theWait, puts(1))},
		step{Config: arm.wait(byID, preset, start, `export = { job = "properties.sourceControlSyncJobId" }`),
			Check: then(theWait, func(got map[string]string) { puts(1)(got); testenv.Equal(t, got["output.job"], "j1") })},
		step{Config: arm.wait(respelled, preset, `start = { method = "put", body = "{ \"commitId\": \"\" }" }`), Check: then(theWait, puts(1))},
		step{Config: arm.wait(byID, preset, `start = { method = "PUT", body = jsonencode({ commitId = "2" }) }`),
			ConfigPlanChecks: plans(theWait, plancheck.ResourceActionUpdate), Check: then(theWait, puts(2))},
		step{Config: arm.wait(byID, preset, `start = { method = "PUT", body = jsonencode({ commitId = "2" }) }`, `triggers = { run = "2" }`), Check: then(theWait, puts(3))},
	)
	testenv.Equal(t, arm.Count("PUT /"), 3)
	testenv.Equal(t, arm.Requests("PUT /")[0].Body, `{"commitId":""}`)
}

func TestAfterAPostAChangeOfTableKeepsTheResults(t *testing.T) {
	a, arm := accept(t), newAzure(t)
	arm.On("POST "+thing, sim.Status("Succeeded"))
	kept := then(theWait, func(got map[string]string) { testenv.Equal(t, got["output.name"]+got["state"], "op-1Succeeded") })
	a.run(
		step{Config: arm.wait(byID, `start = { method = "POST" }; export = { name = "name" }`), Check: kept},
		step{Config: arm.wait(byID, `start = { method = "POST" }; export = { other = "x" }; states = { failed = ["Succeeded"] }`), Check: kept},
	)
	testenv.Equal(t, arm.trace(), "POST one")
}

func TestWhereTheTokenGoes(t *testing.T) {
	a, arm, other := accept(t), newAzure(t), testenv.Started(t, sim.NewServer(sim.TLS()))
	vault := testenv.Started(t, sim.NewARM(arm.entra, "https://vault.azure.net/.default"))
	vault.On("GET /certificates/c", sim.Status("completed"))
	other.Script("", sim.Always(sim.Status("Succeeded")))
	signature := "c2lnbmF0dXJl" + strings.Repeat("Ab%2B", 800)
	query := "?z=1&sig=" + signature + "&a=%7e"
	replies := func(first sim.Reply) func() { return func() { arm.On("PUT "+thing, first) } }
	put := func(run string) string {
		return arm.wait(byID, `start = { method = "PUT" }; grace = "0s"; triggers = { run = "`+run+`" }`)
	}

	testenv.DNS.Set("arm.example.test", "A 127.0.0.1")
	testenv.DNS.Set("west.arm.example.test", "A 127.0.0.1")
	arm.On("GET /poll", sim.Echo(400), sim.Status("Succeeded"))
	a.run(step{
		PreConfig: replies(sim.Text(202, "", "Location", other.URL+"/poll"+query)), Config: put("1"),
		ExpectError: says("Location points at another origin: " + other.URL),
	}, step{
		PreConfig: replies(sim.Provisioning(200, "Succeeded", "Location", other.URL+"/poll"+query)), Config: put("2"),
	}, step{
		PreConfig: replies(sim.Text(202, "", "Azure-AsyncOperation", "/poll"+query)), Config: put("3"), ExpectError: says("HTTP 400"),
	}, step{
		PreConfig: replies(sim.Text(202, "", "Azure-AsyncOperation", arm.Named("west.arm.example.test")+"/poll"+query)),
		Config:    strings.Replace(put("4"), arm.URL, arm.Named("arm.example.test"), 1),
	}, step{
		Config: arm.wait(`url = "` + other.URL + `/x"`), ExpectError: says("is not ARM", "Set scope"),
	}, step{
		Config: arm.wait(`url = "`+vault.URL+`/certificates/c?api-version=7.4"`, `api_version = "1"; scope = "https://vault.azure.net"`),
	}, step{
		PreConfig: func() { testenv.Equal(t, other.Count(""), 0) },
		Config:    arm.wait(`url = "` + other.URL + `/x"; anonymous = true`),
	})
	testenv.Lacks(t, a.said(), "c2lnbmF0dXJl")
	testenv.Equal(t, "?"+arm.Requests("/poll")[1].URL.RawQuery, query)
	testenv.Equal(t, vault.Requests("")[0].URL.RawQuery, "api-version=7.4")
	testenv.Equal(t, other.Requests("")[0].Header.Get("Authorization"), "")
}

func TestAzureSignInThroughTheProviderBlock(t *testing.T) {
	t.Parallel()
	pipeline := testenv.Started(t, sim.NewPipeline())
	certificate, key := sim.Application()
	bundle := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})...)
	request := fmt.Sprintf("use_oidc = true, oidc_request_url = %q, oidc_request_token = %q", pipeline.URL, sim.RequestToken)
	for name, credential := range map[string]string{
		"secret":       bySecret,
		"certificate":  fmt.Sprintf("client_certificate_path = %q", testenv.File(t, "app.pem", string(bundle))),
		"OIDC token":   fmt.Sprintf("use_oidc = true, oidc_token = %q", sim.Assertion),
		"OIDC file":    fmt.Sprintf("use_oidc = true, oidc_token_file_path = %q", testenv.File(t, "token", sim.Assertion)),
		"GitHub":       request,
		"Azure DevOps": request + `, ado_pipeline_service_connection_id = "c"`,
	} {
		t.Run(name, func(t *testing.T) {
			a, arm := accept(t), newAzure(t)
			arm.entra.SetLifetime(2 * time.Second)
			arm.Play("GET "+thing, sim.For(2100*time.Millisecond, sim.Status("Running")), sim.Always(sim.Status("Succeeded")))
			a.run(step{Config: arm.signingIn(credential) + lroWait(byID)})
			testenv.Equal(t, arm.entra.Count("/token") > 1, true)
		})
	}
}

func TestASecretBodyStaysSecret(t *testing.T) {
	t.Parallel()
	arm := newAzure(t)
	arm.On("PUT "+thing, sim.ARMError(400, "BadPassword", "The password hunter2-value is weak"), sim.Provisioning(200, "Succeeded"))
	project := testenv.NewProject(t, arm.wait(byID, `start = { method = "PUT", body_wo = jsonencode({ password = var.password }) }`)+
		"variable \"password\" { ephemeral = true }")
	project.Env = []string{"TF_VAR_password=hunter2-value", "TF_LOG=TRACE"}
	refused := project.Fail("apply")
	testenv.Contains(t, refused, "The password [redacted] is weak")
	testenv.Lacks(t, refused+project.Run("apply")+project.Read("terraform.tfstate"), "hunter2")
	testenv.Contains(t, arm.Requests("PUT /")[1].Body, "hunter2-value")

	project.Env = []string{"TF_VAR_password=rotated"}
	project.Run("plan", "-detailed-exitcode")
}

func TestOperationValidation(t *testing.T) {
	const id = `resource_id = "/subscriptions/s"; api_version = "1"; `
	wantRefusals(t, "readiness_lro_wait", []refusal{
		{``, "Invalid resource_id", "nothing to wait for"},
		{id + `url = "https://h"`, "Invalid url", "together with resource_id"},
		{`resource_id = "/subscriptions/s"`, "Invalid api_version", "resource_id needs it"},
		{`resource_id = "/subscriptions/s"; api_version = "1&x=2"`, "Invalid api_version", "only the version"},
		{`url = "management.azure.com/x"`, "Invalid url", "https://"},
		{`url = "http://h.example.test"`, "Invalid url", "plain HTTP"},
		{id + `states = { ready = ["Done"], failed = [" done"] }`, "Invalid states.ready[0]", "in failed too"},
		{id + `state_path = "properties..x"`, "Invalid state_path", "JMESPath"},
		{id + `export = { a = "[" }`, `Invalid export["a"]`, "JMESPath"},
		{id + `start = { method = "PUT", body = "a=b" }`, "Invalid start.body", "jsonencode"},
		{id + `start = { method = "PUT", body = "1", body_wo = "1" }`, "Invalid start.body_wo", "together with body"},
		{id + `start = { method = "GET" }`, "Invalid start.method", "PUT, PATCH"},
		{id + `start = { method = "PUT" }; until = "gone"`, "Invalid until", "does not lead to"},
		{id + `until = "exists"; preset = "vnet_peering"`, "Invalid preset", "does not read it"},
		{id + `preset = "vnet_peer"`, "Invalid preset", `"vnet_peering"?`},
		{id + `headers = { a = "1\nb: 2" }`, `Invalid headers["a"]`, "line break"},
		{id + `scope = "https://vault.azure.net"`, "Invalid scope", "together with resource_id"},
		{id + `headers = { authorization = "x" }; anonymous = true`, "saved in state", "headers_wo"},
		{body: `resource_id = UNKNOWN; url = UNKNOWN; start = UNKNOWN; states = UNKNOWN; export = UNKNOWN; headers = { a = UNKNOWN }`},
	})
}
