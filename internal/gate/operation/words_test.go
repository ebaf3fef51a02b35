package operation_test

import (
	"strings"
	"testing"

	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/operation"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestWhatAnOperationsWordsLeadTo(t *testing.T) {
	const (
		hub, postgres = `preset = "virtual_hub_routing"`, `preset = "postgresql_server"; `
		put, none     = `start = { method = "PUT" }; state_path = "s"; `, `{"properties":{"routingState":"None","provisioningState":`
		inaccessible  = `{"properties":{"state":"Inaccessible"}}`
		done          = "If it means done"
	)
	// says is empty for a wait that opens.
	for name, c := range map[string]struct{ arguments, body, says, lacks string }{
		"a Route Server":    {hub, none + `"Succeeded"}}`, "", ""},
		"one being made":    {hub, none + `"Updating"}}`, `"None"`, done},
		"its router is due": {hub, none + `"Succeeded","ipConfigurations":[{"id":"c"}],"virtualRouterIps":[]}}`, `"None"`, done},
		"a Virtual WAN hub": {hub, none + `"Succeeded","virtualWan":{"id":"w"}}}`, `"None"`, done},

		"Inaccessible":     {postgres + `grace = "5s"`, inaccessible, "encryption key|grace of 5s", done},
		"its own grace":    {postgres, inaccessible, "encryption key|timeout of 50m", done},
		"listed as failed": {postgres + `states = { failed = ["Inaccessible"] }`, inaccessible, "Inaccessible", "timeout of"},

		"a status under way": {put, `{"status":"InProgress"}`, "InProgress", done},
		"a negated status":   {put, `{"status":"NotReady"}`, "NotReady", done},
		"a count":            {put, `{"status":3}`, `"3"`, done},
		"a failed status":    {put, `{"status":"TimedOut"}`, `verdict = "failed"`, done},
		"a final status":     {put, `{"status":"Done"}`, done + `|(?i)\"status\"\\s*:\\s*\"Done\"" and verdict = "ready"`, "means failed"},

		"a pending error":   {"", `{"status":"Running","error":{"code":"Capacity","message":"Retrying"}}`, "Capacity: Retrying", "null"},
		"a pending message": {"", `{"properties":{"provisioningState":"Creating","statusMessage":"No nodes"}}`, "No nodes", "null"},
		"a pending path":    {`error_path = "why"`, `{"status":"Running","why":"Low disk","message":"Hello"}`, "Low disk", "Hello"},
		"a failed message":  {"", `{"status":"Failed","properties":{"errorMessage":"","failureReason":"Bad key"}}`, "Bad key", "null"},
		"being deleted":     {`until = "gone"`, `{"status":"Deleting","message":"Draining"}`, "Draining|still deleting", "a lock"},
	} {
		gatetest.InVirtualTime(t, name, func(t *testing.T, cloud *gatetest.Cloud) {
			cloud.ARM.On("PUT "+gatetest.Thing, sim.Text(202, "", "Azure-AsyncOperation", gatetest.Thing+"?api-version=1"))
			cloud.ARM.On("GET "+gatetest.Thing, sim.Text(200, c.body))
			ended := cloud.Wait(t, operation.Definition, gatetest.ByID+`timeouts = { create = "50m" }; `+c.arguments)
			if c.says == "" {
				ended.Opens()
				return
			}
			testenv.Lacks(t, ended.Fails(strings.Split(c.says, "|")...).Said, c.lacks)
		})
	}
}
