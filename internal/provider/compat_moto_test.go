//go:build compat

package provider_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func startMoto(t *testing.T) (endpoint string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.NoError(t, err)
	address := listener.Addr().String()
	testenv.NoError(t, listener.Close())

	moto := exec.CommandContext(t.Context(), testenv.Tool(t, "moto"), "--host", "127.0.0.1", "--port",
		strings.TrimPrefix(address, "127.0.0.1:"))
	moto.Env = append(os.Environ(), "MOTO_EC2_LOAD_DEFAULT_AMIS=false")
	testenv.NoError(t, moto.Start())
	t.Cleanup(func() { _ = moto.Wait() })
	testenv.Eventually(t, "moto listening", func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	})
	return "http://" + address
}

func made[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestCompatDrainAgainstMoto(t *testing.T) {
	a, ctx, endpoint, ws := accept(t), t.Context(), startMoto(t), testenv.Workspace(t)
	client := ec2.New(ec2.Options{Region: "eu-central-1", BaseEndpoint: &endpoint,
		Credentials: credentials.NewStaticCredentialsProvider(sim.AccessKey, "s", "")})
	vpc := made(client.CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16")})).Vpc.VpcId
	subnet := made(client.CreateSubnet(ctx, &ec2.CreateSubnetInput{VpcId: vpc,
		CidrBlock: new("10.0.1.0/24")})).Subnet.SubnetId
	nextDoor := made(client.CreateSubnet(ctx,
		&ec2.CreateSubnetInput{VpcId: vpc, CidrBlock: new("10.0.2.0/24")})).Subnet.SubnetId
	launch := func(in *string, pairs ...string) string {
		tags := types.TagSpecification{ResourceType: types.ResourceTypeInstance}
		for _, tag := range sim.Tags(pairs...) {
			tags.Tags = append(tags.Tags, types.Tag{Key: &tag.Key, Value: &tag.Value})
		}
		return *made(client.RunInstances(ctx,
			&ec2.RunInstancesInput{ImageId: new("ami-12345678"), MinCount: aws.Int32(1), MaxCount: aws.Int32(1),
				SubnetId: in, TagSpecifications: []types.TagSpecification{tags}})).Instances[0].InstanceId
	}
	pool := launch(subnet, "Vendor=Databricks", "DatabricksInstancePoolId=p1", "Team=data")
	bastion, neighbour := launch(subnet, "Team=data"), launch(nextDoor, "Vendor=Databricks", "Team=data")
	// moto gives NAT gateways and endpoints plain interfaces, so those are tested against the simulator.

	config := func(target, timeouts string) string {
		return withAWS(endpoint, "") + drainGate(block("aws", target), `databricks { host = "`+ws.URL+`" }`,
			`grace = "0s"`, timeouts)
	}
	const brief = `timeouts { delete = "3s" }`
	inOurs := fmt.Sprintf("subnet_ids = [%q]", *subnet)
	a.run(
		step{Config: config(`subnet_ids = ["subnet-00000000"]`, brief), ExpectError: says("InvalidSubnetID.NotFound")},
		step{Config: config(fmt.Sprintf("vpc_id = %q", *vpc), brief)},
		step{Config: config(fmt.Sprintf("vpc_id = %q", *vpc), brief), Destroy: true,
			ExpectError: says("instances left: 2")},
		step{Config: config(inOurs+"; network_interfaces = true", brief)},
		step{Config: config(inOurs+"; network_interfaces = true", brief), Destroy: true,
			ExpectError: says("instances left: 1", "interfaces left: 1", pool+" running", "on "+pool)},
		step{Config: config(inOurs+`; terminate {
  after = "1s"
  tags = { Team = "data" }
}`, "")},
	)
	testenv.Contains(t, a.said(), "terminated 1 instances. "+pool)
	for id, want := range map[string]types.InstanceStateName{pool: "terminated", bastion: "running", neighbour: "running"} {
		described := made(client.DescribeInstances(ctx, &ec2.DescribeInstancesInput{InstanceIds: []string{id}}))
		testenv.Equal(t, described.Reservations[0].Instances[0].State.Name, want)
	}
}
