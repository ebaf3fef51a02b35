package gate_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/cluster"
	"terraform-provider-readiness/internal/gate/drain"
	dbcluster "terraform-provider-readiness/internal/service/databricks/cluster"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func (c *cloud) createCluster(t *testing.T, arguments string) (state *gate.Config, said string) {
	outcome, said := c.run(t, cluster.Definition, gate.Create, host+arguments)
	state = read(t, cluster.Definition, host+arguments)
	state.Results = outcome.Results
	return state, said
}

func (c *cloud) destroy(t *testing.T, state *gate.Config) gate.Response {
	return state.Run(t.Context(), gate.Delete, gate.Request{Env: c.environment(t), Prior: state}, nil)
}

func TestNoForeignReplyMakesAClusterGone(t *testing.T) {
	c := newCloud(t)
	synctest.Test(t, func(t *testing.T) {
		state, _ := c.createCluster(t, `timeouts = { delete = "2s" }`)
		for i, reply := range foreignReplies() {
			c.ws.Script("/api/", sim.Always(reply))
			if _, gone := cluster.Refresh(t.Context(), c.environment(t), state); gone || c.destroy(t, state).Failure == nil {
				t.Errorf("foreign reply %d made it forget the cluster", i)
			}
		}
	})
}

func TestATwinThatTheListHidIsNamedAndDeletedOnDestroy(t *testing.T) {
	c := newCloud(t)
	synctest.Test(t, func(t *testing.T) {
		c.ws.Script("/clusters/create", sim.Times(1, sim.After(sim.Text(408, ""))))
		c.ws.Script("/clusters/list$", sim.For(time.Minute, sim.Text(200, "{}")))
		state, said := c.createCluster(t, "")
		testenv.Contains(t, said, "A cluster may have been left behind", dbcluster.MarkerTag+"=")
		clone := c.ws.Clusters()[0]
		clone.Spec["cluster_name"] = "a clone"
		c.ws.AddCluster(clone)

		time.Sleep(time.Minute)
		c.destroy(t, state)
		testenv.Equal(t, len(c.ws.Clusters()), 1)
		testenv.Equal(t, c.ws.Clusters()[0].Spec["cluster_name"], "a clone")
	})
}

func TestAClusterThatIsNotVisibleYetIsStillDestroyed(t *testing.T) {
	for lag, left := range map[time.Duration]int{20 * time.Second: 0, time.Hour: 1} {
		c := newCloud(t)
		synctest.Test(t, func(t *testing.T) {
			c.ws.Script("/clusters/get", sim.For(lag, sim.Deleted))
			state, _ := c.createCluster(t, `timeouts = { create = "2s" }`)
			_, gone := cluster.Refresh(t.Context(), c.environment(t), state)
			testenv.Equal(t, gone, false)
			said := fmt.Sprint(c.destroy(t, state).Warnings)
			testenv.Equal(t, len(c.ws.Clusters()), left)
			testenv.Equal(t, strings.Count(said, "0101-000000-sim"), left)
		})
	}
}

func TestAnOrphanIsReportedAndLeftAlone(t *testing.T) {
	c := newCloud(t)
	orphan := c.ws.AddCluster(sim.Cluster{State: "TERMINATED", Pinned: true,
		Spec: map[string]any{"cluster_name": "terraform-readiness-mount",
			"custom_tags": map[string]any{dbcluster.MarkerTag: "of-a-killed-apply"}}})
	synctest.Test(t, func(t *testing.T) {
		state, said := c.createCluster(t, "")
		testenv.Contains(t, said, "another mount cluster", orphan)
		c.destroy(t, state)
		testenv.Equal(t, len(c.ws.Clusters()), 1)

		_, said = c.createCluster(t, `cluster_name = "another"`)
		_, sibling := c.createCluster(t, `cluster_name = "another"`)
		testenv.Lacks(t, said+sibling, "another mount cluster")
	})
}

func TestDeadClustersCostNothing(t *testing.T) {
	c := newCloud(t)
	for range 8000 {
		c.ws.AddCluster(sim.Cluster{State: "TERMINATED"})
	}
	synctest.Test(t, func(t *testing.T) {
		outcome, _ := c.run(t, drain.Definition, gate.Delete,
			`stable_for = "0s"; databricks = { `+strings.TrimSuffix(host, "; ")+` }`)
		testenv.Equal(t, outcome.Failure, nil)
		testenv.Equal(t, c.ws.Count("/clusters/list$"), 1)

		c.ws.Script("/clusters/create", sim.Times(1, sim.After(sim.Reset)))
		_, said := c.createCluster(t, "")
		testenv.Lacks(t, said, "{")
		testenv.Equal(t, c.ws.Count("/clusters/create"), 1)
		if lists := c.ws.Count("/clusters/list$"); lists > 12 {
			t.Errorf("the clusters were listed %d times", lists)
		}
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
