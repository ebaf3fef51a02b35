package operation_test

import (
	"testing"
	"time"

	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/operation"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestAWaitThatSawAChangeOutlastsReplicasThatDisagree(t *testing.T) {
	const exists, gone = `until = "exists"; `, `until = "gone"; `
	there, absent := sim.Provisioning(200, "Succeeded"), sim.NotFound
	for name, c := range map[string]struct {
		arguments string
		replies   []sim.Reply
		requests  int
	}{
		"there from the start": {exists, []sim.Reply{there}, 1},
		"gone from the start":  {gone, []sim.Reply{absent}, 1},
		"after an outage":      {exists, []sim.Reply{sim.ARMError(503, "Down", "m"), there}, 2},
		"it appears":           {exists, []sim.Reply{absent, there}, 2 + 10},
		"it appears, ready":    {"", []sim.Reply{absent, there}, 2 + 10},
		"it disappears":        {gone, []sim.Reply{there, absent}, 2 + 10},
		"it comes and goes":    {exists, []sim.Reply{absent, there, there, absent, there}, 5 + 20},
		"it goes and comes":    {gone, []sim.Reply{there, absent, there, absent}, 4 + 20},
		"the user wants none":  {exists + `stable_for = "0s"`, []sim.Reply{absent, there}, 2},
		"the user's own":       {exists + `stable_for = "1s"`, []sim.Reply{absent, there}, 2 + 2},
		"a short timeout":      {exists + `timeouts = { create = "4s" }`, []sim.Reply{absent, there}, 2 + 4},
	} {
		gatetest.InVirtualTime(t, name, func(t *testing.T, cloud *gatetest.Cloud) {
			cloud.ARM.On("GET "+gatetest.Thing, c.replies...)
			began := time.Now()
			cloud.Wait(t, operation.Definition, gatetest.ByID+c.arguments).Opens()
			testenv.Equal(t, cloud.ARM.Count(""), c.requests)
			testenv.Equal(t, time.Since(began) >= 10*time.Second, c.requests > 10)
		})
	}
}
