package redact

import "regexp"

var credentialHeader = regexp.MustCompile(
	`(?i)auth|cookie|key|token|secret|passw|passphrase|pwd|credential|session|signature|` +
		`jwt|bearer|assertion|[cx]srf|oidc|(^|[-_])(pass|sig|sas|sid|otp|pin|pat)$`)

// IsCredentialHeader says whether a header's name suggests that its value is a secret.
func IsCredentialHeader(name string) bool { return credentialHeader.MatchString(name) }
