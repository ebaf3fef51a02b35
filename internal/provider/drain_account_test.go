package provider_test

import (
	"strings"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestADrainRemembersItsAccountAndRegion(t *testing.T) {
	t.Parallel()
	ec2 := testenv.Started(t, sim.NewEC2())
	ec2.Launch(stuck)
	config := withAWS(ec2.URL, "") + drainGate(`aws { `+inSubnet+` }`)
	project := testenv.NewProject(t, config)
	project.Run("apply")

	project.Write("main.tf", strings.Replace(config, sim.AccessKey, sim.OtherAccessKey, 1))
	testenv.Contains(t, unwrapped(project.Fail("destroy")), "another AWS account", sim.AWSAccount, sim.OtherAWSAccount)

	// The network is really gone, and the provider block now names another region.
	ec2.SetState("terminated", stuck.ID)
	ec2.Script("Action=DescribeSubnets", sim.Always(sim.EC2Error(400, "InvalidSubnetID.NotFound")))
	project.Write("main.tf", strings.Replace(config, "eu-central-1", "us-east-1", 1))
	testenv.Lacks(t, project.Run("destroy"), "Warning")
	for _, request := range ec2.Requests("") {
		testenv.Contains(t, request.Header.Get("Authorization"), "eu-central-1")
	}
}
