package provider

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-readiness/internal/aws"
	"terraform-provider-readiness/internal/azure"
	"terraform-provider-readiness/internal/databricks"
)

const drainTimeout = 30 * time.Minute

var drainKind = kind{
	name: "drain_gate", complaint: "Drain gate cannot read its targets", timeout: drainTimeout, stableFor: 10 * time.Second,
	noTriggers: true, guardsDestroy: true,
	about: "Holds a destroy until the compute is really gone. Create and update only check that the targets exist and can be read. " +
		"No change replaces the gate or runs the drain. Its credentials, and `skip_drain`, are in the provider block.",
	read: func(config arg) gate { return readDrainGate(config) },
	attributes: attributes{
		"databricks": optionalObject("Wait until the workspace has no live cluster, pool instance or SQL warehouse.", attributes{
			"host": hostAttribute, "azure_workspace_resource_id": azureWorkspaceAttribute,
		}),
		"aws": optionalObject("Wait until no EC2 instance with the tag `Vendor=Databricks` is left.", attributes{
			"region":             optionalText("Defaults to the provider's."),
			"subnet_ids":         optionalList("The workspace's subnets. Give this or `vpc_id`."),
			"vpc_id":             optionalText("The workspace's VPC."),
			"tags":               optionalMap("Wait only for instances that also have these tags. In a value, `*` and `?` are wildcards."),
			"network_interfaces": optionalFlag("Also wait for those instances' interfaces, and for unattached ones. Only on a gate above the workspace."),
			"terminate": optionalObject("Terminate what is left. It needs `subnet_ids`, and `databricks` with an admin's credentials. "+
				"Do not use it on subnets that two workspaces share.", attributes{
				"after": requiredText("How long into the destroy."),
				"tags": schema.MapAttribute{Required: true, ElementType: types.StringType,
					MarkdownDescription: "Tags that an instance must have, exactly. One must be your own. They never narrow the wait."},
			}),
		}),
		"azure": optionalObject("Wait until nothing but private endpoints uses the subnets. Only on a gate above the workspace.", attributes{
			"subnet_ids": schema.ListAttribute{Required: true, ElementType: types.StringType, MarkdownDescription: "The subnets' ARM ids."},
		}),
	},
}

type drainGate struct {
	workspace *databricks.Target
	network   *aws.Network
	region    string
	// interfaces and terminate go with network.
	interfaces   bool
	terminate    *aws.Reaper
	azureSubnets []azure.ResourceID
}

func readDrainGate(config arg) drainGate {
	var g drainGate
	workspace, amazon, microsoft := config.field("databricks"), config.field("aws"), config.field("azure")
	if !workspace.given() && !amazon.given() && !microsoft.given() {
		amazon.refuse("the gate has no target. Set databricks, aws or azure")
	}
	if workspace.present() {
		g.workspace = new(readWorkspaceTarget(workspace, true))
	}
	if amazon.present() {
		g.readAWS(amazon, workspace)
	}
	if limit := config.field("timeouts").field("delete"); g.terminate != nil && !limit.unknown() {
		if timeout := cmp.Or(parse(limit, positiveDuration), drainTimeout); g.terminate.After >= timeout {
			amazon.field("terminate").field("after").refuse("the destroy times out first, after %s. Lower it, or raise timeouts.delete", brief(timeout))
		}
	}
	g.azureSubnets = parseEach(microsoft.field("subnet_ids").filledList(), azure.ParseSubnetID)
	return g
}

var (
	awsRegion = shaped(`[a-z]+(-[a-z]+)+-\d+`, "eu-central-1")
	subnetID  = shaped(`subnet-[0-9a-z]+`, "subnet-0123abcd")
	vpcID     = shaped(`vpc-[0-9a-z]+`, "vpc-0123abcd")
	// Databricks puts these on every customer's machines, so they do not tell ours from a neighbour's.
	databricksTag = regexp.MustCompile(`(?i)^(Vendor|Name|Creator|Cluster(Name|Id)|ResourceClass|RunName|JobId|SqlEndpointId|Databricks.*|aws:.*)$`)
)

func (g *drainGate) readAWS(config, workspace arg) {
	subnets, vpc := config.field("subnet_ids"), config.field("vpc_id")
	g.region, g.interfaces = parse(config.field("region"), awsRegion), config.field("network_interfaces").flag()
	g.network = &aws.Network{VPC: parse(vpc, vpcID), Subnets: distinct(parseEach(subnets.filledList(), subnetID)), Tags: config.field("tags").texts()}
	config.exclusive("subnet_ids", "vpc_id")
	if !subnets.given() && !vpc.given() {
		config.refuse("it needs subnet_ids or vpc_id")
	}
	if vendor, set := config.field("tags").entries()["Vendor"]; set && vendor.present() && vendor.text() != "Databricks" {
		vendor.refuse("the gate always waits for Vendor=Databricks, so this would match nothing. Remove it")
	}

	terminate := config.field("terminate")
	if !terminate.present() {
		return
	}
	g.terminate = &aws.Reaper{After: parse(terminate.field("after"), duration), Tags: map[string]string{}}
	ownTag := false
	for key, value := range terminate.field("tags").entries() {
		g.terminate.Tags[key] = parse(value, func(text string) (string, error) {
			if strings.TrimSpace(key) == "" || strings.TrimSpace(text) == "" || strings.ContainsAny(key+text, "*?") {
				return "", errors.New("it must be an exact name and value, not empty and with no wildcard")
			}
			return text, nil
		})
		ownTag = ownTag || !databricksTag.MatchString(key)
	}
	switch {
	case !ownTag && terminate.field("tags").present():
		terminate.field("tags").refuse("it needs a tag of your own that only this workspace's machines have. Those that Databricks sets do not count")
	case !subnets.given():
		terminate.refuse("it needs subnet_ids. A whole VPC may hold other people's machines")
	case !workspace.given():
		terminate.refuse("it needs databricks, to ask whether the workspace is still in use")
	}
}
