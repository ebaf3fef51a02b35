package gate_test

import (
	"strings"
	"testing"
	"testing/synctest"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/drain"
	"terraform-provider-readiness/internal/gate/endpoint"
	"terraform-provider-readiness/internal/gate/operation"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestWhatEndsAnOperation(t *testing.T) {
	const put, post, del = `start = { method = "PUT" }; `, `start = { method = "POST" }; `, `start = { method = "DELETE" }; `
	const passDone = `rules = [{ message_regex = "Done", verdict = "ready" }]; `
	text, ok := sim.Text, func(body string) sim.Reply { return sim.Text(200, body) }
	async, location, accepted := text(202, "", "Azure-AsyncOperation", "/poll"), text(202, "", "Location", "/poll"), text(202, "")
	at := func(first sim.Reply, polls ...sim.Reply) routes { return routes{"POST": {first}, "GET /poll": polls} }
	replicas := func(addresses string) sim.Reply {
		return ok(`{"properties":{"replicaSets":[{"serviceStatus":"Running","domainControllerIpAddress":` + addresses + `}]}}`)
	}

	for name, c := range map[string]struct {
		arguments string
		routes    routes
		requests  int
		// says is empty for a wait that opens.
		says string
	}{
		"POST, an error in a 200": {post, routes{"POST": {ok(`{"error":{"code":"Boom"}}`)}}, 1, "HTTP 200 with an error: Boom"},
		"POST, a pending word": {post + `states = { pending = ["Running"] }`, routes{"POST": {sim.Status("Running")}},
			1, "nothing to poll"},
		"POST, a word of its own":  {post, routes{"POST": {sim.Status("Disabled")}}, 1, ""},
		"POST, XML":                {post, routes{"POST": {ok("<publishData/>")}}, 1, ""},
		"POST, an XML error":       {post, routes{"POST": {ok("<Error><Code>Boom</Code></Error>")}}, 1, "Boom"},
		"POST, no real error":      {post, routes{"POST": {ok(`{"error":{"code":"None","message":"No error"}}`)}}, 1, ""},
		"DELETE, the old resource": {del, routes{"DELETE": {sim.Provisioning(200, "Failed")}}, 1, ""},
		"DELETE, an error":         {del, routes{"DELETE": {ok(`{"Error":{"Code":"Locked"}}`)}}, 1, "Locked"},

		"Location, capital Status":   {post, at(location, ok(`{"Status":"Failed"}`)), 2, `status is "Failed"`},
		"Location, an error as text": {post, at(location, ok(`{"error":"deployment failed"}`)), 2, "deployment failed"},
		"Location, capital P": {post,
			at(location, ok(`{"properties":{"ProvisioningState":"Creating"}}`), sim.Blank), 3, ""},
		"Location, its own success":     {post, at(location, ok(`{"status":"TestSucceeded","error":null}`)), 2, ""},
		"Location, its own failure":     {post, at(location, ok(`{"status":"TestFailed"}`)), 2, "TestFailed"},
		"Location, a stale word at 200": {post, at(location, accepted, sim.Status("InProgress")), 3, ""},
		"Location, that never says 202": {post, at(location, sim.Status("InProgress"), sim.Status("Succeeded")), 3, ""},
		"Location, Succeeded in a 202":  {post, at(location, text(202, `{"status":"Succeeded"}`), sim.Blank), 3, ""},
		"async, capital Status": {post, at(async, ok(`{"Status":"Failed","Error":{"Code":"Quota"}}`)), 2,
			`"Failed": Quota`},
		"async, 202 with no status": {post + `grace = "0s"`, at(async, accepted, sim.Status("Succeeded")), 3, ""},
		"async, a leftover error": {post + `export = { s = "status" }`,
			at(async, ok(`{"status":"Succeeded","error":{"code":"NotLatest"}}`)), 2, ""},
		"PUT, a wrong Location": {put, routes{"PUT": {text(201, "{}", "Location", "https://elsewhere.example.test/x")},
			"GET": {sim.Provisioning(200, "Creating"), sim.Provisioning(200, "Succeeded")}}, 3, ""},

		"a preset on a failed resource": {`preset = "kusto_cluster"`,
			routes{"GET": {ok(`{"properties":{"provisioningState":"Failed","state":"Running"}}`)}}, 1,
			`provisioningState is "Failed"`},
		"domain controllers": {`preset = "domain_services"`,
			routes{"GET": {replicas("null"), replicas(`["a"]`), replicas(`["a","b"]`)}}, 3, ""},
		"a suspended job": {put + `preset = "automation_job"`,
			routes{"PUT": {sim.Provisioning(201, "Processing", "Location", thing+"?api-version=1")},
				"GET": {ok(`{"properties":{"provisioningState":"Suspended","status":"Suspended","exception":"It threw"}}`)}},
			2, `"Suspended": It threw`},
		"a feature that awaits approval": {`preset = "feature_registration"; timeouts = { create = "1ms" }`,
			routes{"GET": {ok(`{"properties":{"state":"Pending"}}`)}}, 2, "approve this feature"},

		"a rule passes the status alone": {put + passDone + `preset = "vnet_peering"`,
			routes{"PUT": {async}, "GET /poll": {sim.Status("Done")},
				"GET": {ok(`{"properties":{"peeringState":"Disconnected"}}`)}}, 3, `"Disconnected"`},
		"a rule does not skip an export": {passDone + `export = { ip = "ip" }`,
			routes{"GET": {sim.Status("Done"), ok(`{"status":"Done","ip":"1"}`)}}, 2, ""},
		"a rule passes the start alone": {put + `rules = [{ status = [409], verdict = "ready" }]; export = { ip = "ip" }`,
			routes{"PUT": {sim.ARMError(409, "Exists", "m")}, "GET": {ok(`{"ip":"1"}`)}}, 2, ""},
		"a rule accepts a bare 202": {post + `rules = [{ status = [202], verdict = "ready" }]`, routes{"POST": {accepted}}, 1, ""},

		"gone, by ARM's header": {`until = "gone"`, routes{"GET": {text(404, "")}}, 1, ""},
		"gone, with no subscription": {`until = "gone"; grace = "0s"`,
			routes{"GET": {sim.ARMError(404, "MissingSubscription", "m")}}, 1, "Check the spelling"},
	} {
		t.Run(name, func(t *testing.T) {
			cloud := newCloud(t)
			for route, replies := range c.routes {
				if !strings.Contains(route, " ") {
					route += " " + thing
				}
				cloud.arm.On(route, replies...)
			}
			synctest.Test(t, func(t *testing.T) {
				outcome, said := cloud.run(t, operation.Definition, gate.Create, byID+c.arguments)
				testenv.Equal(t, outcome.Failure == nil, c.says == "")
				testenv.Equal(t, cloud.arm.Count(""), c.requests)
				testenv.Contains(t, said, c.says)
			})
		})
	}
}

func TestAzureHintsFollowTheMessage(t *testing.T) {
	const moreTime = "If it only needs longer"
	const vault = `http = [{ url = "https://management.azure.com/x?sig=1", auth = "azure", scope = "` + sim.ARMScope + `" }]; `
	firewall := sim.Text(403, `{"error":{"code":"Forbidden","message":"Client address is not authorized","innererror":{"code":"ForbiddenByFirewall"}}}`)
	link := sim.Text(200, `{"properties":{"serviceAssociationLinks":[{"id":"AppServiceLink","properties":{"linkedResourceType":"Microsoft.Web/serverfarms"}}]}}`)
	for name, c := range map[string]struct {
		definition  *gate.Definition
		op          gate.Operation
		arguments   string
		reply       sim.Reply
		says, lacks string
	}{
		"a firewall": {endpoint.Definition, gate.Create, vault, firewall,
			"(ForbiddenByFirewall)|private endpoint|https://management.azure.com/x", "lacks a role"},
		"a rule on a code": {endpoint.Definition, gate.Create,
			vault + `rules = [{ error_code = "ForbiddenByFirewall", verdict = "failed" }]`, firewall, "rules[0]", moreTime},
		"XML": {endpoint.Definition, gate.Create, vault,
			sim.Text(403, "<Error><Code>AuthorizationPermissionMismatch</Code><Message>No.</Message></Error>"),
			"HTTP 403 AuthorizationPermissionMismatch: No.|lacks a role|" + moreTime, "firewall"},
		"an error in a 200": {endpoint.Definition, gate.Create, vault, sim.Text(200, `{"error":{"code":"Boom"}}`),
			"HTTP 200 Boom", "sig="},
		"a rule with no auth": {endpoint.Definition, gate.Create,
			`http = [{ url = "https://management.azure.com/x" }]; rules = [{ error_code = "Boom", verdict = "failed" }]`,
			sim.ARMError(500, "Boom", "m"), "rules[0]", moreTime},
		"a mistyped id": {operation.Definition, gate.Create, byID, sim.ARMError(404, "InvalidResourceType", "m"),
			"spelling|" + thing, moreTime},
		"a foreign 404": {operation.Definition, gate.Create, byID + `until = "gone"`, sim.Text(404, "404 page not found"),
			"not Azure's|proxy", "exists"},
		"a service link": {drain.Definition, gate.Delete, `azure = { subnet_ids = ["` + subnet + `"] }`, link,
			"AppServiceLink, made by Microsoft.Web/serverfarms|20 minutes", "intent"},
	} {
		t.Run(name, func(t *testing.T) {
			cloud := newCloud(t)
			cloud.arm.Script("", sim.Always(c.reply))
			synctest.Test(t, func(t *testing.T) {
				_, said := cloud.run(t, c.definition, c.op, c.arguments)
				testenv.Contains(t, said, strings.Split(c.says, "|")...)
				testenv.Lacks(t, said, c.lacks)
			})
		})
	}
}
