package checks

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"

	"terraform-provider-readiness/internal/canary"
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/wait"
)

// CanaryNames lists the canaries.
var CanaryNames = []string{"global_init_script", "dbfs", "workspace_file"}

// Canary prepares one of CanaryNames.
func (w Workspace) Canary(kind string) *canary.Canary {
	switch kind {
	case "dbfs":
		return canary.New(dbfsStore{fileStore{session: w.Session, noun: "the DBFS file", api: "/api/2.0/dbfs", folder: "/",
			isDBFS: true}, map[string]bool{}})
	case "workspace_file":
		return canary.New(fileStore{session: w.Session, noun: "the workspace file", api: "/api/2.0/workspace",
			folder: "/Shared/"})
	}
	return canary.New(&objectStore{session: w.Session, api: initScriptAPI{w.Session}, known: map[string]string{}})
}

const initScripts = "/api/2.0/global-init-scripts"

var canaryContent = []byte("#!/bin/sh\n") // sent as base64

type fileRequest struct {
	Path      string `json:"path"`
	Contents  []byte `json:"contents,omitempty"` // in DBFS
	Content   []byte `json:"content,omitempty"`  // in the workspace
	Format    string `json:"format,omitempty"`
	Overwrite bool   `json:"overwrite,omitempty"`
}

// discard is a delete for which an empty 2xx, and Databricks' own "not there", are success too.
func discard(ctx context.Context, s *databricks.Session, request databricks.Call) (existed bool,
	problem *wait.Observation) {
	switch got := s.Do(ctx, request.Expecting(databricks.Acknowledgment), nil); {
	case got.OK():
		return true, nil
	case got.Reply.Success() && got.Reply.Empty(), got.NotFound():
		return false, nil
	default:
		return false, &got.Observation
	}
}

// fileStore keeps canaries in DBFS or among the workspace's files.
type fileStore struct {
	session           *databricks.Session
	noun, api, folder string
	isDBFS            bool
}

func (f fileStore) Write(ctx context.Context, name string) (wait.Observation, httpcall.WriteStatus) {
	write := databricks.Post(f.api+"/import",
		fileRequest{Path: f.folder + name, Content: canaryContent, Format: "AUTO", Overwrite: true})
	if f.isDBFS {
		write = databricks.Post(f.api+"/put", fileRequest{Path: f.folder + name, Contents: canaryContent, Overwrite: true})
	}
	got := f.session.Do(ctx, write.Expecting(databricks.Acknowledgment).Outliving(), nil)
	return got.Observation, got.WriteStatus()
}

func (f fileStore) Remove(ctx context.Context, name string) (found bool, problem *wait.Observation) {
	found, problem = discard(ctx, f.session, databricks.Post(f.api+"/delete", fileRequest{Path: f.folder + name}))
	return found && !f.isDBFS, problem // DBFS also confirms the delete of a path that is not there.
}

func (fileStore) Overwrites() bool { return true }

func (f fileStore) Describe(name string) string {
	return fmt.Sprintf("%s %s%s in %s", f.noun, f.folder, name, f.session.Host)
}

// dbfsStore looks before it deletes a write that was in flight, since DBFS's delete does not tell whether that has landed.
type dbfsStore struct {
	fileStore
	inFlight map[string]bool
}

func (d dbfsStore) Write(ctx context.Context, name string) (wait.Observation, httpcall.WriteStatus) {
	seen, status := d.fileStore.Write(ctx, name)
	if status == httpcall.InFlight {
		d.inFlight[name] = true
	}
	return seen, status
}

func (d dbfsStore) Remove(ctx context.Context, name string) (found bool, problem *wait.Observation) {
	if d.inFlight[name] {
		look := databricks.Get(d.api+"/get-status", url.Values{"path": {d.folder + name}})
		got := d.session.Do(ctx, look.Expecting(databricks.ObjectWith("path")), nil)
		if got.NotFound() {
			return false, nil
		}
		if found = got.OK(); found {
			delete(d.inFlight, name)
		}
	}
	_, problem = d.fileStore.Remove(ctx, name)
	return found, problem
}

