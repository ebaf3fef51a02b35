package redact

import (
	"regexp"
	"slices"
	"strings"
)

const shortestPathKey = 16

var (
	urlPath = regexp.MustCompile(`(://[^/\s"'<>]*|redirect to )(/[^\s?#"'<>]*)`)
	// An id with its token, as in bot123:abc, or a long run of letters and digits.
	keyShape = regexp.MustCompile(`\d{3}(:|%3[Aa])[\w-]{3}|[[:alnum:]]{32}`)
)

// pathKeys returns the segments that look like keys. Those of an ARM id are names, which an error needs to show.
func pathKeys(path string) []string {
	if strings.HasPrefix(strings.ToLower(path), "/subscriptions/") {
		return nil
	}
	return slices.DeleteFunc(strings.FieldsFunc(path, func(c rune) bool { return c == '/' || c == ';' }), func(segment string) bool {
		isCanary := strings.HasPrefix(segment, "readiness-canary-") // The user may have to delete it by name.
		return isCanary || plainWords.MatchString(segment) || (!keyShape.MatchString(segment) && (len(segment) < shortestPathKey || !looksRandom(segment)))
	})
}

func hidePathKeys(address string) string {
	parts := urlPath.FindStringSubmatch(address)
	path := parts[2]
	for _, key := range pathKeys(path) {
		path = strings.Replace(path, key, Mask, 1)
	}
	return parts[1] + path
}

func pathSecrets(path string) (secrets []secret) {
	for _, key := range pathKeys(path) {
		secrets = append(secrets, secret{key, whenWhole})
	}
	return secrets
}
