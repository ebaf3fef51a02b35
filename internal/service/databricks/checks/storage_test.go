package checks_test

import (
	"testing"

	"terraform-provider-readiness/internal/service/databricks/checks"
	"terraform-provider-readiness/internal/service/databricks/dbtest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

func TestWhichStorageResultsPassAndWarn(t *testing.T) {
	const (
		listed    = `{"operation":"LIST","result":"PASS"},`
		empty     = `{"operation":"READ","result":"FAIL","message":"No file available under the location"}`
		noEvents  = `{"operation":"FILE_EVENTS_RESOURCE_PROVISION","result":"FAIL","message":"no queue"}`
		namespace = `{"operation":"HIERARCHICAL_NAMESPACE_ENABLED","result":`
		events    = `{"operation":"READ_FILE_EVENT_QUEUE","result":"PASS"}`
	)
	for name, c := range map[string]struct {
		results  string
		readOnly bool
		want     wait.Verdict
		warns    []string
	}{
		"file events work": {listed + events, false, wait.Ready, nil},
		"file events fail": {listed + noEvents, false, wait.Ready,
			[]string{"File events", "no queue", "s3://lake/"}},
		"unnamed file events fail": {listed + `{"result":"FAIL","message":"File events are denied"}`, false,
			wait.Ready, []string{"denied"}},
		"only file events pass": {events, false, wait.Pending, nil},
		"only file events fail": {noEvents, false, wait.Pending, nil},
		"a write blames file events": {listed + `{"operation":"WRITE","result":"FAIL","message":"file events"}`, false,
			wait.Pending, nil},
		"only the namespace passes": {namespace + `"PASS"},{"operation":"READ","result":"SKIP"}`, false, wait.Pending, nil},
		"only the path exists":      {`{"operation":"PATH_EXISTS","result":"PASS"}`, false, wait.Pending, nil},
		"only an unknown one":       {`{"operation":"LATER","result":"PASS"},{"result":"PASS"}`, false, wait.Pending, nil},
		"a namespace and a list":    {listed + namespace + `"PASS"}`, false, wait.Ready, nil},
		"no namespace":              {listed + namespace + `"FAIL"}`, false, wait.Failed, nil},
		"no namespace, in words":    {namespace + `"FAIL","message":"HNS is not enabled"}`, false, wait.Failed, nil},
		"the namespace is refused":  {namespace + `"FAIL","message":"AuthorizationPermissionMismatch"}`, false, wait.Pending, nil},
		"empty":                     {listed + empty, false, wait.Ready, nil},
		"empty and read-only":       {listed + empty + "," + noEvents, true, wait.Ready, []string{"is empty", "no queue"}},
	} {
		t.Run(name, func(t *testing.T) {
			ws := testenv.Workspace(t)
			ws.Script("/validate", sim.Always(sim.Text(200, `{"results":[`+c.results+`]}`)))
			seen := workspaceAt(t, ws.URL).ValidateStorage(checks.Storage{Credential: "c", URL: "s3://lake/?sig=secret",
				ReadOnly: c.readOnly})(t.Context())
			dbtest.WantVerdict(t, seen, c.want)
			if c.warns == nil {
				testenv.Equal(t, testenv.Said(seen.Warnings...), "")
			}
			testenv.Contains(t, testenv.Said(seen.Warnings...), c.warns...)
			testenv.Lacks(t, testenv.Said(seen.Warnings...), "secret")
		})
	}
}
