package aws

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

// stsTimeout leaves time for EC2 where a firewall drops the calls to STS.
const stsTimeout = 5 * time.Second

// Region is the one that the drain asks.
func (d *Drain) Region() string { return d.api.region }

// Account is the caller's. The network's owner would not do: in a shared subnet, each account sees only its own instances.
func (d *Drain) Account(ctx context.Context) (string, *wait.Observation) {
	ctx, cancel := context.WithTimeout(ctx, stsTimeout)
	defer cancel()
	caller, problem := d.api.caller(ctx, &sts.GetCallerIdentityInput{})
	if problem != nil {
		return "", problem
	}
	if aws.ToString(caller.Account) == "" {
		return "", &wait.Observation{Verdict: wait.Doubtful, Grace: observe.DefaultGrace, State: "no account in the reply"}
	}
	return *caller.Account, nil
}

// RequireAccount makes every probe fail for a caller from another account, to whom the network would look empty.
// Call it before the first probe.
func (d *Drain) RequireAccount(id string) { d.account = id }

func (d *Drain) checkAccount(ctx context.Context) *wait.Observation {
	if d.account == "" || d.accountChecked.Load() {
		return nil
	}
	switch account, problem := d.Account(ctx); {
	case problem != nil:
		// A network may allow EC2 and block STS. A caller who sees the network is then good enough.
		if d.Exists(ctx).Verdict != wait.Ready {
			return new(problem.Preliminary("sts:GetCallerIdentity"))
		}
	case account != d.account:
		return &wait.Observation{Verdict: wait.Failed, State: "another AWS account",
			Detail: fmt.Sprintf("the gate saw %s from account %s, and these credentials are for %s", d.network, d.account, account),
			Hint: "They cannot see that account's instances. Set ${provider.aws}, AWS_PROFILE or the AWS key variables " +
				"to the account that made the gate.",
			Evidence: wait.Evidence{Preliminary: true}}
	}
	d.accountChecked.Store(true)
	return nil
}
