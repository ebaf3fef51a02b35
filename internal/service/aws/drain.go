package aws

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

// Network is where Databricks' machines must be gone from: a VPC, or subnets.
type Network struct {
	VPC     string
	Subnets []string
	// Tags narrow the wait. As in EC2's filters, * and ? in a value are wildcards.
	Tags map[string]string
}

func (n Network) String() string { return cmp.Or(n.VPC, strings.Join(n.Subnets, ", ")) }

// Drain watches one network.
type Drain struct {
	network  Network
	patterns map[string]*regexp.Regexp
	api      api

	account        string
	accountChecked atomic.Bool
}

// A full page of instances stays well under the limit on a reply's size.
const pageSize = 500

// Watch prepares a drain. It makes no request.
func Watch(client httpcall.Client, settings Settings, network Network) (*Drain, error) {
	connected, err := connect(client, settings)
	d := &Drain{network: network, api: connected, patterns: map[string]*regexp.Regexp{}}
	for key, value := range network.Tags {
		d.patterns[key] = regexp.MustCompile("(?s)^" + strings.NewReplacer(`\*`, ".*", `\?`,
			".").Replace(regexp.QuoteMeta(value)) + "$")
	}
	return d, err
}

func filter(name string, values ...string) types.Filter {
	return types.Filter{Name: &name, Values: values}
}

func (n Network) filter() types.Filter {
	if n.VPC != "" {
		return filter("vpc-id", n.VPC)
	}
	return filter("subnet-id", n.Subnets...)
}

// instance is the little that is kept of each one.
type instance struct {
	id, subnet string
	state      types.InstanceStateName
	launched   time.Time
	tags       map[string]string
}

func (i instance) String() string {
	line := fmt.Sprintf("%s %s, %s old, in %s", i.id, i.state, time.Since(i.launched).Round(time.Second), i.subnet)
	for _, key := range []string{"Name", "ClusterName", "ClusterId", "DatabricksInstancePoolId", "Creator"} {
		if value := i.tags[key]; value != "" {
			line += fmt.Sprintf(", %s=%s", key, value)
		}
	}
	return line
}

// eachPage follows the tokens to the end: a page can be empty and still have one.
func eachPage(fetch func(token *string) (next *string, problem *wait.Observation)) *wait.Observation {
	var token *string
	for seen := map[string]bool{}; ; seen[*token] = true {
		var problem *wait.Observation
		if token, problem = fetch(token); problem != nil || aws.ToString(token) == "" {
			return problem
		}
		if seen[*token] {
			return &wait.Observation{Verdict: wait.Doubtful, Grace: observe.DefaultGrace,
				State: "the list's pages repeat"}
		}
	}
}

// list asks only for the Vendor tag: a pool's instances have no ClusterId.
func (d *Drain) list(ctx context.Context) (left []instance, problem *wait.Observation) {
	if problem = d.checkAccount(ctx); problem != nil {
		return nil, problem
	}
	problem = eachPage(func(token *string) (*string, *wait.Observation) {
		page, problem := d.api.instances(ctx, &ec2.DescribeInstancesInput{
			Filters:    []types.Filter{d.network.filter(), filter("tag:Vendor", "Databricks")},
			MaxResults: aws.Int32(pageSize), NextToken: token,
		})
		if problem != nil {
			return nil, problem
		}
		for _, reservation := range page.Reservations {
			for _, described := range reservation.Instances {
				if found := condense(described); found.state != types.InstanceStateNameTerminated && d.wanted(found) {
					left = append(left, found)
				}
			}
		}
		return page.NextToken, nil
	})
	return left, problem
}

