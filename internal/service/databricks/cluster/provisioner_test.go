package cluster_test

import (
	"context"
	"testing"
	"time"

	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/databricks/cluster"
	"terraform-provider-readiness/internal/service/databricks/dbtest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

func newCluster(t *testing.T, ws *sim.Workspace) *cluster.Provisioner {
	t.Helper()
	return cluster.NewProvisioner(dbtest.WithToken(t, ws.URL), cluster.Desired{Spec: &cluster.Spec{}, Pin: true})
}

func TestAClusterNeedsTheAPIsWordAtEachStep(t *testing.T) {
	for route, c := range map[string]struct {
		reply   sim.Reply
		verdict wait.Verdict
		grace   time.Duration
		says    string
	}{
		"/commands/status": {sim.Text(200, `{"status":"Finished"}`), wait.Failed, 0, "no results"},
		"/clusters/pin":    {sim.Text(200, `{"status":"ok"}`), wait.Doubtful, 2 * time.Minute, "pin: HTTP 200"},
		"/clusters/create": {sim.NoWorkers, wait.Doubtful, 10 * time.Minute, "serverless-only"},
	} {
		ws := testenv.Workspace(t)
		ws.Script(route, sim.Always(c.reply))
		provisioner := newCluster(t, ws)
		var seen wait.Observation
		for i := 0; i < 30 && seen.Verdict == wait.Pending; i++ {
			seen = provisioner.Advance(t.Context())
		}
		dbtest.WantVerdict(t, seen, c.verdict, c.says)
		testenv.Equal(t, seen.Grace, c.grace)
	}
}

func TestAClusterMarksItsProgress(t *testing.T) {
	ws := testenv.Workspace(t)
	provisioner := newCluster(t, ws)
	if seen := provisioner.Advance(t.Context()); !seen.Progress {
		t.Errorf("a create is not marked as progress: %s", dbtest.Text(seen))
	}
	ws.Script("", sim.Always(sim.Unavailable))
	if seen := provisioner.Advance(t.Context()); seen.Progress {
		t.Errorf("an outage is marked as progress: %s", dbtest.Text(seen))
	}
}

func TestAClusterStartsNoWorkAtTheDeadline(t *testing.T) {
	for route, desired := range map[string]cluster.Desired{
		"/clusters/create": {Spec: &cluster.Spec{}},
		"/clusters/start":  {ID: "c"},
		"/clusters/update": {ID: "c", Spec: &cluster.Spec{Name: "other"}},
	} {
		ws := testenv.Workspace(t)
		ws.Script("/clusters/get", sim.Always(sim.Text(200, `{"cluster_id":"c","state":"TERMINATED"}`)))
		ws.Script(route, sim.Always(sim.APIError(429, "REQUEST_LIMIT_EXCEEDED", "m")))
		provisioner := cluster.NewProvisioner(dbtest.WithToken(t, ws.URL), desired)
		before := provisioner.Advance(t.Context())
		var last wait.Observation
		policy := wait.DefaultPolicy(time.Millisecond, 0)
		testenv.Wait(t.Context(), policy, observe.Check{Probe: func(ctx context.Context) wait.Observation {
			if wait.AtDeadline(ctx) {
				last = provisioner.Advance(ctx)
			}
			return last
		}})
		testenv.Equal(t, last.State, before.State)
		testenv.Equal(t, ws.Count(route), 1)
	}
}
