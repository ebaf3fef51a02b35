package drain_test

import (
	"testing"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/drain"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestTheSubnetsHintFollowsWhatHoldsTheAddress(t *testing.T) {
	for holder, hint := range map[string]string{
		"networkInterfaces": "An interface may", "loadBalancers": "that its id names", "azureFirewalls": "that its id names",
	} {
		gatetest.InVirtualTime(t, holder, func(t *testing.T, cloud *gatetest.Cloud) {
			cloud.ARM.Script("", sim.Always(sim.Text(200, `{"properties":{"ipConfigurations":[{"id":"/`+holder+`/a/c/d"}]}}`)))
			_, said := cloud.Run(t, drain.Definition, gate.Delete, `azure = { subnet_ids = ["`+gatetest.Subnet+`"] }`)
			testenv.Contains(t, said, hint)
		})
	}
}
