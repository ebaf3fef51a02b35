package sim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

type scimLimits struct {
	enforced bool
	pageSize int
	recent   []time.Time
	hidden   string
}

// LimitSCIM enforces the quota of 255 lists a minute, and cuts pages to a size.
func (ws *Workspace) LimitSCIM(pageSize int) {
	ws.locked(func() { ws.scim.enforced, ws.scim.pageSize = true, pageSize })
}

// HideAttribute leaves one out of SCIM's replies, as for a caller who is not an admin.
func (ws *Workspace) HideAttribute(name string) { ws.locked(func() { ws.scim.hidden = name }) }

// RemovePrincipal undoes AddPrincipal.
func (ws *Workspace) RemovePrincipal(collection, attribute, name string) {
	ws.locked(func() {
		key := collection + " " + attribute
		ws.principals[key] = slices.DeleteFunc(ws.principals[key], func(other string) bool { return other == name })
	})
}

func (l *scimLimits) admit() bool {
	if !l.enforced {
		return true
	}
	l.recent = append(slices.DeleteFunc(l.recent, func(at time.Time) bool { return time.Since(at) >= time.Minute }), time.Now())
	return len(l.recent) <= 255
}

var filterTerm = regexp.MustCompile(`^ or (\w+) eq ("(?:[^"\\]|\\.)*")`)

// parseFilter reads comparisons joined by "or" into lower-case names by attribute. It is nil for any other filter.
func parseFilter(filter string) map[string][]string {
	wanted := map[string][]string{}
	for rest := " or " + filter; rest != ""; {
		var name string
		term := filterTerm.FindStringSubmatch(rest)
		if term == nil || json.Unmarshal([]byte(term[2]), &name) != nil {
			return nil
		}
		wanted[term[1]], rest = append(wanted[term[1]], strings.ToLower(name)), rest[len(term[0]):]
	}
	return wanted
}

func (ws *Workspace) listPrincipals(w http.ResponseWriter, r *http.Request) {
	wanted := parseFilter(r.FormValue("filter"))
	switch {
	case !ws.scim.admit():
		Throttled(w, r, nil)
		return
	case len(r.URL.RequestURI()) > 8192:
		w.WriteHeader(http.StatusRequestURITooLong)
		return
	case wanted == nil:
		writeJSON(w, http.StatusBadRequest,
			object{"detail": "The filter cannot be parsed", "status": "400", "scimType": "invalidFilter"})
		return
	}
	var found []object
	for _, attribute := range slices.Sorted(maps.Keys(wanted)) {
		for i, name := range ws.principals[r.PathValue("collection")+" "+attribute] {
			if slices.Contains(wanted[attribute], strings.ToLower(name)) {
				resource := object{"id": fmt.Sprint(i), attribute: name}
				if slices.Contains(ws.localGroups, name) && strings.Contains(r.FormValue("attributes"), "meta") {
					resource["meta"] = object{"resourceType": "WorkspaceGroup"}
				}
				delete(resource, ws.scim.hidden)
				found = append(found, resource)
			}
		}
	}
	start, _ := strconv.Atoi(r.FormValue("startIndex"))
	count, _ := strconv.Atoi(r.FormValue("count"))
	page := found[min(max(start-1, 0), len(found)):]
	page = page[:min(len(page), cmp.Or(max(count, 0), 100), cmp.Or(ws.scim.pageSize, 100))]
	writeJSON(w, http.StatusOK, object{"totalResults": len(found), "startIndex": max(start, 1), "itemsPerPage": len(page),
		"Resources": page})
}
