package databricks

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"terraform-provider-readiness/internal/wait"
)

// PinDrift is the entry of ClusterHealth.Drift for a lost pin. The others are named after their arguments too.
const PinDrift = "pinned"

// ClusterHealth is what a refresh finds.
type ClusterHealth struct {
	Gone bool
	// Unread is why nothing could be learned, if so.
	Unread   string
	Drift    []string
	Warnings []string
}

// Inspect compares a cluster with an order. It only reads.
func (s *Session) Inspect(ctx context.Context, order ClusterOrder) (health ClusterHealth) {
	current, got := s.getCluster(ctx, order.ID)
	pinned := true
	if health.Gone = got.clusterGone(); got.ok() && order.Pin {
		pinned, got = s.isPinned(ctx, order.ID)
	}
	if !got.ok() {
		health.Unread = strings.TrimSuffix(got.State+": "+got.Detail, ": ")
		return health
	}

	if !pinned {
		health.Drift = append(health.Drift, PinDrift)
	}
	if spec := order.Spec; spec != nil {
		if spec.InstanceProfile != "" && spec.InstanceProfile != current.AWS.InstanceProfile {
			health.Drift = append(health.Drift, "instance_profile_arn")
		}
		if spec.ServiceAccount != "" && spec.ServiceAccount != current.GCP.ServiceAccount {
			health.Drift = append(health.Drift, "google_service_account")
		}
	}

	const wayOut = "then apply with -target on this resource, which does not refresh the mounts."
	if _, hint := current.Termination.policy(); current.State == broken || (current.State == terminated && current.Termination.failure()) {
		health.Warnings = append(health.Warnings, fmt.Sprintf("The mount cluster's last start failed. %s ended with %s, and each plan of "+
			"a mount will try to start it. %s Mend the cause, %s", order.ID, cmp.Or(current.Termination.Code, current.State), hint, wayOut))
	}
	if !canMount(current.AccessMode) {
		health.Warnings = append(health.Warnings, fmt.Sprintf("The mount cluster cannot mount. %s has the access mode %s, which refuses "+
			"mount calls. Set its data_security_mode to SINGLE_USER, %s", order.ID, current.AccessMode, wayOut))
	}
	return health
}

// Removal is the probe that terminates a cluster, waits, unpins it and deletes it for good.
func (s *Session) Removal(id string) wait.Probe {
	return func(ctx context.Context) wait.Observation {
		step := "read"
		current, got := s.getCluster(ctx, id)
		switch {
		case !got.ok():
		case current.State == terminated || current.State == broken:
			// If the unpin mattered and was refused, the delete says so.
			s.do(ctx, clusterAction("unpin", id), nil)
			step, got = "delete", s.do(ctx, clusterAction("permanent-delete", id), nil)
			if got.mentions(pinLimit) {
				got.Hint = "A pinned cluster cannot be deleted, and only a workspace admin can unpin it."
			}
		case current.State == "TERMINATING":
			step, got = "terminate", got.lacking("under way", "")
		default:
			if step, got = "terminate", s.do(ctx, clusterAction("delete", id), nil); got.ok() {
				got = got.lacking("under way", "")
			}
		}
		if got.ok() || got.clusterGone() {
			return wait.Observation{Verdict: wait.Ready}
		}
		return *got.before(step)
	}
}
