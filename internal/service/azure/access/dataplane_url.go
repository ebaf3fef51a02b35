package access

import (
	"cmp"
	"errors"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/internal/usertext"
)

// ParseServiceURL reads the address of a vault or a configuration store, with or without its scheme.
// It keeps only the origin.
func ParseServiceURL(text string) (*url.URL, error) {
	parsed, err := parseDataPlaneURL(text)
	if err != nil {
		return nil, err
	}
	return &url.URL{Scheme: parsed.Scheme, Host: parsed.Host}, nil
}

// parseDataPlaneURL does not repeat the text in an error, since it may hold a signature or a key.
func parseDataPlaneURL(text string) (*url.URL, error) {
	text = strings.ToLower(usertext.Trim(text))
	switch {
	case strings.Contains("/"+text, "/subscriptions/") && strings.Contains(text, "/providers/"):
		return nil, errors.New("it is an ARM id. Give the service's own URL: the resource's vault_uri, " +
			"primary_blob_endpoint or endpoint")
	case strings.Contains(text, "?"), strings.Contains(text, ";"):
		return nil, errors.New("it has a query, a SAS token or a key, which would be saved in state and would " +
			"prove nothing about a role. Give only the URL")
	case !strings.Contains(text, "://"):
		text = "https://" + text
	}
	parsed, err := httpcall.ParseURL(text)
	if err != nil {
		return nil, err
	}
	if name := parsed.Hostname(); !strings.ContainsAny(name, ".:") && name != "localhost" {
		return nil, errors.New("it is only a name. Give the whole URL: the resource's vault_uri, " +
			"primary_blob_endpoint or endpoint")
	}
	return parsed, httpcall.RequireConfidential(parsed)
}

// Container is a blob container, or a Data Lake file system.
type Container struct {
	URL        *url.URL
	IsDataLake bool
}

var (
	hadoopURL     = regexp.MustCompile(`(?i)^(abfs|wasb)s?://([^@/:]*)@([^/?]+)[^?]*(\?.*)?$`)
	containerName = regexp.MustCompile(`^(\$[a-z]+|[a-z0-9][a-z0-9-]*)$`)
	otherStorage  = regexp.MustCompile(`\.(file|queue|table|web)\.core\.`)
)

// ParseContainer reads a blob, dfs, abfss:// or wasbs:// URL. A path inside the container is dropped.
func ParseContainer(text string) (Container, error) {
	text = usertext.Trim(text)
	isABFS := false
	if match := hadoopURL.FindStringSubmatch(text); match != nil {
		text, isABFS = "https://"+match[3]+"/"+match[2]+match[4], strings.EqualFold(match[1], "abfs")
	}
	parsed, err := parseDataPlaneURL(text)
	if err != nil {
		return Container{}, err
	}
	segments := strings.FieldsFunc(parsed.Path, func(c rune) bool { return c == '/' })
	// An emulator has the account in the path.
	_, notAnAddress := netip.ParseAddr(parsed.Hostname())
	depth := 1
	if len(segments) > 0 && (segments[0] == "devstoreaccount1" || len(segments) > 1 &&
		(notAnAddress == nil || parsed.Hostname() == "localhost")) {
		depth = 2
	}
	switch {
	case otherStorage.MatchString(parsed.Host):
		return Container{}, errors.New("it is not a blob or Data Lake address. " +
			"Use primary_blob_endpoint or primary_dfs_endpoint")
	case len(segments) < depth:
		return Container{}, errors.New(`it names no container. Add one, as in ` +
			`"${azurerm_storage_account.this.primary_blob_endpoint}data"`)
	case slices.ContainsFunc(segments[:depth], func(name string) bool { return !containerName.MatchString(name) }):
		return Container{}, errors.New("a container's name may hold only letters, digits and hyphens")
	}
	return Container{URL: &url.URL{Scheme: parsed.Scheme, Host: parsed.Host,
		Path: "/" + strings.Join(segments[:depth], "/")},
		IsDataLake: isABFS || strings.Contains(parsed.Host, ".dfs.")}, nil
}

// Storage has one audience in every cloud.
const storageScope = "https://storage.azure.com/.default"

// dataPlanes holds each cloud's audiences. A vault's is also the end of its host name.
var dataPlanes = map[string]struct{ vault, hsm, appConfiguration, storeSuffix string }{
	"public":       {"vault.azure.net", "managedhsm.azure.net", "appconfig.azure.com", ".azconfig.io"},
	"usgovernment": {"vault.usgovcloudapi.net", "managedhsm.usgovcloudapi.net", "appconfig.azure.us", ".azure.us"},
	"china":        {"vault.azure.cn", "managedhsm.azure.cn", "appconfig.azure.cn", ".azure.cn"},
}

// IsManagedHSM says that the vault holds only keys.
func IsManagedHSM(vault *url.URL) bool { return strings.Contains(vault.Hostname(), ".managedhsm.") }

// vaultScope follows the host name where that shows the cloud, and else the provider's cloud.
func vaultScope(c azure.Cloud, vault *url.URL) string {
	name := vault.Hostname()
	audience := dataPlanes[c.Name].vault
	if audience == "" { // A private cloud's vaults are named in the same way.
		_, audience, _ = strings.Cut(name, ".")
	}
	for _, cloud := range dataPlanes {
		for _, known := range []string{cloud.vault, cloud.hsm} {
			if strings.HasSuffix(name, "."+known) {
				audience = known
			}
		}
	}
	return "https://" + audience + "/.default"
}

func appConfigurationScope(c azure.Cloud, store *url.URL) string {
	audience := cmp.Or(dataPlanes[c.Name].appConfiguration, store.Hostname())
	for _, cloud := range dataPlanes {
		if strings.HasSuffix(store.Hostname(), cloud.storeSuffix) {
			audience = cloud.appConfiguration
		}
	}
	return "https://" + audience + "/.default"
}
