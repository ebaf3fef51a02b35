package workspace_test

import (
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/workspace"
	dbchecks "terraform-provider-readiness/internal/service/databricks/checks"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestAWriteInFlightFinishesBeforeItsRemoval(t *testing.T) {
	c := gatetest.NewCloud(t)
	synctest.Test(t, func(t *testing.T) {
		said, _ := gatetest.Owner{Definition: workspace.Definition, Arguments: gatetest.Host + `checks = []; canaries = ["dbfs"]`}.Live(t, c, 1,
			func(cancel func()) sim.Reply { cancel(); return gatetest.Late(2*time.Second, nil) })
		testenv.Contains(t, said, "canceled")
		testenv.Lacks(t, said, "left behind")
		testenv.Equal(t, len(c.Workspace.Written()), 0)
	})
}

func TestNoOneFaultLeaksACanary(t *testing.T) {
	for _, kind := range dbchecks.CanaryNames {
		t.Run(kind, gatetest.Owner{Definition: workspace.Definition, Arguments: gatetest.Host + `checks = []; stable_for = "3s"; canaries = ["` + kind + `"]`,
			Left: func(c *gatetest.Cloud) [][]string { return gatetest.CanariesIn(c.Workspace.Written()) }}.SurvivesAnyOneFault)
	}
}
