package drain

import (
	"context"
	"maps"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/message"
)

// A create records the AWS account and region, since a network would look gone with another account's credentials.
// A workspace's host and an ARM id already say where they are.
var (
	awsAccount = config.StringResult("aws_account_id",
		"The account from which the gate saw the AWS network. A destroy with another account's credentials fails.")
	awsRegion = config.StringResult("aws_region", "The region in which the gate saw the AWS network, and which a destroy asks.")
)

// PlanTimeResults keeps the record for as long as the network is the same.
func (s *spec) PlanTimeResults(prior *gate.Config) config.Results {
	results := config.Results{}
	if s.aws.IsNull() {
		awsAccount.Set(results, "")
		awsRegion.Set(results, "")
	} else if prior != nil && awsAccount.IsSet(prior.Results) && s.aws.sameNetwork(&prior.Spec.(*spec).aws) {
		awsAccount.Set(results, awsAccount.Get(prior.Results))
		awsRegion.Set(results, awsRegion.Get(prior.Results))
	}
	return results
}

func (a *awsTarget) sameNetwork(before *awsTarget) bool {
	return !a.vpc.HasUnknown() && !a.subnets.HasUnknown() &&
		a.vpc.Get() == before.vpc.Get() && maps.Equal(idSet(a.subnets), idSet(before.subnets))
}

// recordAccount only warns when STS does not answer, since a private network may reach EC2 alone.
func (c connections) recordAccount(ctx context.Context, opened bool) gate.Completion {
	result := gate.Completion{Results: config.Results{}}
	if !opened || c.ec2 == nil {
		return result
	}
	account, problem := c.ec2.Account(ctx)
	awsAccount.Set(result.Results, account)
	awsRegion.Set(result.Results, c.ec2.Region())
	if problem != nil {
		result.Warnings = []message.Warning{{Summary: "The drain gate could not learn its AWS account",
			Detail: message.Format("So it cannot refuse a destroy with another account's credentials. sts:GetCallerIdentity gave: %s",
				problem.StateAndDetail())}}
	}
	return result
}
