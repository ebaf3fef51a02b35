package endpoint

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-readiness/internal/redact"
)

// unmetHeaders describes each expected header that no line of the reply matches.
func unmetHeaders(expected, got http.Header) (unmet []string) {
	for _, name := range slices.Sorted(maps.Keys(expected)) {
		want, values := expected.Get(name), got.Values(name)
		if slices.ContainsFunc(values, func(value string) bool { return strings.Trim(value, " \t") == want }) {
			continue
		}
		came := "no such header"
		if len(values) > 0 {
			came = showHeader(name, values...)
		}
		unmet = append(unmet, fmt.Sprintf("%s: expected %s, got %s", name, showHeader(name, want), came))
	}
	return unmet
}

// A sign-in redirect can carry a token in its query or its fragment.
var urlTail = regexp.MustCompile(`(/[^\s?#]*[?#])[^\s>]+`)

func showHeader(name string, values ...string) string {
	if redact.IsCredentialHeader(name) {
		return redact.Mask
	}
	var shown []string
	for _, value := range values {
		shown = append(shown, strconv.Quote(urlTail.ReplaceAllString(value, "${1}"+redact.Mask)))
	}
	return strings.Join(shown, " and ")
}
