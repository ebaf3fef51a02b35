package cluster

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/service/databricks"
)

// PinDrift is the entry of Health.Drift for a lost pin. The others are named after their arguments too.
const PinDrift = "pinned"

// Health is what a refresh finds.
type Health struct {
	Gone bool
	// Unread is why nothing could be learned, if so.
	Unread   message.Text
	Drift    []string
	Warnings []message.Warning
}

// Inspect compares a cluster with what is desired. It only reads.
func Inspect(ctx context.Context, session *databricks.Session, desired Desired) (health Health) {
	s := api{session}
	current, got := s.getCluster(ctx, desired.ID)
	pinned := true
	if health.Gone = isGone(got); got.OK() && desired.Pin && !desired.PinWasRefused {
		pinned, got = s.isPinned(ctx, desired.ID)
	}
	if !got.OK() {
		health.Unread = message.Plain(got.StateAndDetail())
		return health
	}

	var me clusterUser // It stays empty if it cannot be read, which only withholds a warning or another try at the pin.
	retriesPin := desired.Pin && desired.PinWasRefused
	restricted := hasSingleUser(current.AccessMode) && current.SingleUser != ""
	if retriesPin || restricted {
		s.Do(ctx, databricks.CurrentUser, &me)
	}
	if !pinned || (retriesPin && me.isIn("admins") && s.canPin(ctx, desired.ID)) {
		health.Drift = append(health.Drift, PinDrift)
	}
	if !pinned && desired.Spec == nil {
		health.Warnings = append(health.Warnings, message.Warning{Summary: "The mount cluster lost its pin",
			Detail: message.Format("The next apply pins %s again. If a databricks_cluster manages it, set is_pinned = true "+
				"there, or that resource will keep unpinning it. To leave the pin to the cluster's owner, remove ${pinned}.",
				desired.ID)})
	}
	if desired.Spec != nil {
		health.Drift = append(health.Drift, desired.Spec.drift(current, desired.States)...)
	}

	const thenApply message.Text = "then apply with -target on this resource, which does not refresh the mounts."
	if _, hint := current.Termination.policy(); current.failedToStart() {
		health.Warnings = append(health.Warnings, message.Warning{Summary: "The mount cluster's last start failed",
			Detail: message.Format("%s ended with %s, and each plan of "+
				"a mount will try to start it. %s Fix the cause, %s", desired.ID,
				cmp.Or(current.Termination.Code, current.State), hint, thenApply)})
	}
	if !canMount(current.AccessMode) {
		health.Warnings = append(health.Warnings, message.Warning{Summary: "The mount cluster cannot mount",
			Detail: message.Format("%s has the access mode %s, which refuses "+
				"mount calls. Set its ${data_security_mode} to SINGLE_USER, %s", desired.ID, current.AccessMode, thenApply)})
	}
	if restricted && me.UserName != "" && !strings.EqualFold(me.UserName, current.SingleUser) &&
		!me.isIn(current.SingleUser) {
		fix := message.Format("set %s, %s",
			message.Argument{Path: "single_user_name", Value: strconv.Quote(me.UserName)}.Text(), thenApply)
		if desired.Spec == nil {
			fix = "have the cluster's owner change its user."
		}
		health.Warnings = append(health.Warnings, message.Warning{Summary: "The mount cluster belongs to another user",
			Detail: message.Format("Only %s can run commands on %s, "+
				"and the caller is %s, so a plan of its mounts will fail. Run Terraform as the cluster's user, or %s",
				current.SingleUser, desired.ID, me.UserName, fix)})
	}
	return health
}

// clusterUser is the caller, as a cluster's access mode sees it.
type clusterUser struct {
	UserName string `json:"userName"`
	Groups   []struct {
		Name string `json:"display"`
	} `json:"groups"`
}

func (u clusterUser) isIn(name string) bool {
	for _, membership := range u.Groups {
		if strings.EqualFold(membership.Name, name) {
			return true
		}
	}
	return false
}

const maxPinned = 100

// canPin says that the cluster is not pinned, and that the workspace's limit would let it be.
func (s api) canPin(ctx context.Context, id string) bool {
	pinned, got := s.findClusters(ctx, pinnedClusters, func(Summary) bool { return true })
	return got.OK() && len(pinned) < maxPinned && !slices.ContainsFunc(pinned, func(c Summary) bool { return c.ID == id })
}
