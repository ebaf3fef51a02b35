package drain_test

import (
	"testing"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/drain"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestWhatHoldsTerminationBack(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*sim.Workspace)
		note   string
	}{
		"a workspace in use": {func(ws *sim.Workspace) { ws.AddCluster(sim.Cluster{State: "RUNNING"}) },
			"clusters check says: clusters left"},
		"no longer an admin": {(*sim.Workspace).Demote, "not a workspace admin"},
		"a silent workspace": {func(ws *sim.Workspace) { ws.Script("/instance-pools/", sim.Always(sim.Unavailable)) },
			"instance_pools check says: HTTP 503"},
	} {
		gatetest.InVirtualTime(t, name, func(t *testing.T, cloud *gatetest.Cloud) {
			cloud.EC2.Launch(sim.Instance{ID: "i-stuck", Tags: sim.Tags("Vendor=Databricks", "Team=data")})
			c.change(cloud.Workspace)
			// The rule lets the wait ignore an outage, which must not loosen the guard.
			outcome, said := cloud.Run(t, drain.Definition, gate.Delete, `
				aws        = { subnet_ids = ["`+sim.Subnet+`"], terminate = { after = "0s", tags = { Team = "data" } } }
				databricks = { host = "one.cloud.databricks.com" }
				rules      = [{ status = [503], verdict = "ready" }]
				timeouts   = { delete = "20s" }`)
			gatetest.Ending{T: t, Response: outcome, Said: said}.Fails("terminate: held back", c.note)
			testenv.Equal(t, cloud.EC2.Count("Action=TerminateInstances"), 0)
		})
	}
}
