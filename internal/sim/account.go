package sim

import (
	"crypto/rand"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
)

// What a simulated account holds.
const (
	RoleARN      = "arn:aws:iam::123456789012:role/cross-account"
	NetworkID    = "ncc00000-0000-4000-8000-000000000003"
	EndpointRule = "7e1e0000-0000-4000-8000-000000000004"
)

// RoleRefused is how the account answers for a role that it cannot assume, whether new or wrong.
var RoleRefused = Text(http.StatusBadRequest,
	"MALFORMED_REQUEST: Failed credential validation checks: please use a valid cross account IAM role "+
		"with permissions setup correctly.", "Content-Type", "text/plain")

// Account is an account console. It signs in as a Workspace does, and has that workspace's permission assignments.
type Account struct {
	*Workspace
	credentials map[string]object // by id
}

// NewAccount starts a console that accepts RoleARN, and has one workspace with a metastore and one established endpoint rule.
func NewAccount(config *tls.Config) *Account { return ServeAccount(NewWorkspace(config)) }

// ServeAccount adds the account's API to a workspace's host, as on a unified host.
func ServeAccount(ws *Workspace) *Account {
	a := &Account{Workspace: ws, credentials: map[string]object{}}
	const base = "/api/2.0/accounts/" + AccountID
	a.api("POST "+base+"/credentials", a.createCredential)
	a.api("GET "+base+"/credentials", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, slices.AppendSeq([]object{}, maps.Values(a.credentials)))
	})
	a.api("DELETE "+base+"/credentials/{id}", func(w http.ResponseWriter, r *http.Request) {
		if deleted, found := a.credentials[r.PathValue("id")]; found {
			delete(a.credentials, r.PathValue("id"))
			writeJSON(w, http.StatusOK, deleted)
		} else {
			apiError(w, http.StatusNotFound, "RESOURCE_DOES_NOT_EXIST", "The credential configuration does not exist.")
		}
	})
	a.api("GET "+base+"/workspaces/"+WorkspaceID+"/metastore", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, object{"metastore_assignment": object{"metastore_id": MetastoreID,
			"workspace_id": json.Number(WorkspaceID)}})
	})
	a.api("GET "+base+"/network-connectivity-configs/"+NetworkID+"/private-endpoint-rules/"+EndpointRule, func(w http.ResponseWriter, r *http.Request) {
		RuleIn("ESTABLISHED", "vpce-0a")(w, r, nil)
	})
	return a
}

// RuleIn is the reply for an endpoint rule. The endpoint's id may be empty.
func RuleIn(state, endpoint string) Reply {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		rule := object{"rule_id": EndpointRule, "network_connectivity_config_id": NetworkID, "connection_state": state,
			"vpc_endpoint_id": endpoint}
		if state == "CREATE_FAILED" {
			rule["error_message"] = "The endpoint service does not allow this account."
		}
		writeJSON(w, http.StatusOK, rule)
	}
}

func (a *Account) createCredential(w http.ResponseWriter, r *http.Request) {
	body := decode(r)
	credentials, _ := body["aws_credentials"].(object)
	role, _ := credentials["sts_role"].(object)
	switch name, _ := body["credentials_name"].(string); {
	case len(name) < 4 || len(name) > 100:
		apiError(w, http.StatusBadRequest, "MALFORMED_REQUEST", "The name must have 4 to 100 characters.")
	case slices.Contains(a.credentialNames(), name):
		apiError(w, http.StatusConflict, "RESOURCE_ALREADY_EXISTS", "A credential configuration has this name already.")
	case role["role_arn"] != RoleARN:
		RoleRefused(w, r, nil)
	default:
		body["credentials_id"], body["account_id"] = rand.Text(), AccountID
		a.credentials[fmt.Sprint(body["credentials_id"])] = body
		writeJSON(w, http.StatusCreated, body)
	}
}

// AddCredential puts in someone else's credential configuration, and returns its id.
func (a *Account) AddCredential(name string) string {
	id := rand.Text()
	a.locked(func() { a.credentials[id] = object{"credentials_id": id, "credentials_name": name} })
	return id
}

// Credentials lists the names of the credential configurations.
func (a *Account) Credentials() (names []string) {
	a.locked(func() { names = a.credentialNames() })
	return names
}

func (a *Account) credentialNames() (names []string) {
	for _, credential := range a.credentials {
		names = append(names, fmt.Sprint(credential["credentials_name"]))
	}
	slices.Sort(names)
	return names
}
