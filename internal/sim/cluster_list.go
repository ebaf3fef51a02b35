package sim

import (
	"cmp"
	"net/http"
	"slices"
)

// listClusters leaves deleted clusters out after it has cut a page, so a page can be empty.
func (ws *Workspace) listClusters(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	allows := func(filter, value string) bool { return !query.Has(filter) || slices.Contains(query[filter], value) }
	matching := slices.DeleteFunc(slices.Clone(ws.clusters), func(c *Cluster) bool {
		source, _ := c.Spec["cluster_source"].(string)
		return !allows("filter_by.cluster_states", c.State) || !allows("filter_by.cluster_sources", cmp.Or(source, "API")) ||
			(query.Get("filter_by.is_pinned") == "true" && !c.Pinned)
	})
	writePage(w, r, "clusters", matching, func(c *Cluster) (object, bool) { return c.details(), c.gone == nil })
}
