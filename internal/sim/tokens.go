package sim

import (
	"crypto/rand"
	"net/http"
	"sync"
	"time"
)

// The credentials that the simulator accepts.
const (
	Token        = "sim-personal-token"
	ClientID     = "11111111-2222-3333-4444-555555555555"
	ClientSecret = "sim~client+secret/1"
	TenantID     = "99999999-8888-7777-6666-555555555555"
	// Assertion is the federated token, which a CI system gives for RequestToken.
	Assertion         = "sim-federated-assertion"
	RequestToken      = "sim-pipeline-request-token"
	ServiceConnection = "sim-connection"
)

// Issuer hands out access tokens that expire.
type Issuer struct {
	mu       sync.Mutex
	lifetime time.Duration
	tokens   map[string]issued
}

type issued struct {
	scope   string
	expires time.Time
}

// SetLifetime changes the hour for which new tokens are good.
func (i *Issuer) SetLifetime(lifetime time.Duration) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.lifetime = lifetime
}

// Revoke ends all tokens before their time.
func (i *Issuer) Revoke() {
	i.mu.Lock()
	defer i.mu.Unlock()
	for token := range i.tokens {
		i.tokens[token] = issued{}
	}
}

func (i *Issuer) issue(w http.ResponseWriter, scope string) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.lifetime == 0 {
		i.lifetime = time.Hour
	}
	if i.tokens == nil {
		i.tokens = map[string]issued{}
	}
	token := "sim-issued-" + rand.Text()
	i.tokens[token] = issued{scope, time.Now().Add(i.lifetime)}
	writeJSON(w, http.StatusOK, object{"access_token": token, "token_type": "Bearer", "expires_in": int(i.lifetime.Seconds())})
}

// Accepts says whether the token is current and was issued for the scope.
func (i *Issuer) Accepts(token, scope string) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.tokens[token].scope == scope && time.Now().Before(i.tokens[token].expires)
}

// NewPipeline starts the OIDC endpoints of GitHub Actions (GET) and Azure DevOps (POST), on any path.
func NewPipeline() *Server {
	s := NewServer(TLS())
	s.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		switch query := r.URL.Query(); {
		case bearer(r) != RequestToken:
			writeJSON(w, http.StatusUnauthorized, object{"message": "Bad credentials"})
		case r.Method == http.MethodGet && query.Has("audience"):
			writeJSON(w, http.StatusOK, object{"value": Assertion})
		case r.Method == http.MethodPost && query.Has("api-version"):
			writeJSON(w, http.StatusOK, object{"oidcToken": Assertion})
		default:
			writeJSON(w, http.StatusBadRequest, object{"message": "A parameter is missing"})
		}
	})
	return s
}
