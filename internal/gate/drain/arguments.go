package drain

import (
	"regexp"
	"strings"
	"time"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/service/aws"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/internal/service/azure/subnet"
)

type spec struct {
	databricks   config.Node
	workspace    gate.Workspace
	aws          awsTarget
	azure        config.Node
	azureSubnets config.List[azure.ResourceID]
}

var (
	_ gate.Validator      = (*spec)(nil)
	_ gate.CredentialUser = (*spec)(nil)
	_ gate.Destroyer      = (*spec)(nil)
	_ gate.ChangePlanner  = (*spec)(nil)
	_ gate.ResultPlanner  = (*spec)(nil)
)

type awsTarget struct {
	config.Node
	region, vpc config.Value[string]
	subnets     config.List[string]
	tags        config.Map[string]
	interfaces  config.Value[bool]

	terminate      config.Node
	terminateAfter config.Value[time.Duration]
	terminateTags  config.Map[string]
}

var (
	subnetID = config.Matching(`subnet-[0-9a-z]+`, "subnet-0123abcd")
	vpcID    = config.Matching(`vpc-[0-9a-z]+`, "vpc-0123abcd")
	// Databricks puts these on every customer's machines, so they do not tell ours from a neighbor's.
	databricksTag = regexp.MustCompile(
		`(?i)^(Vendor|Name|Creator|Cluster(Name|Id)|ResourceClass|RunName|JobId|SqlEndpointId|Databricks.*|aws:.*)$`)
)

func (s *spec) Arguments() []config.Argument {
	a := &s.aws
	return []config.Argument{
		config.Block(&s.databricks, "databricks",
			"Wait until the workspace has no live cluster, pool instance or SQL warehouse.", s.workspace.Arguments()...),
		config.Block(&a.Node, "aws", "Wait until no EC2 instance with the tag `Vendor=Databricks` is left.",
			config.String(&a.region, "region", gate.AWSRegion, "Defaults to the provider's."),
			config.Strings(&a.subnets, "subnet_ids", subnetID, "The workspace's subnets. Give this or `vpc_id`.").NonEmpty(),
			config.String(&a.vpc, "vpc_id", vpcID, "The workspace's VPC."),
			config.StringMap(&a.tags, "tags", config.Verbatim,
				"Wait only for instances that also have these tags. In a value, `*` and `?` are wildcards."),
			config.Bool(&a.interfaces, "network_interfaces", "Also wait for those instances' interfaces, and for "+
				"unattached ones. Only on a gate that the workspace depends on."),
			config.Block(&a.terminate, "terminate",
				"Terminate what is left. It needs `subnet_ids`, and `databricks` with an admin's credentials. "+
					"Do not use it on subnets that two workspaces share.",
				config.String(&a.terminateAfter, "after", config.Duration, "How long into the destroy.").Required(),
				config.StringMap(&a.terminateTags, "tags", config.Verbatim,
					"Tags that an instance must have, exactly. One must be your own. They never narrow the wait.").Required(),
			),
		),
		config.Block(&s.azure, "azure",
			"Wait until nothing but private endpoints uses the subnets. Only on a gate that the workspace depends on.",
			config.Strings(&s.azureSubnets, "subnet_ids", subnet.ParseID, "The subnets' ARM ids.").Required().NonEmpty(),
		),
	}
}

func (s *spec) Validate(common *gate.Config) {
	a := &s.aws
	if s.databricks.IsNull() && a.IsNull() && s.azure.IsNull() {
		a.Errorf("the gate has no target. Set ${databricks}, ${aws} or ${azure}")
	}
	s.workspace.RequireTLS()
	a.vpc.ConflictsWith(a.subnets.Node)
	if a.IsKnown() && a.subnets.IsNull() && a.vpc.IsNull() {
		a.Errorf("it needs subnet_ids or vpc_id")
	}
	if vendor := a.tags.Entries["Vendor"]; vendor.IsKnown() && vendor.Get() != "Databricks" {
		vendor.Errorf("the gate always waits for Vendor=Databricks, so this would match nothing. Remove it")
	}
	if a.terminate.IsKnown() {
		s.validateTerminate(common)
	}
}

func (s *spec) validateTerminate(common *gate.Config) {
	a := &s.aws
	hasOwnTag := false
	for key, value := range a.terminateTags.Entries {
		if value.IsKnown() && (strings.TrimSpace(key) == "" || strings.TrimSpace(value.Get()) == "" ||
			strings.ContainsAny(key+value.Get(), "*?")) {
			value.Errorf("it must be an exact name and value, not empty and with no wildcard")
		}
		hasOwnTag = hasOwnTag || !databricksTag.MatchString(key)
	}
	switch {
	case !hasOwnTag && a.terminateTags.IsKnown():
		a.terminateTags.Errorf("it needs a tag of your own that only this workspace's machines have. " +
			"Those that Databricks sets do not count")
	case a.subnets.IsNull():
		a.terminate.Errorf("it needs subnet_ids. A whole VPC may hold other people's machines")
	case s.databricks.IsNull():
		a.terminate.Errorf("it needs ${databricks}, to ask whether the workspace is still in use")
	}
	common.MakeRoomFor(a.terminateAfter.Get())
	if timeout, known := common.Timeout(gate.Delete); known && a.terminateAfter.Get() >= timeout {
		a.terminateAfter.Errorf("the destroy times out first, after %s. Lower it, or raise %s",
			config.FormatDuration(timeout), common.TimeoutArgument(gate.Delete))
	}
}

func (a *awsTarget) network() aws.Network {
	return aws.Network{VPC: a.vpc.Get(), Subnets: config.Distinct(a.subnets.Values()), Tags: a.tags.Values()}
}

func (s *spec) Needs() gate.Needs {
	needs := gate.Needs{Azure: s.azure.IsKnown()}
	if s.databricks.IsKnown() {
		needs.Databricks = append(needs.Databricks, s.workspace.Target())
	}
	return needs
}
