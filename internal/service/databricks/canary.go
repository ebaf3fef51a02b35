package databricks

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"terraform-provider-readiness/internal/canary"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/probe"
)

// CanaryNames lists the canaries.
var CanaryNames = []string{"global_init_script", "dbfs", "workspace_file"}

// Canary prepares one of CanaryNames.
func (s *Session) Canary(kind string) *canary.Canary {
	switch kind {
	case "dbfs":
		return canary.New(fileStore{session: s, noun: "the DBFS file", api: "/api/2.0/dbfs", folder: "/", isDBFS: true})
	case "workspace_file":
		return canary.New(fileStore{session: s, noun: "the workspace file", api: "/api/2.0/workspace", folder: "/Shared/"})
	}
	return canary.New(&objectStore{session: s, api: initScriptAPI{}, known: map[string]string{}})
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
func (s *Session) discard(ctx context.Context, request call) (existed bool, problem *observe.Observation) {
	switch got := s.do(ctx, request.expecting(acknowledgment), nil); {
	case got.ok():
		return true, nil
	case got.reply.Success() && got.reply.Empty(), got.notFound():
		return false, nil
	default:
		return false, &got.Observation
	}
}

// fileStore keeps canaries in DBFS or among the workspace's files.
type fileStore struct {
	session           *Session
	noun, api, folder string
	isDBFS            bool
}

func (f fileStore) Write(ctx context.Context, name string) (observe.Observation, probe.WriteStatus) {
	write := post(f.api+"/import", fileRequest{Path: f.folder + name, Content: canaryContent, Format: "AUTO", Overwrite: true})
	if f.isDBFS {
		write = post(f.api+"/put", fileRequest{Path: f.folder + name, Contents: canaryContent, Overwrite: true})
	}
	got := f.session.do(ctx, write.expecting(acknowledgment).outliving(), nil)
	return got.Observation, got.writeOutcome()
}

func (f fileStore) Remove(ctx context.Context, name string) (found bool, problem *observe.Observation) {
	found, problem = f.session.discard(ctx, post(f.api+"/delete", fileRequest{Path: f.folder + name}))
	return found && !f.isDBFS, problem // DBFS also confirms the delete of a path that is not there.
}

func (f fileStore) Describe(name string) string {
	return fmt.Sprintf("%s %s%s in %s", f.noun, f.folder, name, f.session.Host)
}

// objectAPI makes things that get their id from the service.
type objectAPI interface {
	create(ctx context.Context, s *Session, name string) (id string, got response)
	list(ctx context.Context, s *Session) (namesByID map[string]string, got response)
	path(s *Session) string
	noun() string
}

// objectStore keeps canaries in an objectAPI. One whose reply was lost is found by its name.
type objectStore struct {
	session *Session
	api     objectAPI
	writes  int
	// known holds the names of our objects by id. mustList says that there may be others.
	known    map[string]string
	mustList bool
}

func (o *objectStore) Write(ctx context.Context, name string) (observe.Observation, probe.WriteStatus) {
	o.writes++
	name = fmt.Sprintf("%s-%d", name, o.writes) // Names must be unique.
	id, got := o.api.create(ctx, o.session, name)
	if got.ok() && id == "" {
		got.Observation = got.reply.UnexpectedBody()
	}
	if got.ok() {
		o.known[id] = name
	}
	o.mustList = o.mustList || !got.ok() && got.writeOutcome() != probe.NotWritten
	return got.Observation, got.writeOutcome()
}

func (o *objectStore) Remove(ctx context.Context, name string) (found bool, problem *observe.Observation) {
	if o.mustList || len(o.known) == 0 {
		listed, got := o.api.list(ctx, o.session)
		if !got.ok() {
			problem = &got.Observation
		}
		for id, listedName := range listed {
			if id != "" && strings.HasPrefix(listedName, name) {
				o.known[id] = listedName
			}
		}
	}
	for id, ownName := range o.known {
		if !strings.HasPrefix(ownName, name) {
			continue
		}
		existed, refusal := o.session.discard(ctx, call{method: http.MethodDelete, path: o.api.path(o.session) + "/" + url.PathEscape(id)})
		if found, problem = found || existed, cmp.Or(refusal, problem); refusal == nil {
			delete(o.known, id)
		}
	}
	return found, problem
}

func (o *objectStore) Describe(name string) string {
	return fmt.Sprintf("%s whose names begin with %s in %s", o.api.noun(), name, o.session.Host)
}

type initScriptAPI struct{}

func (initScriptAPI) path(*Session) string { return initScripts }

func (initScriptAPI) noun() string { return "the disabled global init scripts" }

type initScript struct {
	ID   string `json:"script_id,omitempty"`
	Name string `json:"name"`
}

// create gives a script no position, which would renumber the others.
func (initScriptAPI) create(ctx context.Context, s *Session, name string) (string, response) {
	var made initScript
	got := s.do(ctx, post(initScripts, struct {
		initScript
		Script  []byte `json:"script"`
		Enabled bool   `json:"enabled"`
	}{initScript: initScript{Name: name}, Script: canaryContent}).outliving(), &made)
	if got.cause == accessDenied {
		got.Hint = "Only a workspace admin can create global init scripts. " + got.Hint
	}
	return made.ID, got
}

func (initScriptAPI) list(ctx context.Context, s *Session) (map[string]string, response) {
	var listed struct{ Scripts []initScript }
	got, names := s.do(ctx, listInitScripts, &listed), map[string]string{}
	for _, script := range listed.Scripts {
		names[script.ID] = script.Name
	}
	return names, got
}
