package drain_test

import (
	"fmt"
	"testing"
	"testing/synctest"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/drain"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestADrainWithNoStateChecksWhatACreateWould(t *testing.T) {
	inUse := sim.Text(200, `{"properties":{"ipConfigurations":[{"id":"nic"}]}}`)
	for _, row := range []struct {
		arguments string
		subnet    []sim.Reply
		opens     bool
		says      string
	}{
		{arguments: `aws = { subnet_ids = ["` + sim.Subnet + `"] }`, opens: true},
		{arguments: `aws = { subnet_ids = ["` + sim.Subnet + `", "subnet-0typo"] }`, says: "A mistyped id"},
		{arguments: `aws = { vpc_id = "vpc-0typo" }`, says: "A mistyped id"},
		{`azure = { subnet_ids = ["` + gatetest.Subnet + `"] }`, []sim.Reply{sim.NotFound}, false, "A mistyped one"},
		{`azure = { subnet_ids = ["` + gatetest.Subnet + `"] }`, []sim.Reply{inUse, inUse, inUse, sim.NotFound}, true, ""},
		{arguments: `databricks = { host = "one.cloud.databricks.com" }`, opens: true, says: "not a workspace admin"},
	} {
		c := gatetest.NewCloud(t)
		if row.subnet != nil {
			c.ARM.On("GET "+gatetest.Subnet, row.subnet...)
		}
		c.Workspace.Script("/Me", sim.Always(sim.Text(200, `{"id":"1"}`)))
		synctest.Test(t, func(t *testing.T) {
			parsed := drain.Definition.Read(gatetest.Object(t, row.arguments), gate.AsCommand)
			response := parsed.Run(t.Context(), parsed.MainOperation(), gate.Request{Env: c.Environment(t)}, nil)
			said := fmt.Sprint(response.Warnings, response.Failure)
			if (response.Failure == nil) != row.opens {
				t.Errorf("%s: %s", row.arguments, said)
			}
			testenv.Contains(t, said, row.says)
		})
	}
}
