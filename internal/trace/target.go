package trace

import (
	"crypto/sha256"
	"fmt"
	"regexp"
)

var urlWithPath = regexp.MustCompile(`(?s)^(\w+://[^/?#]*/)(.+)$`)

// withoutPaths replaces each URL's path, which may hold a token, with a short digest that still tells targets apart.
func withoutPaths(targets []string) (safe []string) {
	for _, target := range targets {
		if parts := urlWithPath.FindStringSubmatch(target); parts != nil {
			target = fmt.Sprintf("%s~%.4x", parts[1], sha256.Sum256([]byte(parts[2])))
		}
		safe = append(safe, target)
	}
	return safe
}
