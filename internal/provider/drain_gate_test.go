package provider_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

const (
	theDrain  = "readiness_drain_gate.this"
	inSubnet  = `subnet_ids = ["` + sim.Subnet + `"]`
	impatient = `timeouts { delete = "3s" }`
)

var stuck = sim.Instance{ID: "i-stuck", Tags: sim.Tags("Vendor=Databricks", "DatabricksInstancePoolId=p1", "Team=data")}

func withAWS(endpoint, more string) string {
	return providerBlock(fmt.Sprintf(`databricks { token = %q }
  aws {
    region = "eu-central-1"
    endpoint = %q
    access_key = %q
    secret_key = "aws-secret"
  }
  %s`,
		sim.Token, endpoint, sim.AccessKey, more))
}

func drainGate(arguments ...string) string {
	return "resource \"readiness_drain_gate\" \"this\" {\n  stable_for = \"30ms\"" + quick +
		strings.Join(arguments, "\n") + "\n}\n"
}

func TestTheNetworkOutlivesTheInstances(t *testing.T) {
	t.Parallel()
	for _, gated := range []bool{true, false} {
		t.Run(fmt.Sprint("gated ", gated), func(t *testing.T) {
			ec2, dir := testenv.Started(t, sim.NewEC2()), t.TempDir()
			ec2.Launch(stuck)
			// The instance lingers for five reads after its pool is deleted.
			var reads atomic.Int32
			ec2.Script("Action=DescribeInstances",
				sim.Always(func(w http.ResponseWriter, r *http.Request, service http.Handler) {
					if _, err := os.Stat(filepath.Join(dir, "pool-deleted")); err == nil && reads.Add(1) > 5 {
						ec2.SetState("terminated", stuck.ID)
						writing(filepath.Join(dir, "terminated"), "")(w, r, service)
						return
					}
					service.ServeHTTP(w, r)
				}))
			part := func(name, dependsOn, onDestroy string) string {
				return fmt.Sprintf(`
resource "terraform_data" %q {
  depends_on = [%s]
  provisioner "local-exec" {
    when        = destroy
    working_dir = %q
    command     = %q
  }
}
`,
					name, dependsOn, dir, onDestroy)
			}
			const above = "terraform_data.network, terraform_data.policy"
			config := withAWS(ec2.URL, "") + part("network", "", "test -e terminated") +
				part("policy", "", "test -e terminated") + part("cluster", "terraform_data.pool", "true")
			if gated {
				config += drainGate(`aws { `+inSubnet+` }`, "depends_on = ["+above+"]") +
					part("pool", theDrain, "touch pool-deleted")
			} else {
				config += part("pool", above, "touch pool-deleted")
			}

			project := testenv.NewProject(t, config)
			project.Run("apply")
			if gated {
				project.Run("destroy")
			} else {
				testenv.Contains(t, project.Fail("destroy"), "with terraform_data.network", "test -e terminated")
			}
		})
	}
}

func TestDrainGateLifecycle(t *testing.T) {
	a, ec2, ws := accept(t), testenv.Started(t, sim.NewEC2()), testenv.Workspace(t)
	ec2.Launch(stuck)
	ec2.SetInterfaces(sim.Interface{ID: "eni-orphan"})
	ws.AddCluster(sim.Cluster{State: "RUNNING"})
	ws.Demote()
	ws.Script("/instance-pools/list", sim.Always(sim.Text(200,
		`{"instance_pools":[{"instance_pool_id":"empty"},{"instance_pool_id":"p1","stats":{"pending_idle_count":2}}]}`)))
	ws.Script("/sql/warehouses", sim.Always(sim.Text(200,
		`{"warehouses":[{"id":"off","state":"STOPPED"},{"id":"w1","name":"bi","state":"STOPPING"}]}`)))
	provider := withAWS(ec2.URL, "")
	everything := provider + drainGate(`aws {
  vpc_id = "vpc-0a"
  network_interfaces = true
}`,
		`databricks { host = "`+ws.URL+`" }`, impatient)

	a.run(step{
		Config:      provider + drainGate(`aws { subnet_ids = ["subnet-0a", "subnet-typo"] }`, `grace = "0s"`),
		ExpectError: says("InvalidSubnetID.NotFound", "mistyped"),
	}, step{
		PreConfig: func() {
			ec2.Script("Action=DescribeInstances", sim.Times(1, sim.EC2Error(403, "UnauthorizedOperation")))
		},
		Config:      provider + drainGate(`aws { `+inSubnet+` }`, `grace = "0s"`),
		ExpectError: says("cannot read its targets", "ec2:DescribeInstances"),
	}, step{
		Config: provider + drainGate(`aws { `+inSubnet+` }`),
	}, step{ // It passes with everything still running, so it did not drain.
		Config: everything, ConfigPlanChecks: plans(theDrain, plancheck.ResourceActionUpdate),
		Check: checking(func() { testenv.Contains(t, a.said(), "not a workspace admin") }),
	}, step{
		Config: everything, Destroy: true,
		ExpectError: says("Compute not drained", "clusters left: 1", firstCluster+` "someone else's" RUNNING`,
			`p1 "" with 2 instances`, `w1 "bi" STOPPING`,
			"i-stuck running", "DatabricksInstancePoolId=p1", "policy attachment", "eni-orphan unattached",
			"second destroy resumes"),
	}, step{ // The workspace is empty but cannot be read.
		PreConfig: func() {
			ec2.SetState("terminated", stuck.ID)
			ec2.SetInterfaces()
			ws.Lose(firstCluster, sim.Deleted)
			ws.Script("/instance-pools/list", sim.Always(sim.APIError(403, "PERMISSION_DENIED", "m")))
			ws.Script("/sql/warehouses", sim.Always(sim.Blank))
			ws.Script("/clusters/list", sim.Always(sim.Text(200, `{"next_page_token":"again"}`)))
		},
		Config: everything, Destroy: true, ExpectError: says("circle", "HTTP 403", "empty body"),
	}, step{
		PreConfig: func() { ws.Script("/instance-pools/list"); ws.Script("/sql/warehouses"); ws.Script("/clusters/list") },
		Config:    everything, Destroy: true,
	})
}

