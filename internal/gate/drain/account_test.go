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

const inOurSubnet = `aws = { subnet_ids = ["` + sim.Subnet + `"] }; `

func TestWhoMayDrain(t *testing.T) {
	const ours, theirs = `aws_account_id = "` + sim.AWSAccount + `"`, `aws_account_id = "` + sim.OtherAWSAccount + `"`
	gone := sim.EC2Error(400, "InvalidSubnetID.NotFound")
	nameless := sim.Text(200, "<GetCallerIdentityResponse><GetCallerIdentityResult/></GetCallerIdentityResponse>")
	for name, row := range map[string]struct {
		state        string
		sts, subnets sim.Reply
		opens        bool
		says         string
	}{
		"a network that is gone":     {ours, nil, gone, true, "[] <nil>"},
		"another account":            {theirs, nil, gone, false, "another AWS account"},
		"a shared subnet":            {theirs, nil, nil, false, "another AWS account"},
		"no STS, with the network":   {ours, sim.Hang, nil, true, "[] <nil>"},
		"no STS, and no network":     {ours, sim.Reset, gone, false, "sts:GetCallerIdentity"},
		"no account, and no network": {ours, nameless, gone, false, "no account"},
		"no record":                  {"", nil, gone, true, "network was not found"},
	} {
		t.Run(name, func(t *testing.T) {
			c := gatetest.NewCloud(t)
			c.EC2.Script("Action=GetCallerIdentity", sim.Always(row.sts))
			c.EC2.Script("Action=DescribeSubnets", sim.Always(row.subnets))
			synctest.Test(t, func(t *testing.T) {
				state := gatetest.Read(t, drain.Definition, inOurSubnet+row.state)
				response := state.Run(t.Context(), gate.Delete, gate.Request{Env: c.Environment(t), Prior: state}, nil)
				testenv.Contains(t, fmt.Sprint(response.Warnings, response.Failure), row.says)
				testenv.Equal(t, response.Failure == nil, row.opens)
			})
		})
	}
}

func TestADrainIsCreatedWithNoSTS(t *testing.T) {
	c := gatetest.NewCloud(t)
	c.EC2.Script("Action=GetCallerIdentity", sim.Always(sim.Hang))
	synctest.Test(t, func(t *testing.T) {
		response, said := c.Run(t, drain.Definition, gate.Create, inOurSubnet)
		testenv.Contains(t, said, "could not learn its AWS account", "<nil>")
		testenv.Equal(t, response.Results["aws_region"].AsString(), "eu-central-1")
	})
}

func TestTheRecordLastsAsLongAsTheNetwork(t *testing.T) {
	state := gatetest.Read(t, drain.Definition, inOurSubnet+`aws_account_id = "1"`)
	for arguments, kept := range map[string]bool{
		inOurSubnet + `databricks = { host = "a.test" }`: true, `aws = { vpc_id = "vpc-1" }`: false,
	} {
		_, known := gatetest.Read(t, drain.Definition, arguments).PlanTimeResults(state)["aws_account_id"]
		testenv.Equal(t, known, kept)
	}
}

func TestADestroyWarnsOfACallerWhoIsNoAdmin(t *testing.T) {
	c := gatetest.NewCloud(t)
	c.Workspace.Demote()
	synctest.Test(t, func(t *testing.T) {
		_, said := c.Run(t, drain.Definition, gate.Delete, `databricks = { host = "one.cloud.databricks.com" }`)
		testenv.Contains(t, said, "not a workspace admin")
	})
}
