package cluster_test

import (
	"net/http"
	"testing"

	"terraform-provider-readiness/internal/service/databricks/cluster"
	"terraform-provider-readiness/internal/service/databricks/dbtest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

func TestOnlyDatabricksCanSayThatAClusterIsGone(t *testing.T) {
	const gateway = `{"error":{"code":404,"status":"NOT_FOUND","message":"no route"}}`
	for name, c := range map[string]struct {
		reply sim.Reply
		gone  bool
	}{
		"Databricks' own code":     {sim.APIError(http.StatusBadRequest, "RESOURCE_DOES_NOT_EXIST", "m"), true},
		"Databricks' NOT_FOUND":    {sim.APIError(http.StatusNotFound, "NOT_FOUND", "m"), true},
		"a proxy's NOT_FOUND":      {sim.Text(http.StatusNotFound, `{"error":"NOT_FOUND"}`), false},
		"a proxy's, in plain text": {sim.Text(http.StatusNotFound, "NOT_FOUND: no route"), false},
		"a gateway's NOT_FOUND":    {sim.Text(http.StatusNotFound, gateway), false},
		"a bare 404":               {sim.Text(http.StatusNotFound, ""), false},
	} {
		t.Run(name, func(t *testing.T) {
			server := testenv.Started(t, sim.NewServer(nil)) // Unlike a workspace, it adds no header of Databricks'.
			server.Script("", sim.Always(c.reply))
			session := dbtest.WithToken(t, server.URL)
			testenv.Equal(t, cluster.Inspect(t.Context(), session, cluster.Desired{ID: "c"}).Gone, c.gone)
			testenv.Equal(t, cluster.NewDeletion(session, "c", false).Advance(t.Context()).Verdict == wait.Ready, c.gone)
		})
	}
}
