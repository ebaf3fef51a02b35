package cluster_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/cluster"
	"terraform-provider-readiness/internal/gate/drain"
	"terraform-provider-readiness/internal/gate/gatetest"
	dbcluster "terraform-provider-readiness/internal/service/databricks/cluster"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func createCluster(t *testing.T, c *gatetest.Cloud, arguments string) (state *gate.Config, said string) {
	outcome, said := c.Run(t, cluster.Definition, gate.Create, gatetest.Host+arguments)
	state = gatetest.Read(t, cluster.Definition, gatetest.Host+arguments)
	state.Results = outcome.Results
	return state, said
}

func destroy(t *testing.T, c *gatetest.Cloud, state *gate.Config) gate.Response {
	return state.Run(t.Context(), gate.Delete, gate.Request{Env: c.Environment(t), Prior: state}, nil)
}

func TestNoForeignReplyMakesAClusterGone(t *testing.T) {
	c := gatetest.NewCloud(t)
	synctest.Test(t, func(t *testing.T) {
		state, _ := createCluster(t, c, `timeouts = { delete = "2s" }`)
		for i, reply := range gatetest.ForeignReplies() {
			c.Workspace.Script("/api/", sim.Always(reply))
			if _, gone := cluster.Refresh(t.Context(), c.Environment(t), state); gone || destroy(t, c, state).Failure == nil {
				t.Errorf("foreign reply %d made it forget the cluster", i)
			}
		}
	})
}

func TestADuplicateThatTheListHidIsNamedAndDeletedOnDestroy(t *testing.T) {
	c := gatetest.NewCloud(t)
	synctest.Test(t, func(t *testing.T) {
		c.Workspace.Script("/clusters/create", sim.Times(1, sim.After(sim.Text(408, ""))))
		c.Workspace.Script("/clusters/list$", sim.For(time.Minute, sim.Text(200, "{}")))
		state, said := createCluster(t, c, "")
		testenv.Contains(t, said, "A cluster may have been left behind", dbcluster.MarkerTag+"=")
		clone := c.Workspace.Clusters()[0]
		clone.Spec["cluster_name"] = "a clone"
		c.Workspace.AddCluster(clone)

		time.Sleep(time.Minute)
		destroy(t, c, state)
		testenv.Equal(t, len(c.Workspace.Clusters()), 1)
		testenv.Equal(t, c.Workspace.Clusters()[0].Spec["cluster_name"], "a clone")
	})
}

func TestAClusterThatIsNotVisibleYetIsStillDestroyed(t *testing.T) {
	for lag, left := range map[time.Duration]int{20 * time.Second: 0, time.Hour: 1} {
		c := gatetest.NewCloud(t)
		synctest.Test(t, func(t *testing.T) {
			c.Workspace.Script("/clusters/get", sim.For(lag, sim.Deleted))
			state, _ := createCluster(t, c, `timeouts = { create = "2s" }`)
			_, gone := cluster.Refresh(t.Context(), c.Environment(t), state)
			testenv.Equal(t, gone, false)
			said := fmt.Sprint(destroy(t, c, state).Warnings)
			testenv.Equal(t, len(c.Workspace.Clusters()), left)
			testenv.Equal(t, strings.Count(said, "0101-000000-sim"), left)
		})
	}
}

func TestAnOrphanIsReportedAndLeftAlone(t *testing.T) {
	c := gatetest.NewCloud(t)
	orphan := c.Workspace.AddCluster(sim.Cluster{State: "TERMINATED", Pinned: true,
		Spec: map[string]any{"cluster_name": "terraform-readiness-mount",
			"custom_tags": map[string]any{dbcluster.MarkerTag: "of-a-killed-apply"}}})
	synctest.Test(t, func(t *testing.T) {
		state, said := createCluster(t, c, "")
		testenv.Contains(t, said, "another mount cluster", orphan)
		destroy(t, c, state)
		testenv.Equal(t, len(c.Workspace.Clusters()), 1)

		_, said = createCluster(t, c, `cluster_name = "another"`)
		_, other := createCluster(t, c, `cluster_name = "another"`)
		testenv.Lacks(t, said+other, "another mount cluster")
	})
}

func TestImportFindsTheClusterID(t *testing.T) {
	for address, want := range map[string]string{
		"h.example.test/0123-abc":                                            "https://h.example.test 0123-abc",
		"https://h.example.test/0123-abc/?o=7":                               "https://h.example.test/?o=7 0123-abc",
		"https://h.example.test/compute/clusters/0123-abc/configuration?o=7": "https://h.example.test/?o=7 0123-abc",
		"https://h.example.test/?o=7#setting/clusters/0123-abc/sparkUi":      "https://h.example.test/?o=7 0123-abc",
		"https://h.example.test/compute/clusters":                            " ",
		"0123-abc": " ",
	} {
		attributes, _ := cluster.Import(address)
		testenv.Equal(t, attributes["host"]+" "+attributes["cluster_id"], want)
	}
}

func TestDeadClustersCostNothing(t *testing.T) {
	c := gatetest.NewCloud(t)
	for range 8000 {
		c.Workspace.AddCluster(sim.Cluster{State: "TERMINATED"})
	}
	synctest.Test(t, func(t *testing.T) {
		outcome, _ := c.Run(t, drain.Definition, gate.Delete,
			`stable_for = "0s"; databricks = { `+strings.TrimSuffix(gatetest.Host, "; ")+` }`)
		testenv.Equal(t, outcome.Failure, nil)
		testenv.Equal(t, c.Workspace.Count("/clusters/list$"), 1)

		c.Workspace.Script("/clusters/create", sim.Times(1, sim.After(sim.Reset)))
		_, said := createCluster(t, c, "")
		testenv.Lacks(t, said, "{")
		testenv.Equal(t, c.Workspace.Count("/clusters/create"), 1)
		if lists := c.Workspace.Count("/clusters/list$"); lists > 12 {
			t.Errorf("the clusters were listed %d times", lists)
		}
	})
}
