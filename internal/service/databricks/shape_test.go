package databricks_test

import (
	"slices"
	"testing"

	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/internal/service/databricks/dbtest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestOnlyADeclaredShapeFits(t *testing.T) {
	const gateway, empty, page, object = `{"status":"ok"}`, `{}`, `{"statuses":[]}`, `{"id":"1"}`
	ws := testenv.Workspace(t)
	session, pipelines := dbtest.WithToken(t, ws.URL), databricks.Get("/api/2.0/pipelines", nil)
	for name, c := range map[string]struct {
		call databricks.Call
		fits []string
	}{
		"a read with no shape":  {pipelines, nil},
		"a write with no shape": {databricks.Post("/api/2.0/pipelines", struct{}{}), nil},
		"the zero shape":        {pipelines.Expecting(databricks.Shape{}), nil},
		"a list":                {pipelines.Expecting(databricks.ListOf("statuses")), []string{empty, page}},
		"an object":             {pipelines.Expecting(databricks.ObjectWith("id")), []string{empty, object}},
		"a delete":              {databricks.Delete("/api/2.0/pipelines/1"), []string{empty}},
	} {
		for _, body := range []string{gateway, empty, page, object} {
			ws.Script("", sim.Always(sim.Text(200, body)))
			if got, want := session.Do(t.Context(), c.call, nil), slices.Contains(c.fits, body); got.OK() != want {
				t.Errorf("%s on %s: OK is %t, want %t: %s", name, body, got.OK(), want, dbtest.Text(got.Observation))
			}
		}
	}
}
