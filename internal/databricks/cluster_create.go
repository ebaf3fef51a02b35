package databricks

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"terraform-provider-readiness/internal/wait"
)

const (
	createOverrun = 10 * time.Second
	// A serverless-only workspace gives the error of one that is starting, for ever.
	workersGrace = 10 * time.Minute
	// A new cluster can be slow to show in the list.
	searchesBeforeResending = 5
)

// creation makes one cluster, however many replies are lost on the way.
type creation struct {
	session  *Session
	marker   string
	settings clusterSettings
	// unanswered counts creates that may have made a cluster whose id we were not told.
	unanswered   int
	searchesLeft int
}

func newCreation(session *Session, spec ClusterSpec) *creation {
	marker := rand.Text()
	return &creation{session: session, marker: marker, settings: spec.applyTo(freshSettings(marker), ClusterSpec{})}
}

// attempt returns the cluster's id, or else what happened.
func (c *creation) attempt(ctx context.Context) (string, *wait.Observation) {
	if c.searchesLeft > 0 {
		found, got := c.search(ctx)
		if len(found) > 0 {
			c.unanswered--
			return found[0].ID, nil
		}
		if got.ok() {
			c.searchesLeft--
			got = got.pending("not in the list", "A create got no clear reply, so the cluster is looked for before it is asked for again.")
		}
		return "", got.inStep("looking for the cluster")
	}
	if problem := c.session.fillDefaults(ctx, &c.settings); problem != nil {
		return "", problem
	}

	if wait.AtDeadline(ctx) {
		return "", heldBack
	}

	request := c.settings.createRequest()
	var made clusterRef
	got := c.session.do(ctx, post(clustersAPI+"/create", request).outliving(createOverrun), &made)
	if got.ok() && made.ID != "" {
		return made.ID, nil
	}
	if got.ok() {
		got.Observation = got.reply.UnexpectedBody()
	}
	got = c.settings.learnFrom(got)
	if got.cause == noWorkers {
		got.Doubt(workersGrace, "The workspace has no compute plane for clusters. A new workspace usually gets one within minutes, "+
			"so this one may be serverless-only. Such a workspace cannot run a mount cluster.")
		got.Permanent = true
	}
	if got.mayHaveActed() {
		c.unanswered++
		c.searchesLeft = searchesBeforeResending
	}
	return "", got.inStep("create")
}

func (c *creation) search(ctx context.Context) ([]cluster, response) {
	return c.session.findClusters(ctx, false, func(listed cluster) bool { return listed.Tags[MarkerTag] == c.marker })
}

// reconcile accounts for unanswered creates. It returns the id to keep, having deleted any second cluster with our marker.
func (c *creation) reconcile(ctx context.Context, id string) (kept, warning string) {
	if c.unanswered == 0 {
		return id, ""
	}
	found, got := c.search(ctx)
	for _, twin := range found {
		if id == "" {
			id = twin.ID
		} else if twin.ID != id {
			if deleted := c.session.do(ctx, clusterAction("permanent-delete", twin.ID), nil); !deleted.ok() {
				got = deleted
			}
		}
	}
	if !got.ok() || (id == "" && c.searchesLeft > 0) {
		warning = fmt.Sprintf("A cluster may have been left behind. A create got no clear reply. "+
			"Look in %s for a cluster with the tag %s=%s that is not in state, and delete it.", c.session.Host, MarkerTag, c.marker)
	}
	return id, warning
}
