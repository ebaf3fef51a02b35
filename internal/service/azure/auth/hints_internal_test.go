package auth

import (
	"errors"
	"net/url"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
)

func TestASignInHintFollowsTheEvidence(t *testing.T) {
	entra := func(code string) string { return `{"error":"invalid_client","error_description":"` + code + `: No."}` }
	for _, c := range []struct {
		kind       authMethod
		text, hint string
	}{
		{bySecret, entra("AADSTS7000215"), "secret's value"},
		{bySecret, entra("AADSTS700016"), "no such application"},
		{byOIDCRequest, entra("AADSTS700213"), "issuer, subject and audience"},
		{bySecret, entra("AADSTS1"), "Check the tenant, the client id"},
		{bySecret, "<html><title>Blocked</title></html>", "a proxy or a firewall"},
		{bySecret, "Forbidden", "no error code"},
		{byOIDCRequest, `{"message":"No."}`, "may request an OIDC token"},
		{byManagedIdentity, `{"error":"invalid_request","error_description":"Identity not found"}`, "has the identity"},
		{byCLI, "executable not found on path", "not on the PATH"},
		{byCLI, "Please run 'az login' to setup account.", "Run az login"},
		{byCLI, "AADSTS53003: Blocked. Run az login.", "conditional access"},
		{byCLI, "Connection reset by peer", "Likely causes"},
	} {
		var reply *httpcall.Reply
		if c.kind != byCLI {
			reply = &httpcall.Reply{URL: &url.URL{Host: "login.example.test"}, Status: 400, Body: []byte(c.text)}
		}
		if hint := message.Spell(judgeSignIn(c.kind, reply, errors.New(c.text)).Hint, message.HCL); !strings.Contains(hint, c.hint) {
			t.Errorf("%s: the hint %q lacks %q", c.text, hint, c.hint)
		}
	}
}
