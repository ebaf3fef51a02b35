package databricks

import (
	"cmp"
	"context"
	"net/url"

	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

// Metastore is the probe that passes when the workspace has a metastore: the target's, if it names one.
func (s *Session) Metastore(ctx context.Context) observe.Observation {
	seen, id := s.metastoreAt(ctx, assignment, s.MetastoreID)
	if seen.Verdict == wait.Ready {
		seen, _ = s.metastoreAt(ctx, summary, id)
	}
	return seen
}

var (
	assignment = read{get(unityCatalog+"/current-metastore-assignment", nil), "metastore_id"}
	summary    = read{get(unityCatalog+"/metastore_summary", nil), "metastore_id"}
)

func (s *Session) metastoreAt(ctx context.Context, r read, expected string) (observe.Observation, string) {
	seen, id := s.read(ctx, r)
	return expectMetastore(seen, id, expected), id
}

// SystemSchemas is the probe that passes when each of the schemas can be enabled, or is.
func (s *Session) SystemSchemas(names []string) observe.Probe {
	type page struct {
		paged
		Schemas []struct{ Schema, State string } `json:"schemas"`
	}
	return func(ctx context.Context) observe.Observation {
		seen, id := s.metastoreAt(ctx, assignment, s.MetastoreID)
		if seen.Verdict != wait.Ready {
			return seen.Preliminary("metastore")
		}
		states := map[string]string{}
		list := get(unityCatalog+"/metastores/"+url.PathEscape(id)+"/systemschemas", url.Values{"max_results": {"0"}}).expecting(listOf("schemas"))
		got := eachPage(ctx, s, list, func(p page) {
			for _, listed := range p.Schemas {
				states[observe.Word(listed.Schema)] = cmp.Or(listed.State, "AVAILABLE")
			}
		})
		if !got.ok() {
			return got.Observation
		}
		for _, name := range names {
			switch state := states[observe.Word(name)]; state {
			case "AVAILABLE", "ENABLE_COMPLETED", "MANAGED":
			case "":
				return got.pending(name+" is not listed", "The metastore does not offer this system schema yet. Check its name.").Observation
			case "UNAVAILABLE":
				return got.doubtful(name+" is UNAVAILABLE", observe.DefaultGrace,
					"This system schema may not be offered in the region, or on the account's plan.").Observation
			default:
				return got.pending(name+" is "+state, "The system schema is still being enabled or disabled.").Observation
			}
		}
		return got.Observation
	}
}
