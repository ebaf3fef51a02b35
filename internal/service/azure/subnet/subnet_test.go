package subnet_test

import (
	"fmt"
	"testing"

	"terraform-provider-readiness/internal/service/azure/azuretest"
	"terraform-provider-readiness/internal/service/azure/subnet"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	network = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/n"
	private = network + "/subnets/private"
)

func drained(t *testing.T, arm azuretest.Cloud, mustExist bool) wait.Observation {
	id, err := subnet.ParseID(private)
	testenv.NoError(t, err)
	reader, err := subnet.NewReader(arm.Connect(t))
	testenv.NoError(t, err)
	return reader.Drained(id, mustExist)(t.Context())
}

func TestOnlyASubnetsIDIsAccepted(t *testing.T) {
	for _, text := range []string{network, network + "/subnets", network + "/virtualNetworkPeerings/p"} {
		if _, err := subnet.ParseID(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestWhatCountsAsDrained(t *testing.T) {
	holding := func(field, id string) sim.Reply {
		return sim.Text(200, fmt.Sprintf(`{"properties":{%q:[{"id":%q}]}}`, field, id))
	}
	for name, c := range map[string]struct {
		reply     sim.Reply
		mustExist bool
		want      wait.Verdict
	}{
		"empty":                {sim.Text(200, `{"properties":{}}`), true, wait.Ready},
		"a private endpoint":   {holding("ipConfigurations", "/nic/privateEndpointIpConfig.1"), true, wait.Ready},
		"a machine":            {holding("ipConfigurations", "/nic/ipconfig"), false, wait.Pending},
		"a service's link":     {holding("serviceAssociationLinks", "/link"), false, wait.Pending},
		"not a subnet's reply": {sim.Text(200, "{}"), false, wait.Doubtful},
		"gone":                 {sim.NotFound, false, wait.Ready},
		"another tenant":       {sim.ARMError(401, "InvalidAuthenticationTokenTenant", "m"), false, wait.Doubtful},
		"another principal":    {sim.ARMError(403, "AuthorizationFailed", "m"), false, wait.Doubtful},
		"another cloud":        {sim.ARMError(404, "SubscriptionNotFound", "m"), false, wait.Doubtful},
		"gone, and must exist": {sim.NotFound, true, wait.Doubtful},
	} {
		t.Run(name, func(t *testing.T) {
			arm := azuretest.NewCloud(t)
			arm.On("GET "+private, c.reply)
			testenv.Equal(t, drained(t, arm, c.mustExist).Verdict, c.want)
		})
	}
}

func TestA404FromSignInIsNotDrained(t *testing.T) {
	arm := azuretest.NewCloud(t)
	arm.Entra.Script("", sim.Always(sim.NotFound))
	testenv.Equal(t, drained(t, arm, false).Verdict, wait.Doubtful)
}