func TestSkipDrain(t *testing.T) {
	t.Parallel()
	ec2 := testenv.Started(t, sim.NewEC2())
	ec2.Launch(stuck)
	gate := drainGate(`aws { `+inSubnet+` }`, impatient)
	project := testenv.NewProject(t, withAWS(ec2.URL, "skip_drain = false")+gate)
	project.Run("apply")
	for value, complaint := range map[string]string{"false": "i-stuck", "please": "must be true or false"} {
		project.Env = []string{"READINESS_SKIP_DRAIN=" + value}
		testenv.Contains(t, project.Fail("destroy"), complaint)
	}
	project.Env = []string{"READINESS_SKIP_DRAIN=1"}
	testenv.Contains(t, project.Run("destroy"), "Warning: The drain was skipped")

	project.Env = nil
	project.Write("main.tf", withAWS(ec2.URL, "skip_drain = true")+gate)
	project.Run("apply")
	testenv.Contains(t, project.Run("destroy"), "Warning: The drain was skipped")
}

func TestTerminateActsOnlyOnDestroy(t *testing.T) {
	a, ec2, ws := accept(t), testenv.Started(t, sim.NewEC2()), testenv.Workspace(t)
	ec2.Launch(stuck)
	gate := drainGate(`aws {
  `+inSubnet+`
  terminate {
    after = "0s"
    tags = { Team = "data" }
  }
}`,
		`databricks { host = "`+ws.URL+`" }`)
	onlyDryRuns := func() {
		testenv.Equal(t, ec2.Count("Action=TerminateInstances"), ec2.Count("Action=TerminateInstances&DryRun=true"))
	}
	a.run(step{Config: withAWS(ec2.URL, "") + gate}, step{PreConfig: onlyDryRuns, Config: withAWS(ec2.URL, "")})
	testenv.Contains(t, a.said(), "terminated 1 instances. i-stuck")
}

func TestAzureSubnetDrain(t *testing.T) {
	a, arm := accept(t), newAzure(t)
	const group = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Network"
	const subnet = group + "/virtualNetworks/v/subnets/private"
	holding := func(address, more string) sim.Reply {
		return sim.Text(200, `{"properties":{"privateEndpoints":[{"id":"`+group+
			`/privateEndpoints/pe"}],"ipConfigurations":[
			{"id":"`+group+`/networkInterfaces/a.nic.1/ipConfigurations/PRIVATEENDPOINTIPCONFIG.1"},
			{"id":"`+group+`/networkInterfaces/PE-NIC/ipConfigurations/static"}`+address+`]`+more+`}}`)
	}
	arm.On("GET "+group+"/privateEndpoints/pe",
		sim.Text(200, `{"properties":{"networkInterfaces":[{"id":"`+group+`/networkInterfaces/pe-nic"}]}}`))
	config := func(more string) string {
		return arm.signingIn(bySecret) + drainGate(`azure { subnet_ids = ["`+subnet+`"] }`, impatient, more)
	}
	replies := func(reply ...sim.Reply) func() { return func() { arm.On("GET "+subnet, reply...) } }

	a.run(
		step{Config: config(`grace = "0s"`), ExpectError: says("HTTP 404", "mistyped")},
		step{PreConfig: replies(holding(`,{"id":"worker-nic"}`,
			`,"serviceAssociationLinks":[{"id":"link"}],"networkIntentPolicies":[{"id":"policy"}]`)), Config: config("")},
		step{Config: config(""), Destroy: true,
			ExpectError: says("left: 3", "worker-nic", "link", "policy", "That resource must depend on this gate")},
		step{PreConfig: replies(sim.Text(200, "{}"), sim.ARMError(403, "No", "m"),
			sim.ARMError(404, "SubscriptionNotFound", "m")),
			Config: config(""), Destroy: true, ExpectError: says("Compute not drained")},
		step{PreConfig: replies(holding("", "")), Config: config(""), Destroy: true},
		step{Config: config("")},
		step{PreConfig: replies(sim.NotFound), Config: config(""), Destroy: true},
	)
}

