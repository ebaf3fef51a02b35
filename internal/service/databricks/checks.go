package databricks

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"terraform-provider-readiness/internal/canary"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

const (
	unityCatalog = "/api/2.1/unity-catalog"
	scim         = "/api/2.0/preview/scim/v2"
)

// read is a GET that passes on a reply of the call's shape. An empty list arrives as {}, so only some reads can ask for more.
type read struct {
	call
	// needs names a field that must hold a text or a list that is not empty.
	needs string
}

var (
	currentUser   = get(scim+"/Me", url.Values{"excludedAttributes": {"entitlements"}}).expecting(&shape{others: []string{"id", "userName", "groups"}})
	sparkVersions = get("/api/2.1/clusters/spark-versions", nil)
	nodeTypes     = get("/api/2.1/clusters/list-node-types", nil)
	oneResult     = url.Values{"max_results": {"1"}}
	rootPath      = url.Values{"path": {"/"}}

	listPools       = get("/api/2.0/instance-pools/list", url.Values{}).expecting(listOf("instance_pools"))
	listWarehouses  = get("/api/2.0/sql/warehouses", url.Values{}).expecting(listOf("warehouses"))
	listInitScripts = get(initScripts, nil).expecting(listOf("scripts"))
)

var readChecks = map[string]read{
	"identity":            {currentUser, "id"},
	"spark_versions":      {sparkVersions, "versions"},
	"node_types":          {nodeTypes, "node_types"},
	"clusters":            {call: get(clustersAPI+"/list", url.Values{"page_size": {"1"}}).expecting(listOf("clusters"))},
	"instance_pools":      {call: listPools},
	"jobs":                {call: get("/api/2.2/jobs/list", url.Values{"limit": {"1"}}).expecting(listOf("jobs"))},
	"sql_warehouses":      {call: listWarehouses},
	"secrets":             {call: get("/api/2.0/secrets/scopes/list", nil).expecting(listOf("scopes"))},
	"workspace_files":     {get("/api/2.0/workspace/get-status", rootPath), "object_type"},
	"global_init_scripts": {call: listInitScripts},
	"storage_credentials": {call: get(unityCatalog+"/storage-credentials", oneResult).expecting(listOf("storage_credentials"))},
	"external_locations":  {call: get(unityCatalog+"/external-locations", oneResult).expecting(listOf("external_locations"))},
	"catalogs":            {call: get(unityCatalog+"/catalogs", oneResult).expecting(listOf("catalogs"))},
}

// DefaultChecks are run when the user names none.
var DefaultChecks = []string{"identity", "spark_versions", "node_types"}

// CheckNames lists the reading checks.
func CheckNames() []string {
	return slices.Sorted(slices.Values(append(slices.Collect(maps.Keys(readChecks)), "dbfs", "metastore", "settings")))
}

// Read is the probe for one of CheckNames.
func (s *Session) Read(name string) observe.Probe {
	switch name {
	case "metastore":
		return s.Metastore
	case "dbfs":
		return s.dbfsRoot
	case "settings":
		return s.settingsService
	}
	return func(ctx context.Context) observe.Observation {
		seen, _ := s.read(ctx, readChecks[name])
		return seen
	}
}

// read also returns the needed field, if that is a text.
func (s *Session) read(ctx context.Context, r read) (observe.Observation, string) {
	got := s.doRead(ctx, r.call, nil)
	if !got.ok() || !got.reply.Success() || r.needs == "" {
		return got.Observation, ""
	}

	var text string
	value := got.reply.Members()[r.needs]
	elements, isList := bytes.CutPrefix(value, []byte("["))
	if (isList && bytes.TrimSpace(elements)[0] != ']') || (json.Unmarshal(value, &text) == nil && text != "") {
		return got.Observation, text
	}
	return got.pending("HTTP 200 with no "+r.needs, message.Format("The API answers, but has no %s to give yet.", r.needs)).Observation, ""
}

// dbfsRoot asks after a file that is not there, since the root can be listed even when it is disabled.
func (s *Session) dbfsRoot(ctx context.Context) observe.Observation {
	path := "/" + canary.AbsentName()
	got := s.doRead(ctx, get("/api/2.0/dbfs/get-status", url.Values{"path": {path}}), nil)
	switch {
	case got.ok() && got.reply.Success():
		return got.reply.UnexpectedBody()
	case got.cause == notFound && got.Evidence.Code == "RESOURCE_DOES_NOT_EXIST" && fromDatabricks(got.reply):
		return observe.Observation{Verdict: wait.Ready} // with no evidence, or a rule for 404 would take the pass for an error
	}
	return got.Observation
}

// settingsService reads one setting, whose value does not matter: the service learns of a new workspace late.
func (s *Session) settingsService(ctx context.Context) observe.Observation {
	var setting struct {
		Etag string `json:"etag"`
		Name string `json:"setting_name"`
	}
	got := s.doRead(ctx, get("/api/2.0/settings/types/disable_legacy_dbfs/names/default", nil), &setting)
	if got.ok() && got.reply.Success() && setting.Etag == "" && setting.Name == "" {
		return got.pending("HTTP 200 with no setting", "The settings service answers, but has no setting for this workspace yet.").Observation
	}
	return got.Observation
}

// doRead is do, except that without credentials the API's own 401 counts as up. A proxy's says nothing about the workspace.
func (s *Session) doRead(ctx context.Context, c call, result any) response {
	got := s.do(ctx, c, result)
	if !s.Anonymous || got.reply.Status != http.StatusUnauthorized || got.Verdict != wait.Doubtful {
		return got
	}
	if got.Permanent = false; fromDatabricks(got.reply) {
		got.Verdict, got.Detail = wait.Ready, "the API is up"
	} else {
		got.Hint = "This 401 does not look like the workspace's API. If it is, add: " +
			message.Argument{Path: "rules", Value: `[{ status = [401], verdict = "ready" }]`}.Text()
	}
	return got
}
