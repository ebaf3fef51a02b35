package operation_test

import (
	"strings"
	"testing"
	"testing/synctest"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/operation"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestWhatEndsAnOperation(t *testing.T) {
	const put, post, del = `start = { method = "PUT" }; `, `start = { method = "POST" }; `, `start = { method = "DELETE" }; `
	const passDone = `rules = [{ message_regex = "Done", verdict = "ready" }]; `
	text, ok := sim.Text, func(body string) sim.Reply { return sim.Text(200, body) }
	async, location, accepted := text(202, "", "Azure-AsyncOperation", "/poll"), text(202, "", "Location", "/poll"), text(202, "")
	at := func(first sim.Reply, polls ...sim.Reply) gatetest.Routes {
		return gatetest.Routes{"POST": {first}, "GET /poll": polls}
	}
	replicas := func(addresses string) sim.Reply {
		return ok(`{"properties":{"replicaSets":[{"serviceStatus":"Running","domainControllerIpAddress":` + addresses + `}]}}`)
	}

	for name, c := range map[string]struct {
		arguments string
		routes    gatetest.Routes
		requests  int
		// says is empty for a wait that opens.
		says string
	}{
		"POST, an error in a 200": {post, gatetest.Routes{"POST": {ok(`{"error":{"code":"Boom"}}`)}}, 1, "HTTP 200 with an error: Boom"},
		"POST, a pending word": {post + `states = { pending = ["Running"] }`, gatetest.Routes{"POST": {sim.Status("Running")}},
			1, "nothing to poll"},
		"POST, a word of its own":  {post, gatetest.Routes{"POST": {sim.Status("Disabled")}}, 1, ""},
		"POST, XML":                {post, gatetest.Routes{"POST": {ok("<publishData/>")}}, 1, ""},
		"POST, an XML error":       {post, gatetest.Routes{"POST": {ok("<Error><Code>Boom</Code></Error>")}}, 1, "Boom"},
		"POST, no real error":      {post, gatetest.Routes{"POST": {ok(`{"error":{"code":"None","message":"No error"}}`)}}, 1, ""},
		"DELETE, the old resource": {del, gatetest.Routes{"DELETE": {sim.Provisioning(200, "Failed")}}, 1, ""},
		"DELETE, an error":         {del, gatetest.Routes{"DELETE": {ok(`{"Error":{"Code":"Locked"}}`)}}, 1, "Locked"},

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
		"PUT, a wrong Location": {put, gatetest.Routes{"PUT": {text(201, "{}", "Location", "https://elsewhere.example.test/x")},
			"GET": {sim.Provisioning(200, "Creating"), sim.Provisioning(200, "Succeeded")}}, 3, ""},

		"a preset on a failed resource": {`preset = "kusto_cluster"`,
			gatetest.Routes{"GET": {ok(`{"properties":{"provisioningState":"Failed","state":"Running"}}`)}}, 1,
			`provisioningState is "Failed"`},
		"domain controllers": {`preset = "domain_services"`,
			gatetest.Routes{"GET": {replicas("null"), replicas(`["a"]`), replicas(`["a","b"]`)}}, 3, ""},
		"a suspended job": {put + `preset = "automation_job"`,
			gatetest.Routes{"PUT": {sim.Provisioning(201, "Processing", "Location", gatetest.Thing+"?api-version=1")},
				"GET": {ok(`{"properties":{"provisioningState":"Suspended","status":"Suspended","exception":"It threw"}}`)}},
			2, `"Suspended": It threw`},
		"a feature that awaits approval": {`preset = "feature_registration"; timeouts = { create = "1ms" }`,
			gatetest.Routes{"GET": {ok(`{"properties":{"state":"Pending"}}`)}}, 2, "approve this feature"},

		"a rule passes the status alone": {put + passDone + `preset = "vnet_peering"`,
			gatetest.Routes{"PUT": {async}, "GET /poll": {sim.Status("Done")},
				"GET": {ok(`{"properties":{"peeringState":"Disconnected"}}`)}}, 3, `"Disconnected"`},
		"a rule does not skip an export": {passDone + `export = { ip = "ip" }`,
			gatetest.Routes{"GET": {sim.Status("Done"), ok(`{"status":"Done","ip":"1"}`)}}, 2, ""},
		"a rule passes the start alone": {put + `rules = [{ status = [409], verdict = "ready" }]; export = { ip = "ip" }`,
			gatetest.Routes{"PUT": {sim.ARMError(409, "Exists", "m")}, "GET": {ok(`{"ip":"1"}`)}}, 2, ""},
		"a rule accepts a bare 202": {post + `rules = [{ status = [202], verdict = "ready" }]`, gatetest.Routes{"POST": {accepted}}, 1, ""},

		"gone, by ARM's header": {`until = "gone"`, gatetest.Routes{"GET": {text(404, "")}}, 1, ""},
		"gone, with no subscription": {`until = "gone"; grace = "0s"`,
			gatetest.Routes{"GET": {sim.ARMError(404, "MissingSubscription", "m")}}, 1, "Check the spelling"},
	} {
		t.Run(name, func(t *testing.T) {
			cloud := gatetest.NewCloud(t)
			for route, replies := range c.routes {
				if !strings.Contains(route, " ") {
					route += " " + gatetest.Thing
				}
				cloud.ARM.On(route, replies...)
			}
			synctest.Test(t, func(t *testing.T) {
				outcome, said := cloud.Run(t, operation.Definition, gate.Create, gatetest.ByID+c.arguments)
				testenv.Equal(t, outcome.Failure == nil, c.says == "")
				testenv.Equal(t, cloud.ARM.Count(""), c.requests)
				testenv.Contains(t, said, c.says)
			})
		})
	}
}