func TestDrainGateValidation(t *testing.T) {
	const workspace = `databricks { host = "h.example.test" }; `
	terminate := func(where, tags string) string {
		return `aws {
  ` + where + `
  terminate {
    after = "5m"
    tags = ` + tags + `
  }
}`
	}
	wantRefusals(t, "readiness_drain_gate", []refusal{
		{``, "Invalid aws", "no target"},
		{`databricks { host = null }`, "Invalid databricks", "host"},
		{`aws {}`, "Invalid aws", "subnet_ids or vpc_id"},
		{block("aws", `vpc_id = "vpc-1"; `+inSubnet+``), "Invalid aws.vpc_id", "together with subnet_ids"},
		{`aws { subnet_ids = [] }`, "Invalid aws.subnet_ids", "empty"},
		{`aws { subnet_ids = ["subnet-*"] }`, "Invalid aws.subnet_ids[0]", "does not look like"},
		{block("aws", `vpc_id = "vpc-1"; region = "x.example.test/"`), "Invalid aws.region", "eu-central-1"},
		{block("aws", `vpc_id = "vpc-1"; tags = { Vendor = "Other" }`), `Invalid aws.tags["Vendor"]`, "match nothing"},
		{`azure { subnet_ids = [] }`, "Invalid azure.subnet_ids", "empty"},
		{`azure { subnet_ids = ["/subscriptions/s/resourceGroups/g"] }`, "Invalid azure.subnet_ids[0]", "/subnets/NAME"},
		{workspace + `stable_for = "5s"; timeouts { delete = "5s" }`, "Invalid stable_for", "raise timeouts.delete"},
		{workspace + `timeouts { delete = "5m" }; ` + terminate(inSubnet, `{ Team = "a" }`),
			"Invalid aws.terminate.after", "times out first"},
		{terminate(inSubnet, `{ Team = "a" }`), "Invalid aws.terminate", "needs databricks"},
		{workspace + terminate(`vpc_id = "vpc-1"`, `{ Team = "a" }`), "Invalid aws.terminate", "needs subnet_ids"},
		{workspace + terminate(inSubnet, `{}`), "Invalid aws.terminate.tags", "your own"},
		{workspace + terminate(inSubnet, `{ Vendor = "Databricks", Creator = "me" }`), "Invalid aws.terminate.tags",
			"your own"},
		{workspace + terminate(inSubnet, `{ Team = "a*" }`), `Invalid aws.terminate.tags["Team"]`, "no wildcard"},
		{workspace + terminate(inSubnet, `{ Team = "" }`), `Invalid aws.terminate.tags["Team"]`, "not empty"},
		{body: unknownBlock("databricks", `host = "h"`) + unknownBlock("azure", `subnet_ids = []`) + `timeouts { create = "1s" }; ` +
			terminate("subnet_ids = UNKNOWN", "UNKNOWN")},
	})
}

func TestAStateThatDoesNotParseIsNeverDrained(t *testing.T) {
	t.Parallel()
	ec2 := testenv.Started(t, sim.NewEC2())
	project := testenv.NewProject(t, withAWS(ec2.URL, "")+fmt.Sprintf(`resource "readiness_drain_gate" "this" {
  aws { subnet_ids = [%q] }
  stable_for = "0s"
}`, sim.Subnet))
	project.Run("apply")
	ec2.Launch(sim.Instance{ID: "i-running", Tags: sim.Tags("Vendor=Databricks")})

	project.Write("terraform.tfstate", strings.ReplaceAll(project.Read("terraform.tfstate"), sim.Subnet, "not a subnet"))
	testenv.Contains(t, project.Fail("destroy"), "state cannot be used", `aws.subnet_ids[0] is not valid: "not a subnet"`)
	project.Env = []string{"READINESS_SKIP_DRAIN=true"}
	testenv.Contains(t, project.Run("destroy"), "The drain was skipped")
}
