package databricks

import (
	"context"
	"net/http"
	"net/url"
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
	clusterMissing  = anyOf("RESOURCE_DOES_NOT_EXIST", `Cluster \S* ?does not exist`, "terminated or unpinned more than")
	apiMissing      = anyOf("ENDPOINT_NOT_FOUND")
	unexpectedState = anyOf("unexpected state")
)

// clusterGone is never true of a 403, a 5xx, a failed sign-in or a proxy's page: forgetting a live cluster would leak it.
func (a response) clusterGone() bool {
	if a.reply.Status == http.StatusNotFound {
		return !a.reply.IsMarkup() && !a.errorMatches(apiMissing)
	}
	return a.reply.Status == http.StatusBadRequest && a.errorMatches(clusterMissing)
}

func (s *Session) getCluster(ctx context.Context, id string) (cluster, response) {
	var found cluster
	got := s.do(ctx, get(clustersAPI+"/get", url.Values{"cluster_id": {id}}), &found)
	if got.ok() && found.State == "" {
		got.Observation = got.reply.UnexpectedBody()
	}
	return found, got
}

type clusterPage struct {
	paged
	Clusters []cluster `json:"clusters"`
}

// findClusters filters by hand, since the API has no filter for names or tags.
func (s *Session) findClusters(ctx context.Context, pinnedOnly bool, wanted func(cluster) bool) ([]cluster, response) {
	query := url.Values{"page_size": {"100"}}
	if pinnedOnly {
		query.Set("filter_by.is_pinned", "true")
	}
	var found []cluster
	got := eachPage(ctx, s, get(clustersAPI+"/list", query).expecting(listOf("clusters")), func(page clusterPage) {
		for _, listed := range page.Clusters {
			if wanted(listed) {
				found = append(found, listed)
			}
		}
	})
	return found, got
}

// isPinned lists the pinned clusters, which is the only place where a pin shows.
func (s *Session) isPinned(ctx context.Context, id string) (bool, response) {
	found, got := s.findClusters(ctx, true, func(c cluster) bool { return c.ID == id })
	return len(found) > 0, got
}
