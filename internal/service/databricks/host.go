// Package databricks makes one call to a Databricks workspace or account, and judges the reply by its table.
// Package auth opens its sessions; packages checks and cluster use them.
package databricks

import (
	"errors"
	"net/url"
	"regexp"
	"strings"

	"terraform-provider-readiness/internal/httpcall"
)

// Host is the address of a workspace or an account console.
type Host struct {
	origin url.URL
	// routingID is the workspace that ?o= or ?w= named. A host that serves many workspaces needs it on each request.
	routingID string
}

var (
	azureWorkspaceName = regexp.MustCompile(`^adb-(?:dp-)?(\d+)\.\d+\.`)
	routingIDShape     = regexp.MustCompile(`^[\w-]*$`)
)

// ParseHost reads a host as people type or paste it.
func ParseHost(text string) (Host, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return Host{}, errors.New("it is empty. Give the workspace's address, such as adb-123.4.azuredatabricks.net")
	}
	if address, _, _ := strings.Cut(text, "?"); !strings.Contains(address, "://") {
		if scheme, _, found := strings.Cut(strings.ToLower(address), "/"); found && strings.HasPrefix(scheme, "http") &&
			strings.Trim(scheme[len("http"):], "s:") == "" {
			return Host{}, errors.New("its scheme is mistyped. Start it with https://, or leave the scheme out")
		}
		text = "https://" + text
	}
	parsed, err := httpcall.ParseURL(text)
	if err != nil {
		return Host{}, err
	}
	host := Host{origin: url.URL{Scheme: parsed.Scheme, Host: parsed.Host}}
	for _, key := range []string{"w", "o", "workspace_id"} {
		if host.routingID == "" {
			host.routingID = parsed.Query().Get(key)
		}
	}
	if !routingIDShape.MatchString(host.routingID) {
		return Host{}, errors.New("the workspace id in its query may hold only letters, digits and hyphens")
	}
	return host, nil
}

// String is the scheme, host and port.
func (h Host) String() string { return h.origin.String() }

// WithWorkspaceID is String, with the id that a host of many workspaces needs if the address had one.
func (h Host) WithWorkspaceID() string {
	if h.routingID == "" {
		return h.String()
	}
	return h.String() + "/?o=" + h.routingID
}

// RoutingID is the workspace id in the address's query, if any.
func (h Host) RoutingID() string { return h.routingID }

// IsRoutingID says that the id is safe to send in a header.
func IsRoutingID(id string) bool { return routingIDShape.MatchString(id) }

// WorkspaceID is the id that the address gives away, if any.
func (h Host) WorkspaceID() string {
	if match := azureWorkspaceName.FindStringSubmatch(h.origin.Host); h.routingID == "" && match != nil {
		return match[1]
	}
	return h.routingID
}

// Same says whether both lead to one workspace, however they were typed.
func (h Host) Same(other Host) bool {
	return h.origin == other.origin && (h.routingID == other.routingID || h.routingID == "" || other.routingID == "")
}

// IsAccount says whether this is an account console.
func (h Host) IsAccount() bool {
	return strings.HasPrefix(h.origin.Host, "accounts.") || strings.HasPrefix(h.origin.Host, "accounts-dod.")
}

// IsWorkspace says that the address is surely a workspace's. A custom or unified host may be either kind.
func (h Host) IsWorkspace() bool {
	return !h.IsAccount() && (h.routingID != "" || h.IsAzure() || workspaceDomain.MatchString(h.origin.Hostname()))
}

var workspaceDomain = regexp.MustCompile(`\.(cloud|gcp)\.databricks\.(com|us|mil)\.?$`)

// MayBeOnAWS is false for Azure's and GCP's hosts.
func (h Host) MayBeOnAWS() bool {
	return !h.IsAzure() && !strings.Contains(h.origin.Hostname(), ".gcp.databricks.")
}

// IsAzure goes by the name alone.
func (h Host) IsAzure() bool { return h.AzureCloud() != "" }

// AzureCloud is the Azure environment that the name shows, if any.
func (h Host) AzureCloud() string {
	switch name := strings.TrimSuffix(h.origin.Hostname(), "."); {
	case strings.HasSuffix(name, ".azuredatabricks.net"):
		return "public"
	case strings.HasSuffix(name, ".databricks.azure.us"):
		return "usgovernment"
	case strings.HasSuffix(name, ".databricks.azure.cn"):
		return "china"
	}
	return ""
}

// RequireConfidential refuses a host to which credentials would travel in clear.
func (h Host) RequireConfidential() error { return httpcall.RequireConfidential(&h.origin) }

// URL joins a path, whose segments are already escaped, and a query to the host.
func (h Host) URL(path string, query url.Values) *url.URL {
	target := h.origin
	target.RawPath, target.RawQuery = path, strings.ReplaceAll(query.Encode(), "+", "%20")
	target.Path, _ = url.PathUnescape(path) // Paths are ours, or made by url.PathEscape.
	return &target
}
