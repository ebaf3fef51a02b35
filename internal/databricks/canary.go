package databricks

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/wait"
)

// CanaryNames lists the canaries.
var CanaryNames = []string{"global_init_script", "dbfs", "workspace_file"}

// Canary writes something harmless and removes it. Its name is random, so it can touch nothing that it did not make.
type Canary struct {
	session    *Session
	kind, name string
	attempts   int
	// present says that something of ours may be in the workspace.
	present bool
	// unanswered says that a write got no clear reply, and so may land even after we have looked for it.
	unanswered bool
	scriptIDs  []string
}

// Canary prepares one of CanaryNames.
func (s *Session) Canary(kind string) *Canary {
	return &Canary{session: s, kind: kind, name: "readiness-canary-" + strings.ToLower(rand.Text())}
}

const initScripts = "/api/2.0/global-init-scripts"

var (
	canaryContent = []byte("#!/bin/sh\n") // sent as base64
	objectMissing = anyOf("RESOURCE_DOES_NOT_EXIST", "NOT_FOUND")
)

type fileRequest struct {
	Path      string `json:"path"`
	Contents  []byte `json:"contents,omitempty"` // in DBFS
	Content   []byte `json:"content,omitempty"`  // in the workspace
	Format    string `json:"format,omitempty"`
	Overwrite bool   `json:"overwrite,omitempty"`
}

var fileStores = map[string]struct{ noun, api, folder string }{
	"dbfs":           {"the DBFS file", "/api/2.0/dbfs", "/"},
	"workspace_file": {"the workspace file", "/api/2.0/workspace", "/Shared/"},
}

// write gives a script no position, which would renumber the others.
func (c *Canary) write() call {
	switch store := fileStores[c.kind]; c.kind {
	case "dbfs":
		return post(store.api+"/put", fileRequest{Path: store.folder + c.name, Contents: canaryContent, Overwrite: true}).expecting(acknowledgment)
	case "workspace_file":
		return post(store.api+"/import", fileRequest{Path: store.folder + c.name, Content: canaryContent, Format: "AUTO", Overwrite: true}).expecting(acknowledgment)
	}
	return post(initScripts, struct {
		Name    string `json:"name"`
		Script  []byte `json:"script"`
		Enabled bool   `json:"enabled"`
	}{Name: fmt.Sprintf("%s-%d", c.name, c.attempts), Script: canaryContent})
}

// WriteAndRemove is the probe, and passes when the write does. What cannot be removed now is tried again later.
func (c *Canary) WriteAndRemove(ctx context.Context) wait.Observation {
	c.attempts++
	write := c.write()
	var made struct {
		ScriptID string `json:"script_id"`
	}
	got := c.session.do(ctx, write.outliving(briefOverrun), &made)
	if made.ScriptID != "" {
		c.scriptIDs = append(c.scriptIDs, made.ScriptID)
	} else if got.ok() && write.path == initScripts {
		got = got.pending("HTTP 200 with no script_id", "")
	}
	if got.cause == accessDenied && write.path == initScripts {
		got.Hint = "Only a workspace admin can create global init scripts. " + got.Hint
	}

	c.unanswered = c.unanswered || (!got.ok() && got.mayHaveActed())
	if c.present = c.present || got.mayHaveActed(); c.present {
		c.present = !c.remove(ctx).ok()
	}
	return got.Observation
}

// Cleanup removes what is left, or else returns a warning that names it.
func (c *Canary) Cleanup(ctx context.Context) (warning string) {
	if !c.present && !c.unanswered {
		return ""
	}
	const tries = 3 // The workspace may still be flapping.
	var got response
	for range tries {
		if got = c.remove(ctx); got.ok() {
			return ""
		}
	}
	place := "the disabled global init scripts whose names begin with " + c.name
	if store, isFile := fileStores[c.kind]; isFile {
		place = store.noun + " " + store.folder + c.name
	}
	return fmt.Sprintf("A canary may have been left behind. In %s, delete %s. Removal got %s: %s", c.session.Host, place, got.State, got.Detail)
}

func (c *Canary) remove(ctx context.Context) response {
	if store, isFile := fileStores[c.kind]; isFile {
		return c.discard(ctx, post(store.api+"/delete", fileRequest{Path: store.folder + c.name}))
	}

	outcome := response{Observation: wait.Observation{Verdict: wait.Ready}}
	if c.unanswered {
		var listed struct {
			Scripts []struct {
				ID   string `json:"script_id"`
				Name string `json:"name"`
			} `json:"scripts"`
		}
		outcome = c.session.do(ctx, listInitScripts, &listed)
		for _, script := range listed.Scripts {
			if strings.HasPrefix(script.Name, c.name) && script.ID != "" && !slices.Contains(c.scriptIDs, script.ID) {
				c.scriptIDs = append(c.scriptIDs, script.ID)
			}
		}
	}
	c.scriptIDs = slices.DeleteFunc(c.scriptIDs, func(id string) bool {
		got := c.discard(ctx, call{method: http.MethodDelete, path: initScripts + "/" + url.PathEscape(id)})
		if !got.ok() {
			outcome = got
		}
		return got.ok()
	})
	return outcome
}

// discard is a delete for which "not there", and an empty 2xx, are success too.
func (c *Canary) discard(ctx context.Context, request call) response {
	got := c.session.do(ctx, request.expecting(acknowledgment), nil)
	if (got.reply.Success() && got.reply.Empty()) || (got.reply.Status == http.StatusNotFound && got.errorMatches(objectMissing) && !got.errorMatches(apiMissing)) {
		got.Verdict = wait.Ready
	}
	return got
}
