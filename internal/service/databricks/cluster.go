package databricks

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
)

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

func clusterAction(action, id string) call {
	return post(clustersAPI+"/"+action, clusterRef{id}).expecting(acknowledgment)
}

var (
	clusterMissing  = anyOf(`Cluster \S* ?does not exist`, "terminated or unpinned more than")
	unexpectedState = anyOf("unexpected state")
)

// clusterGone is never true of a 403, a 5xx, a failed sign-in or a proxy's page: forgetting a live cluster would leak it.
func (a response) clusterGone() bool {
	refused := a.reply.Status == http.StatusBadRequest || a.reply.Status == http.StatusNotFound
	return a.notFound() || (refused && !a.reply.IsMarkup() && a.errorMatches(clusterMissing))
}

func (s *Session) getCluster(ctx context.Context, id string) (cluster, response) {
	var found cluster
	got := s.do(ctx, get(clustersAPI+"/get", url.Values{"cluster_id": {id}}), &found)
	if got.ok() && found.State == "" {
		got.Observation = got.reply.UnexpectedBody()
	}
	return found, got
}

// listedCluster is the little that is kept of each cluster in a list.
type listedCluster struct {
	ID        string `json:"cluster_id"`
	Name      string `json:"cluster_name"`
	State     string `json:"state"`
	StartTime int64  `json:"start_time"`
	Tags      struct {
		Marker string `json:"readiness_marker"`
	} `json:"custom_tags"`
}

type clusterPage struct {
	paged
	Clusters []listedCluster `json:"clusters"`
}

// clusterFilter narrows a list on the server. Unfiltered, it holds 30 days of dead clusters.
type clusterFilter struct {
	query url.Values
	pages int
}

var (
	liveClusters = clusterFilter{url.Values{
		"filter_by.cluster_states": {"PENDING", running, "RESTARTING", "RESIZING", terminating, errored, "UNKNOWN"}}, maxPages}
	pinnedClusters = clusterFilter{url.Values{"filter_by.is_pinned": {"true"}}, maxPages}
	// stoppedClusters leaves out those of jobs and pipelines. A stopped cluster costs nothing, so a few pages are enough.
	stoppedClusters = clusterFilter{url.Values{"filter_by.cluster_states": {terminated}, "filter_by.cluster_sources": {"API", "UI"}}, 3}
)

// findClusters does the rest by hand, since the API has no filter for names or tags.
func (s *Session) findClusters(ctx context.Context, filter clusterFilter, wanted func(listedCluster) bool) ([]listedCluster, response) {
	query := maps.Clone(filter.query)
	query.Set("page_size", "100")
	var found []listedCluster
	got := firstPages(ctx, s, get(clustersAPI+"/list", query).expecting(listOf("clusters")), filter.pages, func(page clusterPage) {
		for _, listed := range page.Clusters {
			if wanted(listed) {
				found = append(found, listed)
			}
		}
	})
	return found, got
}

// findMarked lists the clusters that this provider made. Only the list of live ones must be complete.
func (s *Session) findMarked(ctx context.Context, filters ...clusterFilter) (found []listedCluster, got response) {
	isNew := func(listed listedCluster) bool {
		return listed.Tags.Marker != "" && listed.ID != "" && !slices.ContainsFunc(found, func(other listedCluster) bool { return other.ID == listed.ID })
	}
	found, got = s.findClusters(ctx, liveClusters, isNew)
	for _, filter := range filters {
		if got.ok() {
			more, _ := s.findClusters(ctx, filter, isNew)
			found = append(found, more...)
		}
	}
	return found, got
}

// isPinned lists the pinned clusters, which is the only place where a pin shows.
func (s *Session) isPinned(ctx context.Context, id string) (bool, response) {
	found, got := s.findClusters(ctx, pinnedClusters, func(c listedCluster) bool { return c.ID == id })
	return len(found) > 0, got
}
