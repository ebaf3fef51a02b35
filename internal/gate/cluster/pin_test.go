package cluster_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"terraform-provider-readiness/internal/gate/cluster"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestALostPinPointsAtTheClustersOwner(t *testing.T) {
	const existing = `existing_cluster_id = "0101-000000-sim"`
	for arguments, warns := range map[string]bool{existing + "; pinned = true": true, existing: false, "pinned = true": false} {
		c := gatetest.NewCloud(t)
		c.Workspace.AddCluster(sim.Cluster{State: "RUNNING"})
		synctest.Test(t, func(t *testing.T) {
			state, _ := createCluster(t, c, arguments)
			refresh := func() string {
				response, _ := cluster.Refresh(t.Context(), c.Environment(t), state)
				return fmt.Sprint(response.Warnings)
			}
			testenv.Equal(t, refresh(), "[]")
			c.Workspace.Change(state.Results["cluster_id"].AsString(), func(c *sim.Cluster) { c.Pinned = false })
			testenv.Equal(t, strings.Contains(refresh(), "is_pinned = true"), warns)
		})
	}
}
