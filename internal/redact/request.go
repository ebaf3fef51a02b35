package redact

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

var credentialHeader = regexp.MustCompile(
	`(?i)auth|cookie|key|token|secret|passw|passphrase|pwd|credential|session|signature|` +
		`jwt|bearer|assertion|[cx]srf|oidc|(^|[-_])(pass|sig|sas|sid|otp|pin|pat)$`)

// IsCredentialHeader says whether a header's name suggests that its value is a secret.
func IsCredentialHeader(name string) bool { return credentialHeader.MatchString(name) }

func headerSecrets(header http.Header) (secrets []secret) {
	for name, values := range header {
		for _, value := range values {
			if (IsCredentialHeader(name) && !describesSecret.MatchString(name)) || looksRandom(value) {
				secrets = append(secrets, credentialSecrets(value)...)
			}
		}
	}
	return secrets
}

// A shorter value is hidden only if its name says that it is a secret, since words such as true would be lost everywhere.
const shortestQueryValue = 8

// These name an API's version and a Databricks workspace.
var publicParameter = regexp.MustCompile(`(?i)^(api[-_]?version|sv|o|w)$`)

func querySecrets(target *url.URL) (secrets []secret) {
	for parameter := range strings.SplitSeq(target.RawQuery, "&") {
		name, value, named := strings.Cut(parameter, "=")
		if !named {
			name, value = "", name
		}
		switch {
		case publicParameter.MatchString(name):
		case namesSecret(name), looksRandom(value):
			secrets = append(secrets, passwordSecret(value))
		case len(value) >= shortestQueryValue && !strings.Contains(target.Host+target.Path, value):
			secrets = append(secrets, secret{value, asWritten})
		}
	}
	return secrets
}
