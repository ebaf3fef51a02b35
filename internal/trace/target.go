package trace

import (
	"crypto/sha256"
	"fmt"
	"regexp"
)

var (
	urlWithPath = regexp.MustCompile(`(?s)^(\w+://[^/?#]*/)(.+)$`)
	pathDigest  = regexp.MustCompile(`^~[0-9a-f]{8}$`)
)

// WithoutPaths replaces each URL's path, which may hold a token, with a short digest that still tells targets apart.
// Any other target, and a URL that has its digest, stays as it is.
func WithoutPaths(targets []string) (safe []string) {
	for _, target := range targets {
		if parts := urlWithPath.FindStringSubmatch(target); parts != nil && !pathDigest.MatchString(parts[2]) {
			target = fmt.Sprintf("%s~%.4x", parts[1], sha256.Sum256([]byte(parts[2])))
		}
		safe = append(safe, target)
	}
	return safe
}