func condense(described types.Instance) instance {
	found := instance{id: aws.ToString(described.InstanceId), subnet: aws.ToString(described.SubnetId),
		launched: aws.ToTime(described.LaunchTime), tags: map[string]string{}}
	if described.State != nil {
		found.state = described.State.Name
	}
	for _, tag := range described.Tags {
		found.tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	return found
}

func (d *Drain) wanted(found instance) bool {
	for key, pattern := range d.patterns {
		if value, tagged := found.tags[key]; !tagged || !pattern.MatchString(value) {
			return false
		}
	}
	return true
}

// Instances is the probe that passes when no instance is left. It only reads.
func (d *Drain) Instances(ctx context.Context) wait.Observation {
	left, problem := d.list(ctx)
	if problem != nil {
		return *problem
	}
	return judgeInstances(left)
}

func judgeInstances(left []instance) wait.Observation {
	return observe.Remaining("instances", left,
		"Databricks has not terminated them. If they are not shutting down, a cluster or pool "+
			"outside Terraform may own them, or the cross-account role lost its policy first: put the policy "+
			"attachment in depends_on. "+
			"Delete their owner, or terminate them in EC2.")
}

// Interfaces is the probe that passes when no interface of Databricks' is left.
// Counting a NAT gateway's, an endpoint's or a bastion's would deadlock the gate.
func (d *Drain) Interfaces(ctx context.Context) wait.Observation {
	instances, problem := d.list(ctx)
	if problem != nil {
		return *problem
	}
	ours := map[string]bool{}
	for _, found := range instances {
		ours[found.id] = true
	}

	var left []string
	problem = eachPage(func(token *string) (*string, *wait.Observation) {
		page, problem := d.api.interfaces(ctx, &ec2.DescribeNetworkInterfacesInput{
			Filters: []types.Filter{d.network.filter()}, MaxResults: aws.Int32(pageSize), NextToken: token,
		})
		if problem != nil {
			return nil, problem
		}
		for _, found := range page.NetworkInterfaces {
			if holder := holderOf(found, ours); holder != "" {
				left = append(left, fmt.Sprintf("%s %s, in %s %s", aws.ToString(found.NetworkInterfaceId), holder,
					aws.ToString(found.SubnetId), aws.ToString(found.Description)))
			}
		}
		return page.NextToken, nil
	})
	if problem != nil {
		return *problem
	}
	return observe.Remaining("interfaces", left,
		"An interface goes with its instance. An unattached one stays until you delete it.")
}

// holderOf is empty for an interface that does not count.
func holderOf(found types.NetworkInterface, ours map[string]bool) string {
	if attachment := found.Attachment; attachment != nil && attachment.Status != types.AttachmentStatusDetached {
		if id := aws.ToString(attachment.InstanceId); ours[id] {
			return "on " + id
		}
		return ""
	}
	if aws.ToBool(found.RequesterManaged) ||
		!slices.Contains([]types.NetworkInterfaceType{"", "interface", "efa"}, found.InterfaceType) {
		return ""
	}
	return "unattached"
}

// Exists is the probe that passes when the VPC or all the subnets are there.
func (d *Drain) Exists(ctx context.Context) wait.Observation {
	switch missing, problem := d.missingIDs(ctx); {
	case problem != nil:
		return *problem
	case len(missing) > 0:
		return wait.Observation{Verdict: wait.Doubtful, Grace: time.Minute, State: "not found",
			Detail: strings.Join(missing, ", "), Hint: notFoundHint, Evidence: wait.Evidence{Code: "InvalidID.NotFound"}}
	}
	return wait.Observation{Verdict: wait.Ready}
}

func (d *Drain) missingIDs(ctx context.Context) ([]string, *wait.Observation) {
	missing := slices.Clone(d.network.Subnets)
	if d.network.VPC != "" {
		found, problem := d.api.vpcs(ctx, &ec2.DescribeVpcsInput{VpcIds: []string{d.network.VPC}})
		if problem != nil {
			return nil, problem
		}
		if len(found.Vpcs) == 0 {
			missing = []string{d.network.VPC}
		}
	} else {
		found, problem := d.api.subnets(ctx, &ec2.DescribeSubnetsInput{SubnetIds: d.network.Subnets})
		if problem != nil {
			return nil, problem
		}
		for _, subnet := range found.Subnets {
			missing = slices.DeleteFunc(missing, func(id string) bool { return id == aws.ToString(subnet.SubnetId) })
		}
	}
	return missing, nil
}

// Missing says whether EC2 answers that the network is not there.
func (d *Drain) Missing(ctx context.Context) bool {
	missing, problem := d.missingIDs(ctx)
	return len(missing) > 0 || (problem != nil && missingCode.MatchString(problem.Evidence.Code))
}
