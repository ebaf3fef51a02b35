package sim

import (
	"cmp"
	"crypto/tls"
	"net/http"
	"net/url"
	"sync"
)

// What a simulated workspace says about itself.
const (
	WorkspaceID = "1234567890123456"
	MetastoreID = "5e7a5702-0000-4000-8000-000000000001"
	AccountID   = "acc00000-0000-4000-8000-000000000002"
	UserName    = "deployer@example.test"
)

// Workspace is a healthy Databricks workspace, with its OAuth endpoints.
type Workspace struct {
	*Server
	Issuer

	// mu guards all that follows, and is held while the API answers.
	mu      sync.Mutex
	entra   *Entra
	demoted bool
	// scopes is all that the secret may ask for, if it is scoped.
	scopes string
	compute
	contents
	permissions
}

// NewWorkspace starts a workspace. A nil configuration means plain HTTP.
func NewWorkspace(config *tls.Config) *Workspace {
	ws := &Workspace{Server: NewServer(config)}
	ws.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		apiError(w, http.StatusNotFound, "ENDPOINT_NOT_FOUND", "No API found for '"+r.Method+" "+r.URL.Path+"'")
	})
	ws.serveOAuth()
	ws.serveReads()
	ws.serveRunning()
	ws.serveClusters()
	ws.serveCommands()
	ws.serveWrites()
	ws.serveGovernance()
	ws.serveGrants()
	return ws
}

// Trust makes the workspace accept an authority's tokens, as an Azure workspace does.
func (ws *Workspace) Trust(entra *Entra) { ws.locked(func() { ws.entra = entra }) }

func (ws *Workspace) locked(do func()) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	do()
}

// api adds a route that needs credentials.
func (ws *Workspace) api(pattern string, handler http.HandlerFunc) {
	ws.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		ws.mu.Lock()
		defer ws.mu.Unlock()
		w.Header().Set("X-Databricks-Org-Id", WorkspaceID)
		token := bearer(r)
		user, password, _ := r.BasicAuth()
		if token == Token || ws.Accepts(token, cmp.Or(ws.scopes, "all-apis")) ||
			(ws.entra != nil && ws.entra.Accepts(token, DatabricksScope)) ||
			(user == UserName && password == ClientSecret) {
			handler(w, r)
			return
		}
		writeJSON(w, http.StatusUnauthorized,
			object{"error_code": 401, "message": "Credential was not sent or was of an unsupported type for this API."})
	})
}

func (ws *Workspace) serveOAuth() {
	ws.mux.HandleFunc("GET /oidc/.well-known/oauth-authorization-server", func(w http.ResponseWriter, r *http.Request) {
		base := must(url.Parse(ws.URL)).Scheme + "://" + r.Host + "/oidc/v1"
		writeJSON(w, http.StatusOK, object{"authorization_endpoint": base + "/authorize", "token_endpoint": base + "/token"})
	})
	ws.mux.HandleFunc("POST /oidc/v1/token", ws.token)
	ws.mux.HandleFunc("POST /oidc/accounts/"+AccountID+"/v1/token", ws.token)
}

func (ws *Workspace) token(w http.ResponseWriter, r *http.Request) {
	id, secret, _ := r.BasicAuth()
	secret, _ = url.QueryUnescape(secret)
	var scopes string
	ws.locked(func() { scopes = ws.scopes })
	if asked := r.PostFormValue("scope"); scopes != "" && asked != scopes {
		writeJSON(w, http.StatusForbidden,
			object{"error": "access_denied", "error_description": "Scopes '" + asked + "' are not assigned to the client " + id})
		return
	}
	if (id == ClientID && secret == ClientSecret) || r.PostFormValue("subject_token") == Assertion {
		ws.issue(w, r.PostFormValue("scope"))
		return
	}
	writeJSON(w, http.StatusUnauthorized, object{"error": "invalid_client", "error_description": "Client authentication failed"})
}

// ScopeSecret makes the token endpoint refuse any other scopes than these, which are sorted and have spaces between them.
func (ws *Workspace) ScopeSecret(scopes string) { ws.locked(func() { ws.scopes = scopes }) }

// Demote takes the caller out of the admins group.
func (ws *Workspace) Demote() { ws.locked(func() { ws.demoted = true }) }

func (ws *Workspace) serveReads() {
	ws.api("GET /api/2.0/preview/scim/v2/Me", func(w http.ResponseWriter, _ *http.Request) {
		groups := []object{{"display": "users"}}
		if !ws.demoted {
			groups = append(groups, object{"display": "admins"})
		}
		writeJSON(w, http.StatusOK, object{"id": "42", "userName": UserName, "groups": groups})
	})
	for path, reply := range map[string]object{
		"/api/2.1/clusters/spark-versions": {"versions": []object{
			{"key": "9.1.x-scala2.12", "name": "9.1 LTS (includes Apache Spark 3.1.2, Scala 2.12)"},
			{"key": "16.4.x-scala2.12", "name": "16.4 LTS (includes Apache Spark 3.5.2, Scala 2.12)"},
			{"key": "17.3.x-scala2.13", "name": "17.3 LTS (includes Apache Spark 4.0.0, Scala 2.13)"},
			{"key": "17.3.x-photon-scala2.13", "name": "17.3 LTS Photon (includes Apache Spark 4.0.0, Scala 2.13)"},
			{"key": "17.3.x-cpu-ml-scala2.13", "name": "17.3 LTS ML (includes Apache Spark 4.0.0, Scala 2.13)"},
			{"key": "18.0.x-scala2.13", "name": "18.0 (includes Apache Spark 4.1.0, Scala 2.13)"},
		}},
		"/api/2.1/clusters/list-node-types": {"node_types": []object{
			{"node_type_id": "large-disk", "memory_mb": 32768, "num_cores": 8, "is_encrypted_in_transit": true,
				"node_instance_type": object{"local_disks": 1}},
			{"node_type_id": "small-no-disk", "memory_mb": 8192, "num_cores": 2, "node_instance_type": object{}},
			{"node_type_id": "small-retired", "memory_mb": 8192, "num_cores": 2, "is_deprecated": true,
				"node_instance_type": object{"local_disks": 1}},
			{"node_type_id": "small-disk", "memory_mb": 16384, "num_cores": 4, "node_instance_type": object{"local_nvme_disks": 1}},
		}},
		"/api/2.0/instance-pools/list":                        {},
		"/api/2.0/sql/warehouses":                             {},
		"/api/2.2/jobs/list":                                  {},
		"/api/2.0/secrets/scopes/list":                        {},
		"/api/2.0/workspace/get-status":                       {"object_type": "DIRECTORY", "path": "/"},
		"/api/2.0/dbfs/list":                                  {},
		"/api/2.1/unity-catalog/current-metastore-assignment": {"metastore_id": MetastoreID, "workspace_id": 1234567890123456},
		"/api/2.1/unity-catalog/storage-credentials":          {},
		"/api/2.1/unity-catalog/external-locations":           {},
		"/api/2.1/unity-catalog/catalogs":                     {"catalogs": []object{{"name": "main"}}},

		"/api/2.0/settings/types/disable_legacy_dbfs/names/default": {"etag": "MQ==", "setting_name": "default",
			"disable_legacy_dbfs": object{"value": false}},
	} {
		ws.api("GET "+path, func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusOK, reply) })
	}
}
