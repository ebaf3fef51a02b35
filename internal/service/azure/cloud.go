package azure

import (
	"net/url"
	"strings"

	"terraform-provider-readiness/internal/httpcall"
)

// Cloud is one of Azure's separate installations.
type Cloud struct {
	// Name is "public", "usgovernment", "china" or "custom".
	Name                       string
	Authority, ResourceManager *url.URL
	// Audience is what ARM tokens are issued for.
	Audience string
	// IsMicrosofts is false if the user named another ARM endpoint.
	IsMicrosofts bool
}

// Scope is the OAuth scope of ARM.
func (c Cloud) Scope() string { return c.Audience + "/.default" }

// Serves says whether the URL is ARM's, which also answers from regional subdomains.
func (c Cloud) Serves(target *url.URL) bool {
	origin, own := httpcall.Origin(target), httpcall.Origin(c.ResourceManager)
	return origin == own || (target.Scheme == "https" && strings.HasSuffix(origin, "."+strings.TrimPrefix(own, "https://")))
}

// URL is where ARM serves a resource.
func (c Cloud) URL(id ResourceID, apiVersion string) *url.URL {
	escaped := make([]string, len(id))
	for i, segment := range id {
		escaped[i] = url.PathEscape(segment)
	}
	target := c.ResourceManager.JoinPath("/").JoinPath(escaped...)
	target.RawQuery = url.Values{"api-version": {apiVersion}}.Encode()
	return target
}
