package gate_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/access"
	"terraform-provider-readiness/internal/gate/account"
	"terraform-provider-readiness/internal/gate/cluster"
	"terraform-provider-readiness/internal/gate/drain"
	"terraform-provider-readiness/internal/gate/endpoint"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/operation"
	"terraform-provider-readiness/internal/gate/workspace"
	dbchecks "terraform-provider-readiness/internal/service/databricks/checks"
	"terraform-provider-readiness/internal/sim"
)

const (
	signedObject = "/api/2.0/things/one"
)

// healthyWait is a wait that opens when the real services answer it.
type healthyWait struct {
	definition *gate.Definition
	op         gate.Operation
	arguments  string
	arm        gatetest.Routes
	// afterwards counts the requests that follow the one that decides, such as a canary's removal.
	afterwards int
	// workspace, if set, is the workspace's reply to the object that a signed check asks for.
	workspace sim.Reply
}

// signedChecks has each way to word an endpoint gate's signed request.
func signedChecks() map[string]healthyWait {
	const body = `{"id":"one","state":"RUNNING"}`
	own := sim.Text(200, body, "X-Databricks-Org-Id", "1")
	waits := map[string]healthyWait{}
	for service, signIn := range map[string]string{
		"Databricks": `url = "https://one.cloud.databricks.com` + signedObject + `", auth = "databricks"`,
		"ARM":        `url = "https://management.azure.com` + signedObject + `", auth = "azure", scope = "` + sim.ARMScope + `"`,
	} {
		refusal := sim.ARMError
		if service == "Databricks" {
			refusal = sim.APIError
		}
		for name, c := range map[string]struct {
			expects string
			reply   sim.Reply
		}{
			"any 2xx":         {``, own},
			"HEAD":            {`method = "HEAD"`, sim.Text(200, "", "X-Databricks-Org-Id", "1")},
			"gone":            {`status = [404, 410]`, refusal(404, "RESOURCE_DOES_NOT_EXIST", "m")},
			"listed statuses": {`status = [302, 401, 403, 502]`, refusal(403, "Denied", "m")},
			"a loose pattern": {`body_regex = "(?i)o|i"`, own},
			"a state":         {`state_path = "state", states = { ready = ["RUNNING"] }`, own},
			"an absence":      {`state_path = "!clusters", states = { ready = ["true"] }`, own},
		} {
			for when, op := range map[string]gate.Operation{"create": gate.Create, "destroy": gate.Delete} {
				if op == gate.Delete && name != "gone" && name != "an absence" {
					continue // One judge serves both, and each row takes a second.
				}
				waits[fmt.Sprintf("%s, %s, on %s", service, name, when)] = healthyWait{definition: endpoint.Definition, op: op,
					arguments: fmt.Sprintf("when = %q; http = [{ %s, follow_redirects = %t, %s }]",
						when, signIn, op == gate.Create, c.expects),
					arm:       gatetest.Routes{"GET " + signedObject: {c.reply}, "HEAD " + signedObject: {c.reply}},
					workspace: c.reply}
			}
		}
	}
	return waits
}

