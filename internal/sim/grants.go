package sim

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// permissions knows an object as "catalog main", "schema main.sales" and the like.
type permissions struct {
	grants []privilegeGrant
	owners map[string]string
	// groupsOf holds the groups that a user or a group is directly in.
	groupsOf map[string][]string
}

type privilegeGrant struct{ on, principal, privilege string }

// Grant gives privileges on an object, such as "catalog main".
func (ws *Workspace) Grant(on, principal string, privileges ...string) {
	ws.locked(func() {
		for _, privilege := range privileges {
			ws.grants = append(ws.grants, privilegeGrant{on, principal, privilege})
		}
	})
}

// SetOwner makes the object, if it is not there.
func (ws *Workspace) SetOwner(of, owner string) { ws.locked(func() { ws.owners[of] = owner }) }

// AddMember puts a principal in a group, as Unity Catalog sees it. SCIM does not learn of it.
func (ws *Workspace) AddMember(group, member string) {
	ws.locked(func() { ws.groupsOf[member] = append(ws.groupsOf[member], group) })
}

func (ws *Workspace) serveGrants() {
	const api, metastore = "GET /api/2.1/unity-catalog/", "metastore " + MetastoreID
	ws.permissions = permissions{
		grants:   []privilegeGrant{{"catalog main", "account users", "USE_CATALOG"}},
		owners:   map[string]string{metastore: "System user", "catalog main": "System user"},
		groupsOf: map[string][]string{},
	}
	ws.api(api+"effective-permissions/{type}/{name}", ws.effectivePermissions)
	ws.api(api+"metastore_summary", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, object{"metastore_id": MetastoreID, "name": "main", "owner": ws.owners[metastore]})
	})
	for _, kind := range []string{"catalog", "schema", "table", "volume", "external_location", "storage_credential"} {
		ws.api(api+strings.ReplaceAll(kind, "_", "-")+"s/{name}", func(w http.ResponseWriter, r *http.Request) {
			if name := r.PathValue("name"); ws.securableExists(w, kind, name) {
				writeJSON(w, http.StatusOK, object{"name": name[strings.LastIndex(name, ".")+1:], "owner": ws.owners[kind+" "+name]})
			}
		})
	}
}

func (p *permissions) securableExists(w http.ResponseWriter, kind, name string) bool {
	_, exists := p.owners[kind+" "+name]
	if !exists {
		apiError(w, http.StatusNotFound, strings.ToUpper(kind)+"_DOES_NOT_EXIST", "'"+name+"' does not exist.")
	}
	return exists
}

// effectivePermissions gives one principal on each page, after an empty page. Like the real one, it does not show owners.
func (p *permissions) effectivePermissions(w http.ResponseWriter, r *http.Request) {
	kind, name := strings.ToLower(r.PathValue("type")), r.PathValue("name")
	if size, _ := strconv.Atoi(r.FormValue("max_results")); size != 0 && size < 150 {
		apiError(w, http.StatusBadRequest, "INVALID_PARAMETER_VALUE", "max_results must be 0, or at least 150")
		return
	}
	if !p.securableExists(w, kind, name) {
		return
	}
	sources := []string{kind + " " + name}
	if parts := strings.Split(name, "."); len(parts) > 1 {
		sources = append(sources, "catalog "+parts[0], "schema "+parts[0]+"."+parts[1])
	}
	asked := r.FormValue("principal")
	principals := []string{asked, "account users"}
	for i := 0; i < len(principals); i++ {
		principals = append(principals, slices.DeleteFunc(slices.Clone(p.groupsOf[principals[i]]),
			func(group string) bool { return slices.Contains(principals, group) })...)
	}

	var holders []string
	held := map[string][]object{}
	for _, grant := range p.grants {
		if !slices.Contains(sources, grant.on) || (asked != "" && !slices.Contains(principals, grant.principal)) {
			continue
		}
		privilege := object{"privilege": grant.privilege}
		if fromKind, fromName, _ := strings.Cut(grant.on, " "); grant.on != sources[0] {
			privilege["inherited_from_type"], privilege["inherited_from_name"] = strings.ToUpper(fromKind), fromName
		}
		if held[grant.principal] == nil {
			holders = append(holders, grant.principal)
		}
		held[grant.principal] = append(held[grant.principal], privilege)
	}

	reply := object{}
	page, _ := strconv.Atoi(r.FormValue("page_token"))
	if page > 0 && page <= len(holders) {
		reply["privilege_assignments"] = []object{{"principal": holders[page-1], "privileges": held[holders[page-1]]}}
	}
	if page < len(holders) {
		reply["next_page_token"] = strconv.Itoa(page + 1)
	}
	writeJSON(w, http.StatusOK, reply)
}
