package auth

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strings"

	"terraform-provider-readiness/internal/signin"
)

// claims say whose an Entra token is. They are read without checking the signature, which is the service's job.
type claims struct {
	Tenant      string `json:"tid"`
	User        string `json:"upn"`
	Guest       string `json:"unique_name"`
	Application string `json:"appid"`
}

func readClaims(token string) (found claims) {
	if parts := strings.Split(token, "."); len(parts) == 3 {
		payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
		_ = json.Unmarshal(payload, &found) // An opaque token has no claims.
	}
	return found
}

// SignIn names the method and the principal: those of the last token, or else those that are configured.
func (c *Credential) SignIn() (method, principal string) {
	if last := c.last.Load(); last != nil {
		return string(last.method), last.principal
	}
	kind, _ := c.settings.authMethod() // With none, there is nothing to name.
	return string(kind), c.principal(kind, "")
}

type signedIn struct {
	method    authMethod
	principal string
}

func (c *Credential) principal(kind authMethod, token string) string {
	owner := readClaims(token)
	name := cmp.Or(owner.User, owner.Guest, owner.Application)
	if kind == byCLI {
		return name
	}
	return cmp.Or(name, signin.PublicID(c.settings["client_id"]))
}
