package cluster

import (
	"context"
	"time"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/wait"
)

// A new cluster can be unknown to the API for a while after its create.
const visibilityLag = 30 * time.Second

// Deletion terminates a cluster, waits, unpins it and deletes it for good.
type Deletion struct {
	session api
	id      string
	// visibleBy is zero once the cluster has been seen. Until then, "not found" may mean "not yet".
	visibleBy time.Time
	// last is the latest read of it.
	last details
	// absences counts the replies in a row that said that it is gone, or that it was deleted.
	absences int
}

// NewDeletion prepares the wait. isNew says that the cluster's create was cut short, so that it may never have been seen.
func NewDeletion(session *databricks.Session, id string, isNew bool) *Deletion {
	d := &Deletion{session: api{session}, id: id}
	if isNew {
		d.visibleBy = time.Now().Add(visibilityLag)
	}
	return d
}

// Advance is the wait.Probe. It needs two replies in a row that say the cluster is gone: one wrong reply would leak it.
func (d *Deletion) Advance(ctx context.Context) wait.Observation {
	step, got := d.takeStep(ctx)
	if d.absences == 1 {
		step, got = d.takeStep(ctx)
	}
	switch {
	case d.absences >= 2 && time.Now().Before(d.visibleBy) && !wait.AtDeadline(ctx):
		got = got.Pending("not visible yet", "The cluster is new, and has not shown up yet.")
	case d.absences >= 2:
		return wait.Observation{Verdict: wait.Ready}
	case d.absences == 1:
		got = got.InProgress("to be confirmed")
	}
	return *got.InStep(step)
}

func (d *Deletion) takeStep(ctx context.Context) (step string, got databricks.Response) {
	current, got := d.session.getCluster(ctx, d.id)
	if isGone(got) {
		d.absences++
	}
	if !got.OK() {
		return "read", got
	}

	d.absences, d.visibleBy, d.last = 0, time.Time{}, current
	switch current.State {
	case terminating:
		return "terminate", got.InProgress("under way")
	case terminated, errored:
		// If the unpin mattered and was refused, the delete says so.
		d.session.Do(ctx, clusterAction("unpin", d.id), nil)
		if got = d.session.Do(ctx, clusterAction("permanent-delete", d.id), nil); got.OK() || isGone(got) {
			d.absences = 1
		} else if got.ErrorMatches(pinLimit) {
			got.Hint, got.Permanent = "A pinned cluster cannot be deleted, and only a workspace admin can unpin it.", true
		}
		return "delete", got
	}
	if got = d.session.Do(ctx, clusterAction("delete", d.id), nil); got.OK() || isGone(got) {
		got = got.InProgress("under way")
	}
	return "terminate", got
}

// Cleanup follows a deletion that passed. It deletes any duplicate that the list did not show at create.
func (d *Deletion) Cleanup(ctx context.Context) (warnings []message.Warning) {
	if !d.visibleBy.IsZero() {
		return []message.Warning{{Summary: "The mount cluster never showed up",
			Detail: message.Format("If %s appears in %s later, delete it.", d.id, d.session.Host)}}
	}
	if d.last.Tags[MarkerTag] == "" {
		return nil
	}
	// The create has warned of any duplicate that it could not rule out.
	found, _ := d.session.findMarked(ctx, stoppedClusters)
	for _, duplicate := range found {
		// Someone's clone has the marker too, but not also the name and the age.
		apart := time.Duration(duplicate.StartTime-d.last.StartTime) * time.Millisecond
		if duplicate.ID == d.id || duplicate.Tags.Marker != d.last.Tags[MarkerTag] || duplicate.Name != d.last.Name ||
			apart.Abs() > 10*time.Minute {
			continue
		}
		if got := d.session.Do(ctx, clusterAction("permanent-delete", duplicate.ID), nil); !got.OK() && !isGone(got) {
			warnings = append(warnings, message.Warning{Summary: "A cluster was left behind",
				Detail: message.Format("Delete %s in %s, which a repeated create made. The workspace said: %s",
					duplicate.ID, d.session.Host, got.State)})
		}
	}
	return warnings
}
