// Package cluster creates, tests, inspects and deletes a Databricks cluster for mounts.
package cluster

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"terraform-provider-readiness/internal/service/databricks"
)

// api adds the calls of the Clusters API to a session.
type api struct{ *databricks.Session }

const clustersAPI = "/api/2.1/clusters"

const (
	running     = "RUNNING"
	terminating = "TERMINATING"
	terminated  = "TERMINATED"
	errored     = "ERROR"
)

type clusterRef struct {
	ID string `json:"cluster_id"`
}

func clusterAction(action, id string) databricks.Call {
	return databricks.Post(clustersAPI+"/"+action, clusterRef{id}).Expecting(databricks.Acknowledgment)
}

var (
	clusterMissing  = databricks.AnyOf(`Cluster \S* ?does not exist`, "terminated or unpinned more than")
	unexpectedState = databricks.AnyOf("unexpected state")
)

// isGone is never true of a 403, a 5xx, a failed sign-in or a proxy's page: forgetting a live cluster would leak it.
func isGone(got databricks.Response) bool {
	refused := got.Reply.Status == http.StatusBadRequest || got.Reply.Status == http.StatusNotFound
	return got.NotFound() || (refused && !got.Reply.IsMarkup() && got.ErrorMatches(clusterMissing))
}

func (s api) getCluster(ctx context.Context, id string) (details, databricks.Response) {
	var found details
	read := databricks.Get(clustersAPI+"/get", url.Values{"cluster_id": {id}})
	got := s.Do(ctx, read.Expecting(databricks.ObjectWith("cluster_id", "state")), &found)
	if got.OK() && found.State == "" {
		got.Observation = got.Reply.UnexpectedBody()
	}
	return found, got
}

// ListLive lists the clusters that have not terminated. Unless the response is OK, the list is incomplete.
func ListLive(ctx context.Context, session *databricks.Session) ([]Summary, databricks.Response) {
	return api{session}.findClusters(ctx, liveClusters, func(c Summary) bool { return c.State != terminated })
}

// Summary is the little that is kept of each cluster in a list.
type Summary struct {
	ID        string `json:"cluster_id"`
	Name      string `json:"cluster_name"`
	State     string `json:"state"`
	StartTime int64  `json:"start_time"`
	Tags      struct {
		Marker string `json:"readiness_marker"`
	} `json:"custom_tags"`
}

type clusterPage struct {
	databricks.Paged
	Clusters []Summary `json:"clusters"`
}

// clusterFilter narrows a list on the server. Unfiltered, it holds 30 days of dead clusters.
type clusterFilter struct {
	query url.Values
	pages int
}

var (
	liveClusters = clusterFilter{url.Values{
		"filter_by.cluster_states": {"PENDING", running, "RESTARTING", "RESIZING", terminating, errored, "UNKNOWN"}},
		databricks.MaxPages}
	pinnedClusters = clusterFilter{url.Values{"filter_by.is_pinned": {"true"}}, databricks.MaxPages}
	// stoppedClusters leaves out those of jobs and pipelines. A stopped cluster costs nothing, so a few pages are enough.
	stoppedClusters = clusterFilter{url.Values{"filter_by.cluster_states": {terminated},
		"filter_by.cluster_sources": {"API", "UI"}}, 3}
)

// findClusters does the rest by hand, since the API has no filter for names or tags.
func (s api) findClusters(
	ctx context.Context, filter clusterFilter, wanted func(Summary) bool,
) ([]Summary, databricks.Response) {
	query := maps.Clone(filter.query)
	query.Set("page_size", "100")
	var found []Summary
	list := databricks.Get(clustersAPI+"/list", query).Expecting(databricks.ListOf("clusters"))
	got := databricks.FirstPages(ctx, s.Session, list, filter.pages, func(page clusterPage) {
		for _, listed := range page.Clusters {
			if wanted(listed) {
				found = append(found, listed)
			}
		}
	})
	return found, got
}

// findMarked lists the clusters that this provider made. Only the list of live ones must be complete.
func (s api) findMarked(ctx context.Context, filters ...clusterFilter) (found []Summary, got databricks.Response) {
	isNew := func(listed Summary) bool {
		return listed.Tags.Marker != "" && listed.ID != "" &&
			!slices.ContainsFunc(found, func(other Summary) bool { return other.ID == listed.ID })
	}
	found, got = s.findClusters(ctx, liveClusters, isNew)
	for _, filter := range filters {
		if got.OK() {
			more, _ := s.findClusters(ctx, filter, isNew)
			found = append(found, more...)
		}
	}
	return found, got
}

// isPinned lists the pinned clusters, which is the only place where a pin shows.
func (s api) isPinned(ctx context.Context, id string) (bool, databricks.Response) {
	found, got := s.findClusters(ctx, pinnedClusters, func(c Summary) bool { return c.ID == id })
	return len(found) > 0, got
}
