package sim

import (
	"crypto/rand"
	"fmt"
	"maps"
	"net/http"
	"slices"
)

// contents is what has been put into a workspace.
type contents struct {
	initScripts map[string]string // names by id
	files       map[string]bool
	// principals holds names under "Users userName" and the like.
	principals   map[string][]string
	locations    []string
	localGroups  []string
	dbfsDisabled bool
	scim         scimLimits
}

// Written lists the names of the init scripts and the paths of the files.
func (ws *Workspace) Written() (names []string) {
	ws.locked(func() { names = slices.AppendSeq(slices.Collect(maps.Values(ws.initScripts)), maps.Keys(ws.files)) })
	slices.Sort(names)
	return names
}

// AddScript puts in someone else's global init script.
func (ws *Workspace) AddScript(name string) { ws.locked(func() { ws.initScripts[rand.Text()] = name }) }

// AddPrincipal puts one into a SCIM collection, such as Users, with a value for one attribute.
func (ws *Workspace) AddPrincipal(collection, attribute, name string) {
	ws.locked(func() {
		ws.principals[collection+" "+attribute] = append(ws.principals[collection+" "+attribute], name)
	})
}

// AddLocalGroup puts in a group that the account does not know.
func (ws *Workspace) AddLocalGroup(name string) {
	ws.AddPrincipal("Groups", "displayName", name)
	ws.locked(func() { ws.localGroups = append(ws.localGroups, name) })
}

// DisableDBFSRoot refuses the status of any file in the root, which can still be listed.
func (ws *Workspace) DisableDBFSRoot() { ws.locked(func() { ws.dbfsDisabled = true }) }

// AddLocation puts in an external location, which every storage URL then overlaps.
func (ws *Workspace) AddLocation(name string) {
	ws.locked(func() { ws.locations = append(ws.locations, name) })
}

func (ws *Workspace) serveWrites() {
	ws.initScripts, ws.files = map[string]string{}, map[string]bool{}
	removed := func(w http.ResponseWriter, existed bool) {
		if existed {
			writeJSON(w, http.StatusOK, object{})
		} else {
			apiError(w, http.StatusNotFound, "RESOURCE_DOES_NOT_EXIST", "It doesn't exist.")
		}
	}

	ws.api("GET /api/2.0/global-init-scripts", func(w http.ResponseWriter, _ *http.Request) {
		var scripts []object
		for id, name := range ws.initScripts {
			scripts = append(scripts, object{"script_id": id, "name": name})
		}
		writeJSON(w, http.StatusOK, object{"scripts": scripts})
	})
	ws.api("POST /api/2.0/global-init-scripts", func(w http.ResponseWriter, r *http.Request) {
		id := rand.Text()
		ws.initScripts[id] = fmt.Sprint(decode(r)["name"])
		writeJSON(w, http.StatusOK, object{"script_id": id})
	})
	ws.api("DELETE /api/2.0/global-init-scripts/{id}", func(w http.ResponseWriter, r *http.Request) {
		removed(w, ws.initScripts[r.PathValue("id")] != "")
		delete(ws.initScripts, r.PathValue("id"))
	})
	ws.api("GET /api/2.0/dbfs/get-status", func(w http.ResponseWriter, r *http.Request) {
		switch path := r.FormValue("path"); {
		case ws.dbfsDisabled && path != "/":
			apiError(w, http.StatusForbidden, "PERMISSION_DENIED", "Public DBFS root is disabled. Access is denied on path: "+path)
		case path == "/" || ws.files["dbfs:"+path]:
			writeJSON(w, http.StatusOK, object{"path": path, "is_dir": path == "/"})
		default:
			apiError(w, http.StatusNotFound, "RESOURCE_DOES_NOT_EXIST", "No file or directory exists on path "+path+".")
		}
	})
	for store, write := range map[string][2]string{"dbfs": {"put", "contents"}, "workspace": {"import", "content"}} {
		ws.api("POST /api/2.0/"+store+"/"+write[0], func(w http.ResponseWriter, r *http.Request) {
			body := decode(r)
			if body[write[1]] == nil {
				apiError(w, http.StatusBadRequest, "INVALID_PARAMETER_VALUE", "Missing required field: "+write[1])
				return
			}
			ws.files[fmt.Sprint(store, ":", body["path"])] = true
			writeJSON(w, http.StatusOK, object{})
		})
		ws.api("POST /api/2.0/"+store+"/delete", func(w http.ResponseWriter, r *http.Request) {
			path := fmt.Sprint(store, ":", decode(r)["path"])
			removed(w, ws.files[path])
			delete(ws.files, path)
		})
	}
}

func namesOneCredential(body map[string]any) bool {
	role, hasRole := body["aws_iam_role"].(map[string]any)
	identity, hasIdentity := body["azure_managed_identity"].(map[string]any)
	var given []any
	if name, has := body["storage_credential_name"]; has {
		given = append(given, name)
	}
	if hasRole {
		given = append(given, role["role_arn"])
	}
	if hasIdentity {
		given = append(given, identity["access_connector_id"])
	}
	return len(given) == 1 && given[0] != nil && given[0] != ""
}

func (ws *Workspace) serveGovernance() {
	ws.principals = map[string][]string{}
	ws.api("GET /api/2.0/preview/scim/v2/{collection}", ws.listPrincipals)

	// The first page of schemas is empty.
	schemas := append(make([]object, 20), object{"schema": "access", "state": "AVAILABLE"},
		object{"schema": "billing", "state": "MANAGED"},
		object{"schema": "compute", "state": "ENABLE_COMPLETED"}, object{"schema": "lakeflow"},
		object{"schema": "query", "state": "ENABLE_INITIALIZED"}, object{"schema": "marketplace", "state": "UNAVAILABLE"})
	ws.api("GET /api/2.1/unity-catalog/metastores/"+MetastoreID+"/systemschemas", func(w http.ResponseWriter, r *http.Request) {
		writePage(w, r, "schemas", schemas, func(schema object) (object, bool) { return schema, schema != nil })
	})

	ws.api("POST /api/2.1/unity-catalog/validate-storage-credentials", func(w http.ResponseWriter, r *http.Request) {
		body := decode(r)
		switch location, named := body["external_location_name"].(string); {
		case !namesOneCredential(body):
			apiError(w, http.StatusBadRequest, "INVALID_PARAMETER_VALUE", "Exactly one credential must be given.")
		case named && !slices.Contains(ws.locations, location):
			apiError(w, http.StatusNotFound, "EXTERNAL_LOCATION_DOES_NOT_EXIST", "External Location '"+location+"' does not exist.")
		case !named && len(ws.locations) > 0:
			apiError(w, http.StatusBadRequest, "INVALID_PARAMETER_VALUE",
				"Input path url overlaps with an existing external location")
		default:
			writeJSON(w, http.StatusOK, object{"results": []object{
				{"operation": "LIST", "result": "PASS"}, {"operation": "WRITE", "result": "SKIP"},
				{"operation": "READ", "result": "FAIL", "message": "No file available under the location to read"},
			}})
		}
	})

	ws.api("GET /api/2.0/accounts/"+AccountID+"/workspaces/"+WorkspaceID+"/permissionassignments", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, object{})
	})
}
