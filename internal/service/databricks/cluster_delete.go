package databricks

import (
	"context"
	"time"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

// A new cluster can be unknown to the API for a while after its create.
const visibilityLag = 30 * time.Second

// Deletion terminates a cluster, waits, unpins it and deletes it for good.
type Deletion struct {
	session *Session
	id      string
	// visibleBy is zero once the cluster has been seen. Until then, "not found" may mean "not yet".
	visibleBy time.Time
	// last is the latest read of it.
	last cluster
	// absences counts the replies in a row that said that it is gone, or that it was deleted.
	absences int
}

// DeleteCluster prepares the wait. isNew says that the cluster's create was cut short, so that it may never have been seen.
func (s *Session) DeleteCluster(id string, isNew bool) *Deletion {
	d := &Deletion{session: s, id: id}
	if isNew {
		d.visibleBy = time.Now().Add(visibilityLag)
	}
	return d
}

// Advance is the observe.Probe. It passes on two such replies, since a wrong one would leak a pinned cluster.
func (d *Deletion) Advance(ctx context.Context) observe.Observation {
	step, got := d.takeStep(ctx)
	if d.absences == 1 {
		step, got = d.takeStep(ctx)
	}
	switch {
	case d.absences >= 2 && time.Now().Before(d.visibleBy) && !wait.AtDeadline(ctx):
		got = got.pending("not visible yet", "The cluster is new, and has not shown up yet.")
	case d.absences >= 2:
		return observe.Observation{Verdict: wait.Ready}
	case d.absences == 1:
		got = got.moving("to be confirmed")
	}
	return *got.inStep(step)
}

func (d *Deletion) takeStep(ctx context.Context) (step string, got response) {
	current, got := d.session.getCluster(ctx, d.id)
	if got.clusterGone() {
		d.absences++
	}
	if !got.ok() {
		return "read", got
	}

	d.absences, d.visibleBy, d.last = 0, time.Time{}, current
	switch current.State {
	case terminating:
		return "terminate", got.moving("under way")
	case terminated, errored:
		// If the unpin mattered and was refused, the delete says so.
		d.session.do(ctx, clusterAction("unpin", d.id), nil)
		if got = d.session.do(ctx, clusterAction("permanent-delete", d.id), nil); got.ok() || got.clusterGone() {
			d.absences = 1
		} else if got.errorMatches(pinLimit) {
			got.Hint, got.Permanent = "A pinned cluster cannot be deleted, and only a workspace admin can unpin it.", true
		}
		return "delete", got
	}
	if got = d.session.do(ctx, clusterAction("delete", d.id), nil); got.ok() || got.clusterGone() {
		got = got.moving("under way")
	}
	return "terminate", got
}

// Cleanup follows a deletion that passed. It deletes any twin that the list did not show at create.
func (d *Deletion) Cleanup(ctx context.Context) (warnings []message.Warning) {
	if !d.visibleBy.IsZero() {
		return []message.Warning{{Summary: "The mount cluster never showed up",
			Detail: message.Format("If %s appears in %s later, delete it.", d.id, d.session.Host)}}
	}
	if d.last.Tags[MarkerTag] == "" {
		return nil
	}
	found, _ := d.session.findMarked(ctx, stoppedClusters) // The create has warned of any twin that it could not rule out.
	for _, twin := range found {
		// Someone's clone has the marker too, but not also the name and the age.
		apart := time.Duration(twin.StartTime-d.last.StartTime) * time.Millisecond
		if twin.ID == d.id || twin.Tags.Marker != d.last.Tags[MarkerTag] || twin.Name != d.last.Name || apart.Abs() > 10*time.Minute {
			continue
		}
		if got := d.session.do(ctx, clusterAction("permanent-delete", twin.ID), nil); !got.ok() && !got.clusterGone() {
			warnings = append(warnings, message.Warning{Summary: "A cluster was left behind",
				Detail: message.Format("Delete %s in %s, which a repeated create made. The workspace said: %s",
					twin.ID, d.session.Host, got.State)})
		}
	}
	return warnings
}
