package sim

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// The scopes of Azure's data planes in the public cloud.
const (
	VaultScope     = "https://vault.azure.net/.default"
	StorageScope   = "https://storage.azure.com/.default"
	AppConfigScope = "https://appconfig.azure.com/.default"
)

// Container is the one container of a simulated storage account.
const Container = "data"

// DataPlane is a key vault, a storage account and a configuration store on one host. Each takes only its own scope's tokens,
// and allows everything until a script refuses.
type DataPlane struct {
	*Server

	mu    sync.Mutex
	blobs map[string]bool
}

// Refusals from public bug reports.
var (
	VaultLacksRole = vaultRefusal("ForbiddenByRbac", "Caller is not authorized to perform action on resource.")
	VaultFirewall  = vaultRefusal("ForbiddenByFirewall", "Client address is not authorized and caller is not a trusted service.")
	VaultIsPrivate = vaultRefusal("ForbiddenByConnection",
		"Public network access is disabled and request is not from a trusted service nor via an approved private link.")

	StorageLacksRole = StorageError(403, "AuthorizationPermissionMismatch",
		"This request is not authorized to perform this operation using this permission.")
	StorageFirewall = StorageError(403, "AuthorizationFailure", "This request is not authorized to perform this operation.")

	StoreLacksRole = Text(403, "", "x-ms-request-id", RequestID)
	StoreFirewall  = Text(403, `{"type":"https://azconfig.io/errors/ip-address-rejected","status":403,`+
		`"title":"Access to this resource is governed by a network access policy. The client IP address fails to meet the criteria."}`)
)

func vaultRefusal(inner, message string) Reply {
	return Text(403, fmt.Sprintf(`{"error":{"code":"Forbidden","message":%q,"innererror":{"code":%q}}}`, message, inner),
		"x-ms-request-id", RequestID)
}

// StorageError answers in XML for a blob, and in JSON for Data Lake.
func StorageError(status int, code, message string) Reply {
	return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		w.Header().Set("x-ms-error-code", code)
		w.Header().Set("x-ms-request-id", RequestID)
		if r.URL.Query().Has("resource") {
			ARMError(status, code, message)(w, r, nil)
			return
		}
		Text(status, "\ufeff"+`<?xml version="1.0" encoding="utf-8"?><Error><Code>`+code+"</Code><Message>"+message+"</Message></Error>",
			"Content-Type", "application/xml")(w, r, nil)
	}
}

// NewDataPlane starts the services behind an authority.
func NewDataPlane(entra *Entra) *DataPlane {
	d := &DataPlane{Server: NewServer(TLS()), blobs: map[string]bool{}}
	route := func(pattern, scope string, handler http.HandlerFunc) {
		d.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("x-ms-request-id", RequestID)
			if entra.Accepts(bearer(r), scope) {
				handler(w, r)
				return
			}
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer authorization="%s/%s", resource=%q`, entra.URL,
				TenantID, strings.TrimSuffix(scope, "/.default")))
			ARMError(http.StatusUnauthorized, "Unauthorized", "The request has no token for this service.")(w, r, nil)
		})
	}
	for collection, noun := range map[string]string{"secrets": "Secret", "keys": "Key", "certificates": "Certificate"} {
		route("/"+collection+"/{name...}", VaultScope, func(w http.ResponseWriter, r *http.Request) {
			ARMError(http.StatusNotFound, noun+"NotFound", "It was not found in this key vault.")(w, r, nil)
		})
	}
	route("/kv", AppConfigScope, func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusOK, object{"items": []object{}}) })
	route("/", StorageScope, d.serveStorage)
	return d
}

func (d *DataPlane) serveStorage(w http.ResponseWriter, r *http.Request) {
	d.mu.Lock()
	defer d.mu.Unlock()
	container, blob, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	reply := StorageError(http.StatusBadRequest, "InvalidQueryParameterValue", "The request is not one that the service knows.")
	switch query := r.URL.Query(); {
	case r.Header.Get("x-ms-version") < "2017-11-09":
		reply = StorageError(http.StatusForbidden, "AuthenticationFailed",
			"Authentication scheme Bearer is not supported in this version.")
	case container != Container:
		reply = StorageError(http.StatusNotFound, "ContainerNotFound", "The specified container does not exist.")
	case r.Method == http.MethodGet && query.Get("restype") == "container" && query.Get("comp") == "list":
		reply = Text(http.StatusOK, "\ufeff"+`<?xml version="1.0" encoding="utf-8"?><EnumerationResults ContainerName="data"><Blobs/><NextMarker/></EnumerationResults>`,
			"Content-Type", "application/xml")
	case r.Method == http.MethodGet && query.Get("resource") == "filesystem":
		reply = Text(http.StatusOK, `{"paths":[]}`)
	case r.Method == http.MethodPut && blob != "" &&
		(r.Header.Get("x-ms-blob-type") == "BlockBlob") != (query.Get("resource") == "file"):
		d.blobs[blob], reply = true, Text(http.StatusCreated, "", "ETag", `"0x1"`)
	case r.Method == http.MethodDelete && d.blobs[blob]:
		delete(d.blobs, blob)
		reply = Text(http.StatusAccepted, "")
	case r.Method == http.MethodDelete:
		reply = StorageError(http.StatusNotFound, "BlobNotFound", "The specified blob does not exist.")
	}
	reply(w, r, nil)
}

// Blobs lists what is in Container.
func (d *DataPlane) Blobs() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Sorted(maps.Keys(d.blobs))
}
