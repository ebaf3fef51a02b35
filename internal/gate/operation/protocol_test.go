package operation_test

import (
	"path"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/operation"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestOperationProtocol(t *testing.T) {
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
		routes    gatetest.Routes
		// trace is checked if set. outcome is words of the error, or "attribute=value" of a wait that passes.
		trace, outcome string
	}{
		"watching reads status first": {"", gatetest.Routes{"GET": {text(200,
			`{"status":"Running","properties":{"provisioningState":"Succeeded"}}`), status("completed")}},
			"GET one, GET one", "state=completed"},
		"a made-up word": {`states = { ready = ["Splendid"], pending = ["Succeeded"] }`,
			gatetest.Routes{"GET": {state(200, "Succeeded"), state(200, "Splendid")}}, "", "state=Splendid"},
		"an unlisted word": {`timeouts = { create = "2s" }`, gatetest.Routes{"GET": {state(200, "Active")}}, "",
			`add: states { ready = ["Active"] }`},
		"no state field": {`timeouts = { create = "2s" }`, gatetest.Routes{"GET": {object}}, "", `set until = "exists"`},
		"until exists": {brief + `until = "exists"; export = { id = "id" }`,
			gatetest.Routes{"GET": {sim.NotFound, sim.NotFound, sim.NotFound, sim.NotFound, object}}, "", "output.id=7"},
		"until gone": {`until = "gone"`, gatetest.Routes{"GET": {object, sim.ARMError(403, "No", "m"), broken,
			sim.Reset, text(410, "")}}, "", "attempts=15"},
		"a mistyped id": {brief + `until = "gone"`,
			gatetest.Routes{"GET": {sim.ARMError(404, "SubscriptionNotFound", "m")}}, "", "Check the spelling"},
		"states override presets": {`preset = "vnet_peering"; states = { ready = ["Disconnected"] }`,
			gatetest.Routes{"GET": {text(200, `{"properties":{"peeringState":"Disconnected"}}`)}}, "", "state=Disconnected"},
		"error_path": {`state_path = "s"; error_path = "why"`,
			gatetest.Routes{"GET": {text(200, `{"s":"Failed","why":"disk full"}`)}}, "", `s is "Failed": disk full`},

		"async beats the other headers and a stale body": {put, gatetest.Routes{
			"PUT": {state(200, "Succeeded", "Location", "/no", "Operation-Location", "/no",
				"Azure-AsyncOperation", "/poll")},
			"GET /poll": {text(200, `{"status":"Running","properties":{"provisioningState":"Succeeded"}}`),
				sim.ARMError(400, "X", "m"), broken, status("Succeeded")}},
			"PUT one, GET poll, GET poll, GET poll, GET poll", "state=Succeeded"},
		"Operation-Location beats Location": {post + `states = { ready = ["Done"] }`, gatetest.Routes{
			"POST": {text(202, "", "Location", "/no", "Operation-Location", "/poll")}, "GET /poll": {status("Done")}},
			"POST one, GET poll", "state=Done"},
		"a failure has all that ARM said": {put, gatetest.Routes{"PUT": {async}, "GET /poll": {text(200,
			`{"status":"Failed","error":{"code":"Quota","message":"Too many.",`+
				`"details":[{"code":"Cores","message":"Limit is 4"}]}}`)}},
			"", "Quota: Too many.|Cores: Limit is 4|request id: " + sim.RequestID},
		"no status": {put + brief, gatetest.Routes{"PUT": {async}, "GET /poll": {state(200, "Succeeded")}}, "",
			"has no status|may still be running|sends the PUT again"},
		"a status that is cut": {put + brief,
			gatetest.Routes{"PUT": {async}, "GET /poll": {text(200, `{"status":"Succeeded"`)}}, "", "not JSON"},
		"Location can move": {del, gatetest.Routes{"DELETE": {location}, "GET /poll": {text(202, "", "Location", "next")},
			"GET /next": {sim.NotFound, accepted, sim.Blank}}, "DELETE one, GET poll, GET next, GET next, GET next",
			"state="},
		"Location says Failed": {post, gatetest.Routes{"POST": {location}, "GET /poll": {state(200, "Failed")}}, "", `is "Failed"`},
		"Location ends in 409": {post, gatetest.Routes{"POST": {location},
			"GET /poll": {sim.ARMError(409, "Conflict", "It clashed")}}, "POST one, GET poll", "409 Conflict: It clashed"},
		"Location is a page": {post + brief, gatetest.Routes{"POST": {location}, "GET /poll": {sim.LoginPage}}, "", "HTML page"},
		"Location has an error": {post, gatetest.Routes{"POST": {location}, "GET /poll": {sim.ARMError(200, "Oops", "m")}}, "",
			"HTTP 200 with an error: Oops"},
		"a header is nonsense": {put, gatetest.Routes{"PUT": {text(202, "", "Location", "http://[")}}, "PUT one",
			"Location is not a usable URL"},

		"PUT, 200 with no state": {put, gatetest.Routes{"PUT": {object}}, "PUT one", "state="},
		"PATCH, 204":             {patch, gatetest.Routes{"PATCH": {text(204, "")}}, "PATCH one", "state="},
		"PUT, 201 with no state": {put, gatetest.Routes{"PUT": {text(201, "{}")}, "GET": {accepted, object}},
			"PUT one, GET one, GET one", "state="},
		"PUT, empty 200":           {put + brief, gatetest.Routes{"PUT": {sim.Blank}, "GET": {sim.Blank}}, "", "empty body"},
		"POST, done at once":       {post + `export = { id = "id" }`, gatetest.Routes{"POST": {object}}, "POST one", "output.id=7"},
		"POST, nothing to poll":    {post + `state_path = "s"`, gatetest.Routes{"POST": {object}}, "POST one", "nothing to poll"},
		"POST, bare 202":           {post, gatetest.Routes{"POST": {accepted}}, "POST one", "no polling header"},
		"POST, answered by a page": {post, gatetest.Routes{"POST": {sim.LoginPage}}, "POST one", "HTML page"},
		"DELETE, bare 202": {del + `stable_for = "0s"`, gatetest.Routes{"DELETE": {accepted}, "GET": {object, sim.NotFound}},
			"DELETE one, GET one, GET one", "state="},
		"DELETE, then until gone": {del + `until = "gone"; stable_for = "0s"`,
			gatetest.Routes{"DELETE": {sim.Blank}, "GET": {object, sim.NotFound}}, "DELETE one, GET one, GET one", "state="},
		"DELETE, lost and repeated": {del, gatetest.Routes{"DELETE": {sim.Reset, sim.NotFound}}, "DELETE one, DELETE one", "state="},

		"state_path moves the table to the resource": {put + `state_path = "s"; states = { ready = ["Running"] }`, gatetest.Routes{
			"PUT": {async}, "GET /poll": {status("Running"), status("Succeeded")},
			"GET": {object, text(200, `{"s":"Running"}`)}},
			"PUT one, GET poll, GET poll, GET one, GET one", "state=Running"},
		"a timeout on the resource": {put + `state_path = "s"; timeouts = { create = "2s" }`,
			gatetest.Routes{"PUT": {async}, "GET /poll": {status("Succeeded")}, "GET": {object}},
			"", "no value at s|sends the PUT again"},
		"export reads a POST's result": {post + `export = { all = "@" }`, gatetest.Routes{
			"POST":      {text(202, "", "Azure-AsyncOperation", "/poll", "Location", "/result")},
			"GET /poll": {status("Succeeded")}, "GET /result": {object}},
			"POST one, GET poll, GET result", `output.all={"id":7}`},
		"a missing export is awaited": {`export = { ip = "ip" }`,
			gatetest.Routes{"GET": {status("Succeeded"), text(200, `{"status":"Succeeded","ip":"10.0.0.1"}`)}}, "",
			"output.ip=10.0.0.1"},

		"POST is resent when not accepted": {post,
			gatetest.Routes{"POST": {text(429, ""), text(503, ""), sim.ARMError(409, "AnotherOperationInProgress", "m"),
				object}}, "POST one, POST one, POST one, POST one", "state="},
		"POST is not resent after a 500": {post + `rules = [{ status = [500], verdict = "pending" }]`,
			gatetest.Routes{"POST": {broken}}, "POST one", "start.idempotent|may still be running"},
		"PATCH is not resent when lost": {patch, gatetest.Routes{"PATCH": {sim.Reset}}, "PATCH one", "may have been accepted"},
		"unless it is idempotent": {`start = { method = "POST", idempotent = true }`,
			gatetest.Routes{"POST": {broken, sim.Reset, object}}, "POST one, POST one, POST one", "state="},
		"PUT is resent": {put, gatetest.Routes{"PUT": {broken, sim.Reset, object}},
			"PUT one, PUT one, PUT one", "state="},
		"a bad request fails at once": {put, gatetest.Routes{"PUT": {sim.ARMError(400, "InvalidSku", "No such SKU")}},
			"PUT one", "PUT: HTTP 400 InvalidSku: No such SKU"},
	} {
		gatetest.InVirtualTime(t, name, func(t *testing.T, cloud *gatetest.Cloud) {
			for route, replies := range c.routes {
				if !strings.Contains(route, " ") {
					route += " " + gatetest.Thing
				}
				cloud.ARM.On(route, replies...)
			}
			ended := cloud.Wait(t, operation.Definition, gatetest.ByID+`headers = { x-team = "data" }; `+c.arguments)
			if result, value, isResult := strings.Cut(c.outcome, "="); isResult && !strings.Contains(result, " ") {
				testenv.Equal(t, ended.Opens().Result(result), value)
			} else {
				ended.Fails(strings.Split(c.outcome, "|")...)
			}
			var calls []string
			for _, request := range cloud.ARM.Requests("") {
				calls = append(calls, request.Method+" "+path.Base(request.URL.Path))
				testenv.Equal(t, request.Header.Get("X-Team"), "data")
			}
			if c.trace != "" {
				testenv.Equal(t, strings.Join(calls, ", "), c.trace)
			}
		})
	}
}
