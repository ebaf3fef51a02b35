package databricks

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"terraform-provider-readiness/internal/wait"
)

const (
	unityCatalog = "/api/2.1/unity-catalog"
	scim         = "/api/2.0/preview/scim/v2"
)

// read is a GET that passes on a JSON object. An empty list arrives as {}, so only some reads can ask for more.
type read struct {
	call
	// needs names a field that must hold a text or a list that is not empty.
	needs string
}

var (
	currentUser   = get(scim+"/Me", url.Values{"excludedAttributes": {"entitlements"}})
	sparkVersions = get("/api/2.1/clusters/spark-versions", nil)
	nodeTypes     = get("/api/2.1/clusters/list-node-types", nil)
	oneResult     = url.Values{"max_results": {"1"}}
	rootPath      = url.Values{"path": {"/"}}
)

var readChecks = map[string]read{
	"identity":            {currentUser, "id"},
	"spark_versions":      {sparkVersions, "versions"},
	"node_types":          {nodeTypes, "node_types"},
	"clusters":            {call: get("/api/2.1/clusters/list", url.Values{"page_size": {"1"}})},
	"instance_pools":      {call: get("/api/2.0/instance-pools/list", nil)},
	"jobs":                {call: get("/api/2.2/jobs/list", url.Values{"limit": {"1"}})},
	"sql_warehouses":      {call: get("/api/2.0/sql/warehouses", nil)},
	"secrets":             {call: get("/api/2.0/secrets/scopes/list", nil)},
	"workspace_files":     {get("/api/2.0/workspace/get-status", rootPath), "object_type"},
	"dbfs":                {call: get("/api/2.0/dbfs/list", rootPath)},
	"global_init_scripts": {call: get(initScripts, nil)},
	"storage_credentials": {call: get(unityCatalog+"/storage-credentials", oneResult)},
	"external_locations":  {call: get(unityCatalog+"/external-locations", oneResult)},
	"catalogs":            {call: get(unityCatalog+"/catalogs", oneResult)},
}

// DefaultChecks are run when the user names none.
var DefaultChecks = []string{"identity", "spark_versions", "node_types"}

// CheckNames lists the reading checks.
func CheckNames() []string {
	return slices.Sorted(slices.Values(append(slices.Collect(maps.Keys(readChecks)), "metastore")))
}

// Read is the probe for one of CheckNames.
func (s *Session) Read(name string) wait.Probe {
	if name == "metastore" {
		return s.Metastore
	}
	return func(ctx context.Context) wait.Observation {
		seen, _ := s.read(ctx, readChecks[name])
		return seen
	}
}

// read also returns the needed field, if that is a text.
func (s *Session) read(ctx context.Context, r read) (wait.Observation, string) {
	var fields map[string]json.RawMessage
	got := s.do(ctx, r.call, &fields)
	if s.Anonymous && got.reply.Status == http.StatusUnauthorized && got.Verdict == wait.Doubtful {
		return anonymousRefusal(got), ""
	}
	if !got.ok() || r.needs == "" {
		return got.Observation, ""
	}

	var text string
	var list []json.RawMessage
	if (json.Unmarshal(fields[r.needs], &text) == nil && text != "") || (json.Unmarshal(fields[r.needs], &list) == nil && len(list) > 0) {
		return got.Observation, text
	}
	return got.pending("HTTP 200 with no "+r.needs, "The API answers, but has no "+r.needs+" to give yet.").Observation, ""
}

// anonymousRefusal counts the API's own 401 as up. One from a proxy's login page says nothing about the workspace.
func anonymousRefusal(got response) wait.Observation {
	seen := got.Observation
	if !got.reply.IsMarkup() || got.reply.Header.Get("X-Databricks-Reason-Phrase") != "" || got.reply.Header.Get("Server") == "databricks" {
		seen.Verdict, seen.Detail = wait.Ready, "the API is up"
	} else {
		seen.Hint = "This 401 does not look like the workspace's API. If it is, add: rules = [{ status = [401], verdict = \"ready\" }]"
	}
	return seen
}
