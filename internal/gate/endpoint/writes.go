package endpoint

import (
	"net/http"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/config"
)

func (s *spec) Writes() (arguments []config.Node) {
	for _, check := range s.http.Values() {
		if !slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, check.method.Or(http.MethodGet)) {
			arguments = append(arguments, check.method.Node)
		}
	}
	return arguments
}

// isCheap says that the check may be repeated many times.
func (c httpCheck) isCheap() bool {
	method, target := c.method.Or(http.MethodGet), c.url.Get()
	return (method == http.MethodGet || method == http.MethodHead) && target != nil &&
		!strings.Contains(strings.ToLower(target.Path), "/scim/")
}
