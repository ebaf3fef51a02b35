package databricks

import (
	"context"

	"terraform-provider-readiness/internal/wait"
)

// DeleteCluster is the probe that terminates a cluster, waits, unpins it and deletes it for good.
func (s *Session) DeleteCluster(id string) wait.Probe {
	return func(ctx context.Context) wait.Observation {
		step := "read"
		current, got := s.getCluster(ctx, id)
		switch {
		case !got.ok():
		case current.State == terminated || current.State == errored:
			// If the unpin mattered and was refused, the delete says so.
			s.do(ctx, clusterAction("unpin", id), nil)
			step, got = "delete", s.do(ctx, clusterAction("permanent-delete", id), nil)
			if got.errorMatches(pinLimit) {
				got.Hint = "A pinned cluster cannot be deleted, and only a workspace admin can unpin it."
				got.Permanent = true
			}
		case current.State == terminating:
			step, got = "terminate", got.moving("under way")
		default:
			if step, got = "terminate", s.do(ctx, clusterAction("delete", id), nil); got.ok() {
				got = got.moving("under way")
			}
		}
		if got.ok() || got.clusterGone() {
			return wait.Observation{Verdict: wait.Ready}
		}
		return *got.inStep(step)
	}
}
