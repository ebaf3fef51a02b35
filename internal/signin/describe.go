package signin

import "regexp"

var uuid = regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)

// PublicID returns the text only if it is a UUID. Anything else may be a secret that was put in the id's place.
func PublicID(text string) string {
	if uuid.MatchString(text) {
		return text
	}
	return ""
}

// Describe names a sign-in. The principal is empty if it is not known.
func Describe(method, principal string) string {
	if principal == "" {
		return method
	}
	return method + ", as " + principal
}