func healthyWaits() map[string]healthyWait {
	async, location, accepted := sim.Text(202, "", "Azure-AsyncOperation", "/poll"),
		sim.Text(202, "", "Location", "/poll"), sim.Text(202, "")
	running, succeeded, resource := sim.Status("Running"), sim.Status("Succeeded"),
		sim.Text(200, `{"id":"one","properties":{"peeringState":"Connected"}}`)
	lro := func(arguments string, arm gatetest.Routes) healthyWait {
		return healthyWait{definition: operation.Definition, arguments: gatetest.ByID + arguments, arm: arm}
	}
	onWorkspace := func(arguments string, afterwards int) healthyWait {
		return healthyWait{definition: workspace.Definition, arguments: gatetest.Host + "checks = []; " + arguments, afterwards: afterwards}
	}
	drained := func(arguments string, arm gatetest.Routes) healthyWait {
		return healthyWait{definition: drain.Definition, op: gate.Delete, arguments: arguments, arm: arm}
	}
	waits := map[string]healthyWait{
		"watch":  lro(``, gatetest.Routes{"GET " + gatetest.Thing: {running, succeeded}}),
		"exists": lro(`until = "exists"`, gatetest.Routes{"GET " + gatetest.Thing: {sim.NotFound, resource}}),
		"gone":   lro(`until = "gone"`, gatetest.Routes{"GET " + gatetest.Thing: {resource, sim.NotFound}}),
		"PUT and a preset": lro(`start = { method = "PUT" }; preset = "vnet_peering"`,
			gatetest.Routes{"PUT " + gatetest.Thing: {async}, "GET /poll": {running, succeeded}, "GET " + gatetest.Thing: {resource}}),
		"PUT, no header": lro(`start = { method = "PUT" }`,
			gatetest.Routes{"PUT " + gatetest.Thing: {sim.Text(201, "{}")}, "GET " + gatetest.Thing: {resource}}),
		"POST, a Location": lro(`start = { method = "POST" }`,
			gatetest.Routes{"POST " + gatetest.Thing: {location}, "GET /poll": {accepted, sim.Blank}}),
		"POST, at once": lro(`start = { method = "POST" }`, gatetest.Routes{"POST " + gatetest.Thing: {sim.Blank}}),
		"DELETE": lro(`start = { method = "DELETE" }`,
			gatetest.Routes{"DELETE " + gatetest.Thing: {accepted}, "GET " + gatetest.Thing: {resource, sim.NotFound}}),

		"subnet drain": drained(`azure = { subnet_ids = ["`+gatetest.Subnet+`"] }`,
			gatetest.Routes{"GET " + gatetest.Subnet: {sim.Text(200, `{"properties":{"ipConfigurations":[{"id":"nic"}]}}`), sim.NotFound}}),
		"workspace drain": {definition: drain.Definition, op: gate.Delete,
			arguments: `databricks = { ` + strings.TrimSuffix(gatetest.Host, "; ") + ` }`, afterwards: 1},
		"EC2 drain": {definition: drain.Definition, op: gate.Delete,
			arguments: `aws = { subnet_ids = ["` + sim.Subnet + `"], network_interfaces = true }`, afterwards: 1},

		"system schemas":   onWorkspace(`system_schemas = ["billing"]`, 0),
		"principals":       onWorkspace(`principals = { groups = ["readers"] }`, 0),
		"warehouse":        onWorkspace(`warehouses = ["`+sim.WarehouseID+`"]`, 0),
		"app":              onWorkspace(`apps = ["`+sim.AppName+`"]`, 0),
		"serving endpoint": onWorkspace(`serving_endpoints = ["`+sim.ServingEndpointName+`"]`, 0),
		"storage":          onWorkspace(`storage = [{ credential = "c", url = "s3://lake/" }]`, 0),
		"storage by role":  onWorkspace(`storage = [{ role_arn = "arn:aws:iam::1:role/lake", url = "s3://lake/" }]`, 0),
		"grant":            onWorkspace(`grant = [{ catalog = "main", privileges = ["USE CATALOG"] }]`, 0),
		"grant to an owner": onWorkspace(`grant = [{ metastore = "`+sim.MetastoreID+`", principal = "System user",
			privileges = ["CREATE_CATALOG"] }]`, 0),
		"storage by connector": onWorkspace(`storage = [{ url = "abfss://lake/",
			access_connector_id = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Databricks/accessConnectors/c" }]`, 0),
		"federation": onWorkspace(fmt.Sprintf(`identity_federation = { account_host = "accounts.cloud.databricks.com", account_id = %q, workspace_id = %q }`,
			sim.AccountID, sim.WorkspaceID), 0),
		"role": {definition: account.Definition, arguments: gatetest.Console + gatetest.Role, afterwards: 2},
		"assignment": {definition: account.Definition,
			arguments: gatetest.Console + fmt.Sprintf("workspace_id = %q; metastore_id = %q", sim.WorkspaceID, sim.MetastoreID)},
		"endpoint rule": {definition: account.Definition, arguments: gatetest.Console + fmt.Sprintf("private_endpoint_rule = "+
			"[{ network_connectivity_config_id = %q, rule_id = %q }]", sim.NetworkID, sim.EndpointRule)},
		"vault": {definition: access.Definition,
			arguments: `key_vault = [{ url = "mine.vault.azure.net", objects = ["secrets", "keys"] }]`},
		"store": {definition: access.Definition, arguments: `app_configuration = [{ url = "mine.azconfig.io" }]`},
		"blob list": {definition: access.Definition,
			arguments: `storage_container = [{ url = "mine.blob.core.windows.net/data" }]`},
		"lake list": {definition: access.Definition,
			arguments: `storage_container = [{ url = "abfss://data@mine.dfs.core.windows.net" }]`},
		"blob write": {definition: access.Definition, arguments: gatetest.BlobWrite, afterwards: 2},
		"cluster":    {definition: cluster.Definition, arguments: gatetest.Host, afterwards: 4},
		"endpoint": {definition: endpoint.Definition, arm: gatetest.Routes{"GET /health": {running, succeeded}}, arguments: `http = [{ url = "https://management.azure.com/health",
			auth = "azure", scope = "` + sim.ARMScope + `", state_path = "status", states = { ready = ["Succeeded"] } }]`},
	}
	const authorization = gatetest.Thing + "/providers/Microsoft.Authorization/"
	waits["Azure role"] = healthyWait{definition: access.Definition,
		arguments: `role_assignment = [{ id = "` + authorization + `roleAssignments/a" }]`, arm: gatetest.Routes{
			"GET " + authorization + "roleAssignments/a": {sim.Text(200,
				`{"properties":{"principalId":"`+sim.Assignee+`","roleDefinitionId":"/d"}}`)},
			"GET " + authorization + "roleDefinitions/d": {sim.Text(200, `{"properties":{"permissions":[{"actions":["*"]}]}}`)},
			"POST " + authorization + "checkAccess":      {sim.NotAllowed, sim.Allowed},
		}}
	for _, name := range dbchecks.ReadNames() {
		waits[name] = healthyWait{definition: workspace.Definition, arguments: gatetest.Host + `checks = ["` + name + `"]`}
	}
	for _, name := range dbchecks.CanaryNames {
		waits["canary "+name] = onWorkspace(`canaries = ["`+name+`"]`, 2)
	}
	return waits
}

