package databricks

import (
	"cmp"
	"context"
	"fmt"
	"strings"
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

// Inspect compares a cluster with what is desired. It only reads.
func (s *Session) Inspect(ctx context.Context, desired DesiredCluster) (health ClusterHealth) {
	current, got := s.getCluster(ctx, desired.ID)
	pinned := true
	if health.Gone = got.clusterGone(); got.ok() && desired.Pin && !desired.PinWasRefused {
		pinned, got = s.isPinned(ctx, desired.ID)
	}
	if !got.ok() {
		health.Unread = strings.TrimSuffix(got.State+": "+got.Detail, ": ")
		return health
	}

	if !pinned {
		health.Drift = append(health.Drift, PinDrift)
	}
	if spec := desired.Spec; spec != nil {
		if spec.InstanceProfile != "" && spec.InstanceProfile != current.AWS.InstanceProfile {
			health.Drift = append(health.Drift, "instance_profile_arn")
		}
		if spec.ServiceAccount != "" && spec.ServiceAccount != current.GCP.ServiceAccount {
			health.Drift = append(health.Drift, "google_service_account")
		}
	}

	const wayOut = "then apply with -target on this resource, which does not refresh the mounts."
	if _, hint := current.Termination.policy(); current.State == errored || (current.State == terminated && current.Termination.failure()) {
		health.Warnings = append(health.Warnings, fmt.Sprintf("The mount cluster's last start failed. %s ended with %s, and each plan of "+
			"a mount will try to start it. %s Fix the cause, %s", desired.ID, cmp.Or(current.Termination.Code, current.State), hint, wayOut))
	}
	if !canMount(current.AccessMode) {
		health.Warnings = append(health.Warnings, fmt.Sprintf("The mount cluster cannot mount. %s has the access mode %s, which refuses "+
			"mount calls. Set its data_security_mode to SINGLE_USER, %s", desired.ID, current.AccessMode, wayOut))
	}
	return health
}
