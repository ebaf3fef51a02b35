package sim

import (
	"encoding/json"
	"net/http"
	"strings"
)

// The names in a simulated role assignment.
const (
	AssignmentName = "aaaaaaaa-1111-2222-3333-444444444444"
	AssignedRole   = "dddddddd-1111-2222-3333-444444444444"
	Assignee       = "eeeeeeee-1111-2222-3333-444444444444"
)

// Role is one block of a role definition's permissions.
type Role struct {
	Actions        []string `json:"actions"`
	NotActions     []string `json:"notActions"`
	DataActions    []string `json:"dataActions"`
	NotDataActions []string `json:"notDataActions"`
	Condition      string   `json:"condition,omitempty"`
}

// BlobReader has the data action of Storage Blob Data Reader.
var BlobReader = Role{DataActions: []string{"Microsoft.Storage/storageAccounts/blobServices/containers/blobs/read"}}

// Assign gives Assignee a role at a scope, which is empty for the root, and returns the assignment's id.
// checkAccess plays the steps, and then allows every action.
func (arm *ARM) Assign(scope string, role Role, steps ...Step) string {
	base := scope + "/providers/Microsoft.Authorization/"
	id, definition := base+"roleAssignments/"+AssignmentName, base+"roleDefinitions/"+AssignedRole
	resource := func(id string, properties object) Reply {
		return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			writeJSON(w, http.StatusOK, object{"id": id, "properties": properties})
		}
	}
	arm.On("GET "+id, resource(id, object{"principalId": Assignee, "roleDefinitionId": definition,
		"scope": "/" + strings.TrimPrefix(scope, "/"), "condition": nil}))
	arm.On("GET "+definition, resource(definition, object{"roleName": "Simulated Role", "permissions": []Role{role}}))
	arm.Play("POST "+base+"checkAccess", append(steps, Always(Allowed))...)
	return id
}

// Replies of checkAccess, with one decision for each action that was asked about.
var (
	Allowed          = decide("Allowed", object{"id": strings.ReplaceAll(AssignmentName, "-", "")}, nil)
	AllowedByAnother = decide("Allowed", object{"id": "bbbbbbbb111122223333444444444444"}, nil)
	NotAllowed       = decide("NotAllowed", nil, nil)
	DenyAssigned     = decide("NotAllowed", nil, object{"id": "cccccccc111122223333444444444444", "name": "managed group"})
)

func decide(decision string, assignment, deny object) Reply {
	return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		var question struct {
			Subject struct{ Attributes struct{ ObjectID string } }
			Actions []struct {
				ID           string
				IsDataAction bool
			}
		}
		if json.NewDecoder(r.Body).Decode(&question) != nil || question.Subject.Attributes.ObjectID != Assignee {
			ARMError(http.StatusBadRequest, "BadRequest", "The subject is missing or unknown.")(w, r, nil)
			return
		}
		decisions := []object{}
		for _, action := range question.Actions {
			decisions = append(decisions,
				object{"accessDecision": decision, "actionId": action.ID, "isDataAction": action.IsDataAction,
					"roleAssignment": assignment, "denyAssignment": deny, "timeToLiveInMs": 300000})
		}
		writeJSON(w, http.StatusOK, decisions)
	}
}
