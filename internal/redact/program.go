package redact

import (
	"regexp"
	"slices"
	"strings"
)

// Narrower than secretName, since an environment is full of names such as PWD, XDG_SESSION_TYPE and GIT_AUTHOR_NAME.
var secretVariable = regexp.MustCompile(`(?i)passw(or)?d|passphrase|secret|token|credential|[_-](pwd|pass|key|pat|auth)$|apikey`)

// These end the names of variables that say where a secret is, or of what kind.
var aboutSecret = regexp.MustCompile(`(?i)(file|path|dir|[_-]id|name|type|ur[il]|env|google_application_credentials)$`)

// IsSecretVariable says whether a variable's name suggests that its value is a secret.
func IsSecretVariable(name, value string) bool {
	return secretVariable.MatchString(name) && !aboutSecret.MatchString(name) && !slices.Contains([]string{"true", "false"}, value)
}

// AddVariable registers a value if its name suggests a secret, and otherwise any password inside it.
func (r *Redactor) AddVariable(name, value string) {
	if IsSecretVariable(name, value) {
		r.keep([]secret{passwordSecret(value)})
	} else {
		r.keep(embeddedSecrets(value))
	}
}

// AddArguments registers the passwords in a program's arguments: after a flag that is named for one, or inside an address.
func (r *Redactor) AddArguments(args []string) {
	for i, arg := range args {
		r.keep(embeddedSecrets(arg))
		if i > 0 && strings.HasPrefix(args[i-1], "--") && !strings.Contains(args[i-1], "=") {
			r.AddVariable(args[i-1], arg)
		}
	}
}

var addressPassword = regexp.MustCompile(`://[^/\s:@]*:(\S+)@`)

func embeddedSecrets(text string) (secrets []secret) {
	for _, match := range addressPassword.FindAllStringSubmatch(text, -1) {
		secrets = append(secrets, passwordSecret(match[1]))
	}
	for _, match := range namedValue.FindAllStringSubmatch(text, -1) {
		if value := strings.Trim(match[2], `"'`); IsSecretVariable(match[1], value) || strings.EqualFold(match[1], "pwd") {
			secrets = append(secrets, passwordSecret(value))
		}
	}
	return secrets
}
