package checks

import (
	"cmp"
	"context"
	"net/url"

	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/wait"
)

// Metastore is the probe that passes when the workspace has a metastore: MetastoreID, if that is set.
func (w Workspace) Metastore(ctx context.Context) wait.Observation {
	seen, id := w.metastoreAt(ctx, metastoreAssignment, w.MetastoreID)
	if seen.Verdict == wait.Ready {
		seen, _ = w.metastoreAt(ctx, metastoreSummary, id)
	}
	return seen
}

var (
	metastoreAssignment = readObject(databricks.Get(unityCatalog+"/current-metastore-assignment", nil), "metastore_id",
		"workspace_id")
	metastoreSummary = readObject(databricks.Get(unityCatalog+"/metastore_summary", nil), "metastore_id", "name",
		"cloud", "region")
)

func (w Workspace) metastoreAt(ctx context.Context, r read, expected string) (wait.Observation, string) {
	seen, id := w.read(ctx, r)
	return expectMetastore(seen, id, expected), id
}

// SystemSchemas is the probe that passes when each of the schemas can be enabled, or is.
func (w Workspace) SystemSchemas(names []string) wait.Probe {
	type page struct {
		databricks.Paged
		Schemas []struct{ Schema, State string } `json:"schemas"`
	}
	return func(ctx context.Context) wait.Observation {
		seen, id := w.metastoreAt(ctx, metastoreAssignment, w.MetastoreID)
		if seen.Verdict != wait.Ready {
			return seen.Preliminary("metastore")
		}
		states := map[string]string{}
		list := databricks.Get(unityCatalog+"/metastores/"+url.PathEscape(id)+"/systemschemas",
			url.Values{"max_results": {"0"}}).Expecting(databricks.ListOf("schemas"))
		got := databricks.EachPage(ctx, w.Session, list, func(p page) {
			for _, listed := range p.Schemas {
				states[observe.Word(listed.Schema)] = cmp.Or(listed.State, "AVAILABLE")
			}
		})
		if !got.OK() {
			return got.Observation
		}
		for _, name := range names {
			switch state := states[observe.Word(name)]; state {
			case "AVAILABLE", "ENABLE_COMPLETED", "MANAGED":
			case "":
				return got.Pending(name+" is not listed",
					"The metastore does not offer this system schema yet. Check its name.").Observation
			case "UNAVAILABLE":
				return got.Doubtful(name+" is UNAVAILABLE", observe.DefaultGrace,
					"This system schema may not be offered in the region, or on the account's plan.").Observation
			default:
				return got.Pending(name+" is "+state, "The system schema is still being enabled or disabled.").Observation
			}
		}
		return got.Observation
	}
}
