package workspace_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/workspace"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestWaitingForWhatRuns(t *testing.T) {
	const oldConfig = `{"name":"x","state":{"ready":"READY","config_update":"UPDATE_FAILED"},"pending_config":
		{"served_models":[{"name":"v2","state":{"deployment":"DEPLOYMENT_FAILED","deployment_state_message":"No module"}}]}}`
	for name, c := range map[string]struct {
		arguments, reply string
		opens            bool
		within           time.Duration
		says             []string
	}{
		"a stopped warehouse": {`warehouses = ["x"]`, `{"id":"x","state":"STOPPED"}`, false, 130 * time.Second,
			[]string{"warehouse[x]", "STOPPED", "never starts"}},
		"a degraded warehouse": {`warehouses = ["x"]`,
			`{"id":"x","state":"RUNNING","health":{"status":"DEGRADED","summary":"Out of quota"}}`, true, 15 * time.Second,
			[]string{"degraded: Out of quota"}},
		"an app with no code": {`apps = ["x"]`, `{"name":"x","compute_status":{"state":"ACTIVE"},"app_status":{"state":"UNAVAILABLE"}}`,
			false, 130 * time.Second, []string{"app[x]", "does not deploy"}},
		"a failed update": {`serving_endpoints = ["x"]`, oldConfig, false, 70 * time.Second,
			[]string{"v2 is DEPLOYMENT_FAILED: No module", "old config"}},
		"the manual's rule for the old config": {`serving_endpoints = ["x"]
			rules = [{ check = "serving_endpoint", message_regex = "\"ready\":\\s*\"READY\"", verdict = "ready" }]`,
			oldConfig, true, 15 * time.Second, nil},
	} {
		t.Run(name, func(t *testing.T) {
			cloud := gatetest.NewCloud(t)
			cloud.Workspace.Script("/x$", sim.Always(sim.Text(200, c.reply)))
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				outcome, said := cloud.Run(t, workspace.Definition, gate.Create, gatetest.Host+"checks = []; "+c.arguments)
				if (outcome.Failure == nil) != c.opens || time.Since(start) > c.within {
					t.Errorf("after %s: %s", time.Since(start), said)
				}
				testenv.Contains(t, said, c.says...)
				testenv.Equal(t, cloud.Workspace.Count("POST /api/"), 0)
			})
		})
	}
}

func appNames(count int) string {
	var names []string
	for i := range count {
		names = append(names, fmt.Sprintf(`"a%d"`, i))
	}
	return "apps = [" + strings.Join(names, ", ") + "]"
}

func TestManyRunningNamesKeepTheSlowerPace(t *testing.T) {
	for count, want := range map[int]int{1: 15, 6: 11, 50: 11} {
		c := gatetest.NewCloud(t)
		for i := range count {
			c.Workspace.Script(fmt.Sprintf("/apps/a%d$", i), sim.Always(sim.Text(200,
				fmt.Sprintf(`{"name":"a%d","compute_status":{"state":"ACTIVE"},"app_status":{"state":"RUNNING"}}`, i))))
		}
		synctest.Test(t, func(t *testing.T) {
			outcome, said := c.Run(t, workspace.Definition, gate.Create, gatetest.Host+appNames(count))
			if each := c.Workspace.Count("/apps/") / count; outcome.Failure != nil || each != want {
				t.Errorf("%d names took %d requests each: %s", count, each, said)
			}
		})
	}
}

func TestRunningNamesThatAreRefused(t *testing.T) {
	for arguments, want := range map[string]string{
		`anonymous = true; warehouses = ["x"]`:        "needs credentials",
		`anonymous = true; apps = ["x"]`:              "needs credentials",
		`anonymous = true; serving_endpoints = ["x"]`: "needs credentials",
		`apps = [".."]`:          "not a name",
		`warehouses = [" "]`:     "empty",
		`checks = []; apps = []`: "no check",
		appNames(51):             "limit is 50",
	} {
		testenv.Contains(t, fmt.Sprint(workspace.Definition.Read(gatetest.Object(t, gatetest.Host+arguments), gate.AsResource).Problems.Err()), want)
	}
}

func TestARuleCanNameAWarehouseWhoseIDIsUnknown(t *testing.T) {
	arguments := gatetest.Object(t, gatetest.Host+`rules = [{ check = "warehouse", status = [404], verdict = "pending" }]`).AsValueMap()
	arguments["warehouses"] = cty.TupleVal([]cty.Value{cty.UnknownVal(cty.String)})
	testenv.NoError(t, workspace.Definition.Read(cty.ObjectVal(arguments), gate.AsResource).Problems.Err())
}
