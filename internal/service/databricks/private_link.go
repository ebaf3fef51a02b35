package databricks

import (
	"context"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/wait"
)

// PrivateAddress is the probe that passes when every address of the host lies in the target's ranges.
func (s *Session) PrivateAddress(ctx context.Context) wait.Observation {
	if s.client.Proxied(&s.Host.origin) {
		return wait.Observation{Verdict: wait.Failed, State: "behind a proxy",
			Hint: "The proxy resolves the host, so the look-up is not ours to make. " +
				"Add the host to NO_PROXY, or remove ${private_cidrs}."}
	}
	name := s.Host.origin.Hostname()
	addresses, err := s.client.LookUp(ctx, name)
	if err != nil {
		return httpcall.Unreachable(err)
	}
	return s.PrivateRanges.Judge(name, addresses)
}
