package databricks

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"terraform-provider-readiness/internal/wait"
)

// ClusterOrder says what is wanted of a mount cluster.
type ClusterOrder struct {
	// ID is empty for a new cluster.
	ID string
	// Spec is nil for a cluster that something else owns, which is never edited.
	Spec *ClusterSpec
	// Former is the spec that was last applied.
	Former     ClusterSpec
	Pin, Unpin bool
	// PinOnly leaves a stopped cluster stopped.
	PinOnly bool
	States  wait.States
}

// ClusterSupply brings a cluster to the point where it has run a command.
type ClusterSupply struct {
	ClusterOrder
	// PinRefusal is the workspace's reason, if it refused the pin.
	PinRefusal string

	session  *Session
	creation *creation
	command  command
	// found says that the cluster has been read once. Before that, a new one may be unknown to the API.
	found, updated bool
	// starting says that a start is under way, so that TERMINATED means that it failed.
	starting     bool
	failedStarts int
	// The API can repeat the previous stop for a few reads after a start.
	previousStop cluster
	staleReads   int
}

const staleReadsBorne = 5

// Supply prepares the wait. It makes no request.
func (s *Session) Supply(order ClusterOrder) *ClusterSupply {
	supply := &ClusterSupply{ClusterOrder: order, session: s, command: command{session: s}, updated: order.Spec == nil || order.PinOnly}
	if order.ID == "" {
		supply.creation, supply.updated, supply.starting = newCreation(s, *order.Spec), true, true
	}
	return supply
}

// Probe is the wait.Probe.
func (c *ClusterSupply) Probe(ctx context.Context) wait.Observation {
	var problem *wait.Observation
	if c.ID == "" {
		if c.ID, problem = c.creation.attempt(ctx); problem != nil {
			return *problem
		}
	}
	c.command.clusterID = c.ID

	current, problem := c.read(ctx)
	if problem == nil {
		problem = c.pin(ctx)
	}
	if problem == nil && !c.updated {
		problem = c.update(ctx, current)
	}
	switch {
	case problem != nil:
		return *problem
	case c.PinOnly:
		return wait.Observation{Verdict: wait.Ready}
	case current.State == terminated:
		return c.stopped(ctx, current)
	}

	c.staleReads = 0
	if current.State != "TERMINATING" { // which may be the end of an earlier run
		c.starting = true
	}
	seen := clusterStates.With(c.States).Judge("the cluster", current.State)
	if seen.Verdict == wait.Ready {
		return c.command.attempt(ctx)
	}
	c.command.reset(ctx)
	seen.Detail, seen.Evidence = current.StateMessage, wait.Evidence{Text: current.StateMessage, Preliminary: true}
	return seen
}

// Finish closes what the wait opened, and makes sure that ID names any cluster that it made.
func (c *ClusterSupply) Finish(ctx context.Context) (warnings []string) {
	if c.creation != nil {
		var warning string
		c.ID, warning = c.creation.settle(ctx, c.ID)
		warnings = append(warnings, warning)
	}
	if c.PinRefusal != "" {
		warnings = append(warnings, fmt.Sprintf("The cluster is not pinned. Databricks purges %s once it has been stopped for 30 days, "+
			"and the next apply then needs a new one. Only a workspace admin can pin, and only 100 clusters. "+
			"Set pinned = false to accept that. The workspace said: %s", c.ID, c.PinRefusal))
	}
	return append(warnings, c.command.close(ctx))
}

func (c *ClusterSupply) read(ctx context.Context) (cluster, *wait.Observation) {
	current, got := c.session.getCluster(ctx, c.ID)
	switch {
	case got.ok():
		c.found = true
		return current, nil
	case !got.clusterGone():
	case c.creation != nil && !c.found:
		got.Verdict, got.Hint = wait.Pending, "The new cluster has not shown up yet."
	case c.Spec == nil:
		got.Verdict = wait.Failed
		got.Hint = fmt.Sprintf("The cluster %s is gone. Point existing_cluster_id at a live cluster, "+
			"or remove it so that this resource makes one.", c.ID)
	default:
		got.Verdict, got.Hint = wait.Failed, "The cluster was deleted during the wait. Apply again to get a new one."
	}
	return current, got.before("read")
}

func (c *ClusterSupply) pin(ctx context.Context) *wait.Observation {
	if c.Unpin {
		if got := c.session.do(ctx, clusterAction("unpin", c.ID), nil); !got.ok() {
			return got.before("unpin")
		}
		c.Unpin = false
	}
	if !c.Pin {
		return nil
	}
	got := c.session.do(ctx, clusterAction("pin", c.ID), nil)
	if !got.ok() && !got.pinRefused() {
		return got.before("pin")
	}
	if c.Pin = false; !got.ok() {
		if already, _ := c.session.isPinned(ctx, c.ID); !already {
			c.PinRefusal = got.State + ": " + got.Detail
		}
	}
	return nil
}

var pinLimit = mentions("pinned")

func (a answer) pinRefused() bool {
	refusal := a.reply.Status == http.StatusForbidden || a.reply.Status == http.StatusBadRequest
	return (refusal && a.Verdict != wait.Pending && !a.clusterGone()) || (a.reply.Status/100 == 4 && a.mentions(pinLimit))
}

// update changes only our fields: clusters/edit would drop all the others.
func (c *ClusterSupply) update(ctx context.Context, current cluster) *wait.Observation {
	want := c.Spec.over(current.clusterSettings, c.Former)
	if want.AccessMode != current.AccessMode || want.SingleUser != current.SingleUser || want.Pool != current.Pool {
		if problem := c.session.complete(ctx, &want); problem != nil {
			return problem
		}
	}
	changes, mask := want.changesFrom(current.clusterSettings)
	if len(mask) == 0 {
		c.updated = true
		return nil
	}
	if current.State != running && current.State != terminated && current.State != broken {
		return &wait.Observation{State: "update: the cluster is " + current.State, Evidence: wait.Evidence{Preliminary: true}}
	}

	got := c.session.do(ctx, post(clustersAPI+"/update", struct {
		clusterRef
		Mask     string          `json:"update_mask"`
		Settings clusterSettings `json:"cluster"`
	}{clusterRef{c.ID}, strings.Join(mask, ","), changes}), nil)
	if c.updated = got.ok(); c.updated {
		got = got.lacking("changed "+strings.Join(mask, ", "), "")
	}
	return got.before("update")
}

func (c *ClusterSupply) stopped(ctx context.Context, current cluster) wait.Observation {
	c.command.reset(ctx)
	waiting := wait.Observation{State: "starting", Evidence: wait.Evidence{Preliminary: true}}
	if c.staleReads > 0 && current.EndTime == c.previousStop.EndTime && current.Termination.Code == c.previousStop.Termination.Code {
		c.staleReads--
		return waiting
	}
	if c.starting {
		c.starting = false
		c.failedStarts++
		return judgeStop(current, c.failedStarts, c.States)
	}
	if verdict, listed := c.States[wait.Word(terminated)]; listed && verdict != wait.Pending {
		return judgeStop(current, 0, c.States)
	}

	got := c.session.do(ctx, clusterAction("start", c.ID), nil)
	if !got.ok() && !got.mentions(wrongMoment) { // Someone else may have started it.
		return *got.before("start")
	}
	c.starting, c.previousStop, c.staleReads = true, current, staleReadsBorne
	return waiting
}
