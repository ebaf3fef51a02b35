package checks

import (
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"strconv"
	"strings"

	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/wait"
)

const (
	// A batch fits in one page, and its escaped filter in half of the 8 KiB that servers and proxies commonly allow a URL.
	batchNames, batchBytes  = 50, 3800
	scimPageSize, scimPages = 100, 20
)

// inBatches groups principals that one filter can ask for.
func inBatches(principals []Principal) (batches [][]Principal) {
	type openBatch struct{ at, bytes int }
	open := map[string]openBatch{}
	for _, p := range principals {
		kind, size := p.collection+" "+p.attribute, len(url.QueryEscape(" or "+p.filter()))
		batch, found := open[kind]
		if !found || len(batches[batch.at]) == batchNames || batch.bytes+size > batchBytes {
			batch, batches = openBatch{at: len(batches)}, append(batches, nil)
		}
		batches[batch.at], open[kind] = append(batches[batch.at], p), openBatch{batch.at, batch.bytes + size}
	}
	return batches
}

// match is the meta of a principal that was found.
type match struct{ ResourceType string }

type scimResource map[string]json.RawMessage

var scimList = databricks.ListOf("Resources", "totalResults", "startIndex", "itemsPerPage", "schemas")

// findPrincipals makes paced SCIM calls, one at a time.
func (w Workspace) findPrincipals(ctx context.Context, batch []Principal) (map[Principal][]match, databricks.Response) {
	resources, got := w.listPrincipals(ctx, batch)
	if !got.OK() {
		return nil, got
	}
	attribute, matches := batch[0].attribute, map[Principal][]match{}
	var nameless []match
	for _, resource := range resources {
		// Those who are not admins are shown fewer attributes, so either may be absent.
		var name string
		var meta match
		_ = json.Unmarshal(resource[attribute], &name)
		_ = json.Unmarshal(resource["meta"], &meta)
		if name == "" && len(resource) > 0 {
			nameless = append(nameless, meta)
		}
		for _, p := range batch {
			if strings.EqualFold(name, p.name) {
				matches[p] = append(matches[p], meta)
			}
		}
	}
	switch {
	case len(nameless) == 0:
	case len(batch) == 1:
		matches[batch[0]] = append(matches[batch[0]], nameless...)
	// The others are unique, so the count tells.
	case len(nameless) == len(batch) && len(matches) == 0 && attribute != "displayName":
		for i, p := range batch {
			matches[p] = nameless[i : i+1]
		}
	default:
		return w.findByHalves(ctx, batch)
	}
	return matches, got
}

// findByHalves tells which are there when the reply does not name them.
func (w Workspace) findByHalves(ctx context.Context, batch []Principal) (map[Principal][]match, databricks.Response) {
	matches, got := w.findPrincipals(ctx, batch[:len(batch)/2])
	if !got.OK() {
		return nil, got
	}
	others, got := w.findPrincipals(ctx, batch[len(batch)/2:])
	maps.Copy(matches, others)
	return matches, got
}

func (w Workspace) listPrincipals(ctx context.Context, batch []Principal) (resources []scimResource,
	got databricks.Response) {
	var terms []string
	for _, p := range batch {
		terms = append(terms, p.filter())
	}
	attributes := "id," + batch[0].attribute
	if batch[0].collection == "Groups" {
		attributes += ",meta"
	}
	query := url.Values{"filter": {strings.Join(terms, " or ")}, "attributes": {attributes},
		"count": {strconv.Itoa(scimPageSize)}}
	read, ids := 0, map[string]bool{}
	for range scimPages {
		if w.AwaitSCIMQuota(ctx) != nil {
			return nil, databricks.Response{Observation: wait.Observation{
				State: "not all principals were read in time", TimedOut: true,
				Hint: "The calls are paced to spare SCIM's quota. " +
					"For thousands of principals, raise ${polling.attempt_timeout}."}}
		}
		var page struct {
			Resources    []scimResource
			TotalResults int
		}
		query.Set("startIndex", strconv.Itoa(read+1))
		if got = w.Do(ctx, databricks.Get(databricks.SCIMPath+"/"+batch[0].collection, query).Expecting(scimList),
			&page); !got.OK() {
			return nil, got
		}
		for _, resource := range page.Resources {
			// One that moves to the next page between calls is not a duplicate of itself.
			if id := string(resource["id"]); id == "" || !ids[id] {
				ids[id], resources = true, append(resources, resource)
			}
		}
		if read += len(page.Resources); read >= page.TotalResults {
			return resources, got
		}
		if len(page.Resources) == 0 {
			break
		}
	}
	return nil, got.Doubtful("the list of principals is incomplete", observe.DefaultGrace,
		"SCIM counts more matches than it gives. Check for a proxy that changes the query.")
}
