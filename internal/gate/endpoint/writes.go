package endpoint

import (
	"net/http"
	"slices"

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
