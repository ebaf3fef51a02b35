// Package checks holds the probes that gates run on a Databricks workspace or account.
package checks

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"

	"terraform-provider-readiness/internal/canary"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/wait"
)

const unityCatalog = "/api/2.1/unity-catalog"

// Workspace makes the probes that ask a workspace.
type Workspace struct {
	*databricks.Session
	// MetastoreID, if set, is the one that the workspace must have.
	MetastoreID string
}

// read is a GET that passes on a list, even an empty one, or else on an object with a value in the needed field.
type read struct {
	request databricks.Call
	// needs names a field that must hold a text or a list that is not empty.
	needs string
}

// readList passes on a page whose items are in the named field.
func readList(path string, query url.Values, field string) read {
	return read{request: databricks.Get(path, query).Expecting(databricks.ListOf(field))}
}

// readObject passes on a value in the needed field. A reply with only the others is the API's, but not ready.
func readObject(request databricks.Call, needs string, others ...string) read {
	return read{request.Expecting(databricks.ObjectWith(append(others, needs)...)), needs}
}

var (
	oneResult = url.Values{"max_results": {"1"}}
	rootPath  = url.Values{"path": {"/"}}

	listPools       = databricks.Get("/api/2.0/instance-pools/list", nil).Expecting(databricks.ListOf("instance_pools"))
	listWarehouses  = databricks.Get("/api/2.0/sql/warehouses", nil).Expecting(databricks.ListOf("warehouses"))
	listInitScripts = databricks.Get(initScripts, nil).Expecting(databricks.ListOf("scripts"))
)

var reads = map[string]read{
	"identity":       {databricks.CurrentUser, "id"},
	"spark_versions": {databricks.SparkVersions, "versions"},
	"node_types":     {databricks.NodeTypes, "node_types"},
	"clusters":       readList("/api/2.1/clusters/list", url.Values{"page_size": {"1"}}, "clusters"),
	"instance_pools": {request: listPools},
	"jobs":           readList("/api/2.2/jobs/list", url.Values{"limit": {"1"}}, "jobs"),
	"sql_warehouses": {request: listWarehouses},
	"secrets":        readList("/api/2.0/secrets/scopes/list", nil, "scopes"),
	"workspace_files": readObject(databricks.Get("/api/2.0/workspace/get-status", rootPath), "object_type", "path",
		"object_id"),
	"global_init_scripts": {request: listInitScripts},
	"storage_credentials": readList(unityCatalog+"/storage-credentials", oneResult, "storage_credentials"),
	"external_locations":  readList(unityCatalog+"/external-locations", oneResult, "external_locations"),
	"catalogs":            readList(unityCatalog+"/catalogs", oneResult, "catalogs"),
}

// DefaultReads are run when the user names none.
var DefaultReads = []string{"identity", "spark_versions", "node_types"}

// ReadNames lists the reading checks.
func ReadNames() []string {
	return slices.Sorted(slices.Values(append(slices.Collect(maps.Keys(reads)), "dbfs", "metastore", "settings")))
}

// UsesSCIM says whether one of ReadNames draws on SCIM's small quota.
func UsesSCIM(name string) bool { return reads[name].request.IsSCIM() }

// Read is the probe for one of ReadNames.
func (w Workspace) Read(name string) wait.Probe {
	switch name {
	case "metastore":
		return w.Metastore
	case "dbfs":
		return w.dbfsRoot
	case "settings":
		return w.settingsService
	}
	var passing atomic.Bool
	return func(ctx context.Context) wait.Observation {
		if UsesSCIM(name) && !w.Anonymous && (!passing.Load() || !w.TakeSCIMReserve()) && w.AwaitSCIMQuota(ctx) != nil {
			return *scimQueued()
		}
		seen, _ := w.read(ctx, reads[name])
		passing.Store(seen.Verdict == wait.Ready)
		return seen
	}
}

// read also returns the needed field, if that is a text.
func (w Workspace) read(ctx context.Context, r read) (wait.Observation, string) {
	got := w.doRead(ctx, r.request, nil)
	if !got.OK() || !got.Reply.Success() || (r.needs == "" && r.request.IsList()) {
		return got.Observation, ""
	}
	if r.needs == "" {
		return got.Reply.UnexpectedBody(), "" // No field could show that this reply is the awaited one.
	}

	var text string
	value := got.Reply.Members()[r.needs]
	elements, isList := bytes.CutPrefix(value, []byte("["))
	if (isList && bytes.TrimSpace(elements)[0] != ']') || (json.Unmarshal(value, &text) == nil && text != "") {
		return got.Observation, text
	}
	return got.Pending("HTTP 200 with no "+r.needs,
		message.Format("The API answers, but has no %s to give yet.", r.needs)).Observation, ""
}

// dbfsRoot asks after a file that is not there, since the root can be listed even when it is disabled.
// The call has no shape, since no success is the right answer.
func (w Workspace) dbfsRoot(ctx context.Context) wait.Observation {
	path := "/" + canary.AbsentName()
	got := w.doRead(ctx, databricks.Get("/api/2.0/dbfs/get-status", url.Values{"path": {path}}), nil)
	if got.Cause == databricks.CauseNotFound && got.Evidence.Code == "RESOURCE_DOES_NOT_EXIST" &&
		databricks.IsOwnReply(got.Reply) {
		// with no evidence, or a rule for 404 would take the pass for an error
		return wait.Observation{Verdict: wait.Ready}
	}
	return got.Observation
}

// settingsService reads one setting, whose value does not matter: the service learns of a new workspace late.
func (w Workspace) settingsService(ctx context.Context) wait.Observation {
	var setting struct {
		Etag string `json:"etag"`
		Name string `json:"setting_name"`
	}
	request := databricks.Get("/api/2.0/settings/types/disable_legacy_dbfs/names/default", nil)
	got := w.doRead(ctx, request.Expecting(databricks.ObjectWith("etag", "setting_name", "disable_legacy_dbfs")), &setting)
	if got.OK() && got.Reply.Success() && setting.Etag == "" && setting.Name == "" {
		return got.Pending("HTTP 200 with no setting",
			"The settings service answers, but has no setting for this workspace yet.").Observation
	}
	return got.Observation
}

// doRead is Do, except that without credentials the API's own 401 counts as up. A proxy's says nothing about the workspace.
func (w Workspace) doRead(ctx context.Context, c databricks.Call, result any) databricks.Response {
	got := w.Do(ctx, c, result)
	if !w.Anonymous || got.Reply.Status != http.StatusUnauthorized || got.Verdict != wait.Doubtful {
		return got
	}
	if got.Permanent = false; databricks.IsOwnReply(got.Reply) {
		got.Verdict, got.Detail = wait.Ready, "the API is up"
	} else {
		got.Hint = "This 401 does not look like the workspace's API. If it is, add: " +
			message.Argument{Path: "rules", Value: `[{ status = [401], verdict = "ready" }]`}.Text()
	}
	return got
}
