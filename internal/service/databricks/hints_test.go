package databricks_test

import (
	"testing"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/service/databricks/dbtest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestAHintNamesACauseOnlyOnEvidence(t *testing.T) {
	const missing, unknown = "says that this does not exist", "a proxy may have answered"
	ws := testenv.Workspace(t)
	for _, c := range []struct {
		reply       sim.Reply
		says, lacks string
	}{
		{sim.APIError(404, "TABLE_DOES_NOT_EXIST", "Table 'a.b.c' does not exist."), missing, "host"},
		{sim.APIError(404, "RESOURCE_DOES_NOT_EXIST", "No."), missing, "host"},
		{sim.APIError(404, "SCHEMA_NOT_FOUND", "No."), missing, "host"},
		{sim.APIError(404, "NOT_FOUND", "App x does not exist or is deleted."), missing, "host"},
		{sim.APIError(404, "ENDPOINT_NOT_FOUND", "No API found for 'GET /x'"), unknown, missing},
		{sim.Text(404, "404 page not found"), unknown, missing},
		{sim.APIError(403, "PERMISSION_DENIED", "No."), "The workspace refused the caller", "proxy"},
		{sim.Text(403, "<html><title>Blocked</title></html>"), "a proxy or a firewall may have sent it", "refused the caller"},
		{sim.Text(408, ""), "timed out", "throttl"},
		{sim.Text(502, "Bad Gateway"), "a gateway may have sent it", "is still starting"},
		{sim.Text(200, `{"renamed":1}`), "may have changed", "Something other than the API answered"},
	} {
		ws.Script("", sim.Always(c.reply))
		hint := message.Spell(dbtest.Identity(dbtest.WithToken(t, ws.URL))(t.Context()).Hint, message.HCL)
		testenv.Contains(t, hint, c.says)
		testenv.Lacks(t, hint, c.lacks)
	}
}
