package drain_test

import (
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/drain"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestWhichChangesDrain(t *testing.T) {
	const one, two, a, b = `aws = { subnet_ids = ["subnet-1", "subnet-2"] }; `, `aws = { subnet_ids = ["subnet-3"] }; `, `triggers = { id = "a" }`, `triggers = { id = "b" }`
	parsed := func(arguments string) *gate.Config {
		values := gatetest.Object(t, arguments).AsValueMap()
		gate.Attempts.Set(values, 1) // Without it, a state is that of a gate that has just been moved.
		if given, has := values["triggers"]; has && given.Type() == cty.String {
			values["triggers"] = cty.UnknownVal(cty.Map(cty.String))
		}
		return drain.Definition.Read(cty.ObjectVal(values), gate.AsResource)
	}
	for _, c := range []struct {
		before, after string
		drains        bool
		warns         string
	}{
		{one + a, one + b, true, ""},
		{one + a, two + b, true, ""},
		{one + a, one + `triggers = "unknown"`, true, ""},
		{one, one + a, false, ""},
		{one + "triggers = {}", one + a, false, ""},
		{one, one + `triggers = "unknown"`, false, ""},
		{one + a, one, false, ""},
		{one + a, one + "triggers = {}", false, ""},
		{one, two + a, false, "aws.subnet_ids"},
		{one, `aws = { subnet_ids = ["subnet-2", "subnet-1"] }; databricks = { host = "a.test" }`, false, ""},
		{`aws = { vpc_id = "vpc-1" }`, `aws = { vpc_id = "vpc-2", region = "us-east-1" }`, false, "aws.region and aws.vpc_id"},
		{`databricks = { host = "a.test" }`, `databricks = { host = "https://a.test/" }`, false, ""},
		{`databricks = { host = "a.test" }`, `databricks = { host = "b.test" }`, false, "databricks.host"},
		{`azure = { subnet_ids = ["` + gatetest.Subnet + `"] }`, `azure = { subnet_ids = ["` + gatetest.Subnet + `2"] }`, false, "azure.subnet_ids"},
	} {
		t.Run(c.before+" to "+c.after, func(t *testing.T) {
			change := parsed(c.after).Decide(parsed(c.before), []config.Argument{{Name: "triggers", OnChange: config.Replace}})
			testenv.Equal(t, change.ReplacedBy != "", c.drains)
			testenv.Equal(t, len(change.Warnings) > 0, c.warns != "")
			testenv.Contains(t, fmt.Sprint(change.Warnings), c.warns)
		})
	}
}

func TestEveryUserOfASubnetHoldsTheDrain(t *testing.T) {
	for field, hint := range map[string]string{
		"ipConfigurationProfiles": "network profile", "resourceNavigationLinks": "navigation link",
		"applicationGatewayIPConfigurations": "application gateway",
	} {
		c := gatetest.NewCloud(t)
		c.ARM.On("GET "+gatetest.Subnet, sim.Text(200, `{"properties":{"`+field+`":[{"id":"the-user"}]}}`))
		synctest.Test(t, func(t *testing.T) {
			_, said := c.Run(t, drain.Definition, gate.Delete,
				`azure = { subnet_ids = ["`+gatetest.Subnet+`"] }; timeouts = { delete = "15s" }`)
			testenv.Contains(t, said, "Compute not drained", "the-user", hint)
		})
	}
}

const terminating = `databricks = { host = "one.cloud.databricks.com" }; timeouts = { create = "20s", delete = "20s" }
	aws = { subnet_ids = ["` + sim.Subnet + `"], terminate = { after = "0s", tags = { Team = "data" } } }`

func TestAProtectedInstanceHoldsBackNoOther(t *testing.T) {
	for want, afterTheFirst := range map[string]sim.Reply{"i-far i-near": nil, "i-far": sim.EC2Error(400, "RequestLimitExceeded")} {
		c, tags := gatetest.NewCloud(t), sim.Tags("Vendor=Databricks", "Team=data")
		c.EC2.Script("Action=TerminateInstances", sim.Times(1, nil), sim.Always(afterTheFirst))
		synctest.Test(t, func(t *testing.T) {
			c.EC2.Launch(sim.Instance{ID: "i-far", Zone: "b", Tags: tags},
				sim.Instance{ID: "i-safe", Protected: true, Tags: tags}, sim.Instance{ID: "i-near", Tags: tags})
			outcome, said := c.Run(t, drain.Definition, gate.Delete, terminating)
			testenv.Equal(t, outcome.Warnings[0].Detail, want)
			testenv.Contains(t, said, "i-safe running")
			if afterTheFirst == nil {
				testenv.Contains(t, said, "instances left: 1", "1 refused, such as i-safe", "OperationNotPermitted")
				testenv.Equal(t, c.EC2.Count("Action=TerminateInstances"), 5)
			}
		})
	}
}

func TestCreateOnlyTriesToTerminate(t *testing.T) {
	for _, tried := range []struct {
		team  string
		reply sim.Reply
		says  string
	}{
		{"data", nil, "[] <nil>"},
		{"other", nil, "[] <nil>"},
		{"data", sim.EC2Error(403, "UnauthorizedOperation"), "ec2:TerminateInstances"},
		{"data", sim.Text(412, "Precondition Failed"), "HTTP 412"},
		{"data", sim.Text(200, "<TerminateInstancesResponse><instancesSet/></TerminateInstancesResponse>"),
			"answered as a real termination"},
	} {
		c := gatetest.NewCloud(t)
		c.EC2.Script("Action=TerminateInstances", sim.Always(tried.reply))
		synctest.Test(t, func(t *testing.T) {
			c.EC2.Launch(sim.Instance{ID: "i-busy", Tags: sim.Tags("Vendor=Databricks", "Team="+tried.team)})
			_, said := c.Run(t, drain.Definition, gate.Create, terminating)
			testenv.Contains(t, said, tried.says)
			dryRuns := c.EC2.Count("Action=TerminateInstances&DryRun=true")
			testenv.Equal(t, dryRuns > 0, tried.team == "data")
			testenv.Equal(t, c.EC2.Count("Action=TerminateInstances"), dryRuns)
		})
	}
}
