package aws

import (
	"context"
	"slices"

	"terraform-provider-readiness/wait"
)

// MayTerminate is the probe that tries the permission on one instance that has the tags. With no such instance, it passes.
func (d *Drain) MayTerminate(tags map[string]string) wait.Probe {
	return func(ctx context.Context) wait.Observation {
		left, problem := d.list(ctx)
		if problem != nil {
			return *problem
		}
		at := slices.IndexFunc(left, func(found instance) bool { return d.owns(found, tags) })
		if at < 0 {
			return wait.Observation{Verdict: wait.Ready}
		}
		switch answer := d.api.dryRun(ctx, left[at].id); {
		case answer == nil:
			return wait.Observation{Verdict: wait.Failed, State: "a dry run was answered as a real termination",
				Detail: left[at].id,
				Hint:   "EC2 never does that. Check the endpoint and HTTPS_PROXY, and that the instance still runs."}
		// Protection is no lack of permission.
		case answer.Evidence.Code == "DryRunOperation", answer.Evidence.Code == protectedCode:
			return wait.Observation{Verdict: wait.Ready}
		default:
			return *answer
		}
	}
}
