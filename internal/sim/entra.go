package sim

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"net/http"
	"strings"
	"sync"
	"time"
)

// The scopes of the services behind Entra.
const (
	ARMScope        = "https://management.core.windows.net//.default"
	DatabricksScope = "2ff814a6-3304-4ab8-85cb-cd0e6f879c1d/.default"
)

// Application is the certificate, with its key, that is registered for ClientID.
var Application = sync.OnceValues(func() (*x509.Certificate, *rsa.PrivateKey) {
	key := must(rsa.GenerateKey(rand.Reader, 2048))
	template := &x509.Certificate{NotAfter: time.Now().Add(24 * time.Hour)}
	return must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)))), key
})

// Entra is an authority with one tenant and one application.
type Entra struct {
	*Server
	Issuer
}

// NewEntra starts an authority.
func NewEntra() *Entra {
	e := &Entra{Server: NewServer(TLS())}
	e.mux.HandleFunc("GET /{tenant}/v2.0/.well-known/openid-configuration", func(w http.ResponseWriter, r *http.Request) {
		if r.PathValue("tenant") != TenantID {
			EntraError("AADSTS90002: Tenant not found.")(w, r, nil)
			return
		}
		base := "https://" + r.Host + "/" + TenantID
		writeJSON(w, http.StatusOK, object{
			"issuer": base + "/v2.0", "authorization_endpoint": base + "/oauth2/v2.0/authorize",
			"token_endpoint": base + "/oauth2/v2.0/token",
		})
	})
	e.mux.HandleFunc("POST /"+TenantID+"/oauth2/v2.0/token", e.token)
	return e
}

// EntraError answers as Entra does when it refuses a sign-in.
func EntraError(description string) Reply {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		writeJSON(w, http.StatusBadRequest, object{"error": "invalid_client", "error_description": description})
	}
}

func (e *Entra) token(w http.ResponseWriter, r *http.Request) {
	secret, assertion := r.PostFormValue("client_secret"), r.PostFormValue("client_assertion")
	switch {
	case r.PostFormValue("client_id") != ClientID:
		EntraError("AADSTS700016: Application was not found in the directory.")(w, r, nil)
	case secret == ClientSecret, assertion == Assertion, signedByApplication(assertion):
		scope, _, _ := strings.Cut(r.PostFormValue("scope"), " ")
		e.issue(w, scope)
	case secret != "":
		EntraError("AADSTS7000215: Invalid client secret provided.")(w, r, nil)
	default:
		EntraError("AADSTS70021: No matching federated identity record found for presented assertion.")(w, r, nil)
	}
}

func signedByApplication(jwt string) bool {
	end := strings.LastIndex(jwt, ".")
	signature, err := base64.RawURLEncoding.DecodeString(jwt[end+1:])
	if end < 0 || err != nil {
		return false
	}
	_, key := Application()
	digest := sha256.Sum256([]byte(jwt[:end]))
	return rsa.VerifyPSS(&key.PublicKey, crypto.SHA256, digest[:], signature, nil) == nil ||
		rsa.VerifyPKCS1v15(&key.PublicKey, crypto.SHA256, digest[:], signature) == nil
}
