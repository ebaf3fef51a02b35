package provider_test

import (
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestARevertedChangeHealsTheCluster(t *testing.T) {
	t.Parallel()
	for name, before := range map[string]string{"changed": `node_type_id = "small-disk"`, "added": ""} {
		t.Run(name, func(t *testing.T) {
			a, ws := accept(t), testenv.Workspace(t)
			a.run(step{Config: mountCluster(ws.URL, before)}, step{
				PreConfig: func() {
					ws.FailStarts("AZURE_QUOTA_EXCEEDED_EXCEPTION CLIENT_ERROR")
					ws.Change(firstCluster, func(c *sim.Cluster) { c.StaleReads = 8 })
				},
				Config: mountCluster(ws.URL, `node_type_id = "huge"`), ExpectError: says("A cloud quota is used up"),
			}, step{
				Config: mountCluster(ws.URL, before), ConfigPlanChecks: inPlace(),
				Check: checking(func() {
					testenv.Lacks(t, specOf(t, ws.Clusters()[0]), "huge")
					testenv.Equal(t, ws.Clusters()[0].State, "RUNNING")
				}),
			})
		})
	}
}

func TestARefreshAsksOnceForARefusedPin(t *testing.T) {
	t.Parallel()
	for _, refusals := range []int{4, 8} {
		ws := testenv.Workspace(t)
		ws.Script("/clusters/pin", sim.Times(refusals, sim.APIError(403, "PERMISSION_DENIED", "Not yet.")))
		project := testenv.NewProject(t, mountCluster(ws.URL))
		testenv.Contains(t, project.Run("apply"), "The cluster is not pinned")
		testenv.Contains(t, project.Run("apply"), "1 changed")
		testenv.Equal(t, ws.Clusters()[0].Pinned, refusals == 4)
		project.Run("plan", "-detailed-exitcode")
	}
}
