package gate_test

import (
	"fmt"
	"testing"
	"testing/synctest"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/endpoint"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/operation"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestNoErrorShowsAnUnmarkedSecretAndNoResultAPath(t *testing.T) {
	const request = `url = "https://management.azure.com/in-the-path?code=in-the-query", headers = { X-Api-Key = "in-a-header" }`
	for definition, arguments := range map[*gate.Definition]string{
		endpoint.Definition:  `http = [{ ` + request + ` }]`,
		operation.Definition: `anonymous = true, ` + request,
	} {
		for _, reply := range []sim.Reply{
			sim.Text(400, `{"error":{"code":"Bad","message":"Invalid API key: in-the-query or in-a-header ##vso[task.complete]"}}`),
			sim.Text(302, "", "Location", "/callback#in-the-fragment"),
		} {
			c := gatetest.NewCloud(t)
			c.ARM.Script("", sim.Always(reply))
			synctest.Test(t, func(t *testing.T) {
				response, said := c.Run(t, definition, gate.Create, arguments+briefly+`; on_failure = "warn"`)
				testenv.Contains(t, said, "/in-the-path")
				testenv.Lacks(t, said, "in-the-query", "in-a-header", "in-the-fragment", "##vso[")
				testenv.Contains(t, gate.Summary.Get(response.Results), " https://management.azure.com.")
				testenv.Lacks(t, fmt.Sprintf("%#v", response.Results), "in-the-")
			})
		}
	}
}

func TestNoSummaryHasAPath(t *testing.T) {
	c := gatetest.NewCloud(t)
	c.Workspace.AddPrincipal("Groups", "displayName", "readers")
	synctest.Test(t, func(t *testing.T) {
		for _, w := range healthyWaits() {
			w.prepare(c)
			response, _ := c.Run(t, w.definition, w.op, w.arguments+briefly)
			testenv.Lacks(t, gate.Summary.Get(response.Account.Results), "/subscriptions", "/data", "/health", "role/", "lake/")
		}
	})
}