// objectAPI makes things that get their id from the service.
type objectAPI interface {
	create(ctx context.Context, name string) (id string, got databricks.Response)
	list(ctx context.Context) (namesByID map[string]string, got databricks.Response)
	path() string
	noun() string
}

// objectStore keeps canaries in an objectAPI. One whose reply was lost is found by its name.
type objectStore struct {
	session *databricks.Session
	api     objectAPI
	writes  int
	// known holds the names of our objects by id. mustList says that there may be others.
	known    map[string]string
	mustList bool
}

func (o *objectStore) Write(ctx context.Context, name string) (wait.Observation, httpcall.WriteStatus) {
	o.writes++
	name = fmt.Sprintf("%s-%d", name, o.writes) // Names must be unique.
	id, got := o.api.create(ctx, name)
	if got.OK() && id == "" {
		got.Observation = got.Reply.UnexpectedBody()
	}
	if got.OK() {
		o.known[id] = name
	}
	o.mustList = o.mustList || !got.OK() && got.WriteStatus() != httpcall.NotWritten
	return got.Observation, got.WriteStatus()
}

// Remove deletes before it lists, or a service that takes one request at a time would only ever get the listing.
func (o *objectStore) Remove(ctx context.Context, name string) (found bool, problem *wait.Observation) {
	known := len(o.known)
	found, problem = o.removeKnown(ctx, name)
	if problem != nil || len(o.known) < known && !o.mustList {
		return found, problem
	}
	listed, got := o.api.list(ctx)
	if !got.OK() {
		return found, &got.Observation
	}
	for id, listedName := range listed {
		if id != "" && strings.HasPrefix(listedName, name) {
			o.known[id] = listedName
		}
	}
	foundListed, problem := o.removeKnown(ctx, name)
	return found || foundListed, problem
}

func (o *objectStore) removeKnown(ctx context.Context, name string) (found bool, problem *wait.Observation) {
	for id, ownName := range o.known {
		if !strings.HasPrefix(ownName, name) {
			continue
		}
		existed, refusal := discard(ctx, o.session, databricks.Delete(o.api.path()+"/"+url.PathEscape(id)))
		if found, problem = found || existed, cmp.Or(refusal, problem); refusal == nil {
			delete(o.known, id)
		}
	}
	return found, problem
}

func (*objectStore) Overwrites() bool { return false }

func (o *objectStore) Describe(name string) string {
	return fmt.Sprintf("%s whose names begin with %s in %s", o.api.noun(), name, o.session.Host)
}

type initScriptAPI struct{ session *databricks.Session }

func (initScriptAPI) path() string { return initScripts }

func (initScriptAPI) noun() string { return "the disabled global init scripts" }

type initScript struct {
	ID   string `json:"script_id,omitempty"`
	Name string `json:"name"`
}

// create gives a script no position, which would renumber the others.
func (api initScriptAPI) create(ctx context.Context, name string) (string, databricks.Response) {
	var made initScript
	got := api.session.Do(ctx, databricks.Post(initScripts, struct {
		initScript
		Script  []byte `json:"script"`
		Enabled bool   `json:"enabled"`
	}{initScript: initScript{Name: name},
		Script: canaryContent}).Expecting(databricks.ObjectWith("script_id")).Outliving(), &made)
	if got.Cause == databricks.CauseAccess && got.Verdict != wait.Failed {
		got.Hint = "Only a workspace admin can create global init scripts. " + got.Hint
	}
	return made.ID, got
}

func (api initScriptAPI) list(ctx context.Context) (map[string]string, databricks.Response) {
	var listed struct{ Scripts []initScript }
	got, names := api.session.Do(ctx, listInitScripts, &listed), map[string]string{}
	for _, script := range listed.Scripts {
		names[script.ID] = script.Name
	}
	return names, got
}
