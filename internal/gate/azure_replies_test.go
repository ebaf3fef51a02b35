package gate_test

import (
	"strings"
	"testing"
	"testing/synctest"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/drain"
	"terraform-provider-readiness/internal/gate/endpoint"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/operation"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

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
		"a mistyped id": {operation.Definition, gate.Create, gatetest.ByID, sim.ARMError(404, "InvalidResourceType", "m"),
			"spelling|" + gatetest.Thing, moreTime},
		"a foreign 404": {operation.Definition, gate.Create, gatetest.ByID + `until = "gone"`, sim.Text(404, "404 page not found"),
			"not Azure's|proxy", "exists"},
		"a service link": {drain.Definition, gate.Delete, `azure = { subnet_ids = ["` + gatetest.Subnet + `"] }`, link,
			"AppServiceLink, made by Microsoft.Web/serverfarms|20 minutes", "intent"},
	} {
		t.Run(name, func(t *testing.T) {
			cloud := gatetest.NewCloud(t)
			cloud.ARM.Script("", sim.Always(c.reply))
			synctest.Test(t, func(t *testing.T) {
				_, said := cloud.Run(t, c.definition, c.op, c.arguments)
				testenv.Contains(t, said, strings.Split(c.says, "|")...)
				testenv.Lacks(t, said, c.lacks)
			})
		})
	}
}
