package sim

import (
	"fmt"
	"net/http"
)

// FailCommands makes each command end in an error with this summary, until it is set to "".
func (ws *Workspace) FailCommands(summary string) { ws.locked(func() { ws.commandError = summary }) }

// serveCommands plays API 1.2. A context, and a command, is ready on its second read.
func (ws *Workspace) serveCommands() {
	reads := map[string]int{}
	route := func(pattern string, answer func(c *Cluster, r *http.Request) object) {
		ws.api(pattern, func(w http.ResponseWriter, r *http.Request) {
			id := r.URL.Query().Get("clusterId")
			if r.Method == http.MethodPost {
				id = fmt.Sprint(decode(r)["clusterId"])
			}
			switch c := ws.cluster(id); {
			case c.gone != nil:
				Deleted(w, r, nil)
			case c.State != "RUNNING" && pattern == "POST /api/1.2/contexts/create":
				writeJSON(w, http.StatusInternalServerError,
					object{"error": "ClusterNotReadyException: Cluster " + id + " not currently ready"})
			case c.Contexts == 0 && pattern != "POST /api/1.2/contexts/create":
				writeJSON(w, http.StatusInternalServerError, object{"error": "ContextNotFound: the context is gone"})
			default:
				writeJSON(w, http.StatusOK, answer(c, r))
			}
		})
	}
	newID := func() object {
		id := fmt.Sprint(len(reads))
		reads[id] = 0
		return object{"id": id}
	}
	firstRead := func(id string) bool {
		reads[id]++
		return reads[id] == 1
	}

	route("POST /api/1.2/contexts/create", func(c *Cluster, _ *http.Request) object { c.Contexts++; return newID() })
	route("POST /api/1.2/contexts/destroy", func(c *Cluster, _ *http.Request) object { c.Contexts--; return object{} })
	route("POST /api/1.2/commands/execute", func(*Cluster, *http.Request) object { return newID() })
	route("GET /api/1.2/contexts/status", func(_ *Cluster, r *http.Request) object {
		if firstRead(r.FormValue("contextId")) {
			return object{"status": "Pending"}
		}
		return object{"status": "Running"}
	})
	route("GET /api/1.2/commands/status", func(c *Cluster, r *http.Request) object {
		summary := ws.commandError
		if c.Spec["data_security_mode"] == "USER_ISOLATION" {
			summary = "py4j.security.Py4JSecurityException: Method DBUtilsCore.mounts() is not whitelisted on class DBUtilsCore"
		}
		switch {
		case firstRead(r.FormValue("commandId")):
			return object{"status": "Running"}
		case summary != "":
			return object{"status": "Finished", "results": object{"resultType": "error", "summary": summary}}
		}
		return object{"status": "Finished", "results": object{"resultType": "text", "data": "Error: this is only printed text"}}
	})
}
