package cluster

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/wait"
)

const (
	// The search for other applies' clusters is a courtesy, and must leave time for the rest of the cleanup.
	orphanSearchTimeout = 3 * time.Second
	// A serverless-only workspace gives the error of one that is starting, for ever.
	workersGrace = 10 * time.Minute
	// A new cluster can be slow to show in the list.
	searchesBeforeResending = 5
)

// creation makes one cluster, however many replies are lost on the way.
type creation struct {
	session  api
	marker   string
	settings attributes
	// sent counts the creates, and unanswered those whose outcome Databricks did not tell us.
	sent, unanswered int
	searchesLeft     int
}

// markerPrefix begins each marker, so that the clusters of one apply do not report each other.
var markerPrefix = rand.Text()[:8]

func newCreation(session api, spec Spec) *creation {
	marker := markerPrefix + rand.Text()
	return &creation{session: session, marker: marker, settings: spec.applyTo(defaultAttributes(marker), Spec{})}
}

// attempt returns the cluster's id, or else what happened.
func (c *creation) attempt(ctx context.Context) (string, *wait.Observation) {
	if c.searchesLeft > 0 {
		found, got := c.session.findMarked(ctx, stoppedClusters)
		if at := slices.IndexFunc(found, c.isOurs); at >= 0 {
			return found[at].ID, nil
		}
		if got.OK() {
			c.searchesLeft--
			got = got.Pending("not in the list",
				"A create got no clear reply, so the cluster is looked for before it is asked for again.")
		}
		return "", got.InStep("looking for the cluster")
	}
	if problem := c.session.fillDefaults(ctx, &c.settings); problem != nil {
		return "", problem
	}

	if wait.AtDeadline(ctx) {
		return "", notSentAtDeadline
	}

	request := databricks.Post(clustersAPI+"/create", c.settings.createRequest())
	var made clusterRef
	got := c.session.Do(ctx, request.Expecting(databricks.ObjectWith("cluster_id")).Outliving(), &made)
	if got.Reply.Peer != "" {
		c.sent++
	}
	if got.OK() && made.ID != "" {
		return made.ID, nil
	}
	if got.OK() {
		got.Observation = got.Reply.UnexpectedBody()
	}
	got = c.settings.adaptTo(got)
	if got.Cause == databricks.CauseNoWorkers {
		got.Doubt(workersGrace,
			"The workspace has no compute plane for clusters. A new workspace usually gets one within minutes, "+
				"so this one may be serverless-only. Such a workspace cannot run a mount cluster.")
		got.Permanent = true
	}
	if outcome := got.WriteStatus(); outcome != httpcall.NotWritten {
		c.searchesLeft = searchesBeforeResending
		// Databricks' own 503 is routine while a workspace starts, so empty searches suffice to show that nothing was made.
		if outcome == httpcall.InFlight || !databricks.IsOwnReply(got.Reply) {
			c.unanswered++
		}
	}
	return "", got.InStep("create")
}

func (c *creation) isOurs(listed Summary) bool { return listed.Tags.Marker == c.marker }

// reconcile accounts for every create that was sent. It returns the id to keep, having deleted any duplicate.
func (c *creation) reconcile(ctx context.Context, id string) (kept string, warning message.Warning) {
	if c.sent == 0 {
		return id, warning
	}
	idFromReply := id != "" && c.searchesLeft == 0
	if idFromReply && c.sent == 1 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, orphanSearchTimeout)
		defer cancel()
	}
	found, got := c.session.findMarked(ctx, pinnedClusters, stoppedClusters)

	unaccounted, incomplete := c.unanswered, !got.OK() && (c.sent > 1 || id == "" && c.searchesLeft > 0)
	if id != "" && !idFromReply {
		unaccounted--
	}
	var orphans []string
	for _, listed := range found {
		switch {
		case listed.ID == id:
		case c.isOurs(listed) && id == "":
			id = listed.ID
			unaccounted--
		case c.isOurs(listed):
			incomplete = !c.session.Do(ctx, clusterAction("permanent-delete", listed.ID), nil).OK() || incomplete
			unaccounted--
		case listed.Name == c.settings.Name && !strings.HasPrefix(listed.Tags.Marker, markerPrefix):
			orphans = append(orphans, listed.ID)
		}
	}

	switch {
	case incomplete || unaccounted > 0 || (id == "" && c.searchesLeft > 0):
		warning = message.Warning{Summary: "A cluster may have been left behind",
			Detail: message.Format("A create got no clear reply. "+
				"Look in %s for a cluster with the tag %s=%s that is not in state, and delete it.", c.session.Host,
				MarkerTag, c.marker)}
	case len(orphans) > 0:
		// Adopting one is not safe: nothing tells an orphan from the cluster of another state.
		warning = message.Warning{Summary: "The workspace has another mount cluster with this name",
			Detail: message.Format("%s also has %s, named %q. If this apply is replacing it, under create_before_destroy, "+
				"there is nothing to do. If another Terraform state holds it, give each its own ${cluster_name}. "+
				"Otherwise an apply was killed before it could save it: unpin and delete it.",
				c.session.Host, strings.Join(orphans[:min(len(orphans), 10)], ", "), c.settings.Name)}
	}
	return id, warning
}
