package redact

import (
	"regexp"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/usertext"
)

// Narrower than secretName, since an environment is full of names such as PWD, XDG_SESSION_TYPE and GIT_AUTHOR_NAME.
var secretVariable = regexp.MustCompile(`(?i)passw(or)?d|passphrase|secret|token|credential|jwt|apikey|` +
	`([_-](pw|key|pat|auth|sas)|pass|.pwd|(access|account|shared|private|primary|secondary|master)key)$`)

// These end the names of variables that say where a secret is, or of what kind.
var aboutSecret = regexp.MustCompile(`(?i)(file|path|dir|[_-]id|name|type|ur[il]|env|google_application_credentials|oldpwd|bypass)$`)

// IsSecretVariable says whether a variable's name suggests that its value is a secret.
func IsSecretVariable(name, value string) bool {
	return secretVariable.MatchString(name) && !aboutSecret.MatchString(name) && !slices.Contains([]string{"true", "false"}, value)
}

// AddVariable registers a value if its name suggests a secret, and otherwise any password inside it.
func (r *Redactor) AddVariable(name, value string) {
	if IsSecretVariable(name, value) {
		r.keep(append(partSecrets(value), passwordSecret(value)))
	} else {
		r.keep(embeddedSecrets(value))
	}
}

// AddSecretVariable registers a value that the user marked as a secret, and the parts that a program may print alone.
func (r *Redactor) AddSecretVariable(value string) {
	r.keep(append(partSecrets(value), plainSecrets([]string{value})...))
}

// partSecrets returns the values of a document or a connection string, the password of user:password, or else the words.
func partSecrets(value string) []secret {
	if fields := keyFileSecrets(value); len(fields) > 0 {
		return fields
	}
	secrets := embeddedSecrets(value)
	if addressShape.MatchString(value) {
		return secrets
	}
	if fields := documentSecrets("", usertext.Trim(value)); fields != nil {
		return append(secrets, fields...)
	}
	if _, password, found := strings.Cut(value, ":"); found {
		secrets = append(secrets, passwordSecret(password))
	}
	if pairs := pairSecrets(value); pairs != nil {
		return append(secrets, pairs...)
	}
	for word := range strings.FieldsSeq(value) {
		secrets = append(secrets, passwordSecret(word))
	}
	return secrets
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