func (w healthyWait) prepare(c *gatetest.Cloud) {
	for route, replies := range w.arm {
		c.ARM.On(route, replies...)
	}
}

// intercepted runs the wait with the services answering only its first requests. It returns whether it opened, and how many it made.
func (w healthyWait) intercepted(t *testing.T, c *gatetest.Cloud, genuine int, foreign sim.Reply) (opened bool, requests int) {
	var count atomic.Int64
	intercept := func(rw http.ResponseWriter, r *http.Request, service http.Handler) {
		if signIn := strings.Contains(r.URL.Path, "/oidc/") || strings.Contains(r.URL.Path, "/.well-known/"); signIn ||
			count.Add(1) <= int64(genuine) {
			if w.workspace != nil && !signIn && r.Host != "management.azure.com" {
				w.workspace(rw, r, service)
			} else {
				service.ServeHTTP(rw, r)
			}
		} else {
			foreign(rw, r, service)
		}
	}
	c.Script(sim.Always(intercept))
	w.prepare(c)
	outcome, _ := c.Run(t, w.definition, w.op, w.arguments+fmt.Sprintf(`; stable_for = "0s"; polling = { min_interval = "1s", max_interval = "1s" }
		timeouts = { create = "%ds", delete = "%[1]ds" }`, min(genuine, 30)+2))
	return outcome.Failure == nil, int(count.Load())
}

func TestNoGateOpensOnAForeignReplyAtAnyStep(t *testing.T) {
	waits := healthyWaits()
	maps.Copy(waits, signedChecks())
	for name, w := range waits {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, replies := gatetest.NewCloud(t), gatetest.ForeignReplies()
			c.Workspace.AddPrincipal("Groups", "displayName", "readers")
			synctest.Test(t, func(t *testing.T) {
				opened, needed := w.intercepted(t, c, math.MaxInt, nil)
				if !opened {
					t.Fatal("the healthy services did not open it")
				}
				needed -= w.afterwards
				random := rand.New(rand.NewPCG(12, uint64(needed)))
				for i, reply := range replies {
					if opened, _ := w.intercepted(t, c, needed-1, reply); opened {
						t.Errorf("foreign reply %d opened it at the last step", i)
					}
				}
				for round := range max(30, needed) {
					step, order := round%needed, random.Perm(len(replies))
					var sent atomic.Int64
					mixture := func(rw http.ResponseWriter, r *http.Request, service http.Handler) {
						replies[order[int(sent.Add(1))%len(order)]](rw, r, service)
					}
					if opened, _ := w.intercepted(t, c, step, mixture); opened {
						t.Errorf("foreign replies %v opened it from step %d", order[1:min(sent.Load()+1, 8)], step)
					}
				}
			})
		})
	}
}
