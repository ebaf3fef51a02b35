// Package azure signs in to Entra, follows ARM operations and reads subnets.
package azure

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"terraform-provider-readiness/internal/probe"
)

// Setting describes one argument of the provider's azure block. Its variable is ARM_ and its name in capitals.
type Setting struct {
	Name, About  string
	Flag, Secret bool
	// Fallbacks are further variables, tried after the ARM_ one.
	Fallbacks []string
}

// Variables lists where the setting is read from, in order.
func (s Setting) Variables() []string {
	return append([]string{"ARM_" + strings.ToUpper(s.Name)}, s.Fallbacks...)
}

// KnownSettings are those of the azurerm and azapi providers, so that a pipeline needs no new secret.
var KnownSettings = []Setting{
	{Name: "tenant_id", About: "The Entra tenant."},
	{Name: "client_id", About: "The application, or the user-assigned managed identity."},
	{Name: "client_id_file_path", About: "A file that holds the client id."},
	{Name: "client_secret", About: "The application's secret.", Secret: true},
	{Name: "client_secret_file_path", About: "A file that holds the client secret."},
	{Name: "client_certificate", About: "A PFX bundle in base64, or a PEM certificate with its key.", Secret: true},
	{Name: "client_certificate_path", About: "A PFX or PEM file with the certificate and its key."},
	{Name: "client_certificate_password", About: "The password of the PFX bundle.", Secret: true},
	{Name: "use_oidc", About: "Sign in with a federated token.", Flag: true},
	{Name: "oidc_token", About: "The federated token.", Secret: true},
	{Name: "oidc_token_file_path", About: "A file that holds the federated token, read at each renewal."},
	{Name: "oidc_request_url", About: "Where to ask for a federated token.",
		Fallbacks: []string{"ACTIONS_ID_TOKEN_REQUEST_URL", "SYSTEM_OIDCREQUESTURI"}},
	{Name: "oidc_request_token", About: "The bearer token for that request.", Secret: true,
		Fallbacks: []string{"ACTIONS_ID_TOKEN_REQUEST_TOKEN", "SYSTEM_ACCESSTOKEN"}},
	{Name: "ado_pipeline_service_connection_id", About: "The Azure DevOps service connection.",
		Fallbacks: []string{"ARM_OIDC_AZURE_SERVICE_CONNECTION_ID"}},
	{Name: "use_aks_workload_identity", Flag: true,
		About: "Sign in with `AZURE_CLIENT_ID`, `AZURE_TENANT_ID` and `AZURE_FEDERATED_TOKEN_FILE`."},
	{Name: "use_msi", About: "Allow managed identity. Off by default.", Flag: true},
	{Name: "use_cli", About: "Allow the Azure CLI. On by default.", Flag: true},
	{Name: "environment", About: "`public` (the default), `usgovernment` or `china`."},
	{Name: "active_directory_authority_host", About: "Another Entra endpoint."},
	{Name: "resource_manager_endpoint", About: "Another ARM endpoint."},
	{Name: "resource_manager_audience", About: "Another audience for ARM tokens."},
	{Name: "disable_instance_discovery", About: "Do not validate the authority, as private clouds need.", Flag: true},
}

// Settings holds values by the names in KnownSettings. Flags are "true" or "false".
type Settings map[string]string

func (s Settings) on(flag string) bool { return s[flag] == "true" }

// any says that at least one of the settings has a value.
func (s Settings) any(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return s[name] != "" })
}

// withEnvironment fills the gaps from the variables.
func (s Settings) withEnvironment() (Settings, error) {
	merged := Settings{}
	for _, setting := range KnownSettings {
		value := strings.TrimSpace(s[setting.Name])
		for _, variable := range setting.Variables() {
			if value == "" {
				value = strings.TrimSpace(os.Getenv(variable))
			}
		}
		if setting.Flag && value != "" {
			on, err := strconv.ParseBool(value)
			if err != nil {
				return nil, fmt.Errorf("%s must be true or false", setting.Variables()[0])
			}
			value = strconv.FormatBool(on)
		}
		merged[setting.Name] = value
	}
	if merged.on("use_aks_workload_identity") {
		for name, variable := range map[string]string{
			"client_id": "AZURE_CLIENT_ID", "tenant_id": "AZURE_TENANT_ID", "oidc_token_file_path": "AZURE_FEDERATED_TOKEN_FILE",
		} {
			if merged[name] == "" {
				merged[name] = os.Getenv(variable)
			}
		}
	}
	return merged, nil
}

// valueOrFile reads a setting that can also be given as name_file_path.
func (s Settings) valueOrFile(name string) (string, error) {
	path := s[name+"_file_path"]
	if s[name] != "" || path == "" {
		return s[name], nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("%s_file_path: %w", name, err)
	}
	value := strings.TrimSpace(decodeText(content))
	if value == "" {
		return "", fmt.Errorf("%s_file_path: %s is empty", name, path)
	}
	return value, nil
}

// Cloud is one of Azure's separate installations.
type Cloud struct {
	// Name is "public", "usgovernment" or "china".
	Name                       string
	Authority, ResourceManager *url.URL
	// Audience is what ARM tokens are issued for.
	Audience string
	// isMicrosofts is false if the user named another ARM endpoint.
	isMicrosofts bool
}

// Scope is the OAuth scope of ARM.
func (c Cloud) Scope() string { return c.Audience + "/.default" }

var clouds = map[string]struct{ authority, resourceManager, audience string }{
	"public":       {"https://login.microsoftonline.com", "https://management.azure.com", "https://management.core.windows.net/"},
	"usgovernment": {"https://login.microsoftonline.us", "https://management.usgovcloudapi.net", "https://management.core.usgovcloudapi.net/"},
	"china":        {"https://login.chinacloudapi.cn", "https://management.chinacloudapi.cn", "https://management.core.chinacloudapi.cn/"},
}

// ParseEnvironment returns the name of a cloud in its plain form.
func ParseEnvironment(text string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(text))
	if name == "" || name == "global" {
		name = "public"
	}
	if _, known := clouds[name]; !known {
		return "", fmt.Errorf("%q is not an Azure environment; use public, usgovernment or china", text)
	}
	return name, nil
}

func (s Settings) cloud() (cloud Cloud, err error) {
	name, err := ParseEnvironment(s["environment"])
	if err != nil {
		return cloud, err
	}
	endpoint := func(setting, standard string) (*url.URL, error) {
		parsed, err := probe.ParseURL(cmp.Or(s[setting], standard))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", setting, err)
		}
		return parsed, nil
	}
	cloud.Name = name
	cloud.Audience = cmp.Or(s["resource_manager_audience"], clouds[name].audience)
	if cloud.Authority, err = endpoint("active_directory_authority_host", clouds[name].authority); err != nil {
		return cloud, err
	}
	cloud.ResourceManager, err = endpoint("resource_manager_endpoint", clouds[name].resourceManager)
	cloud.isMicrosofts = err == nil && probe.Origin(cloud.ResourceManager) == clouds[name].resourceManager
	return cloud, err
}

// decodeText drops the byte-order mark, and reads the UTF-16, that PowerShell writes.
func decodeText(content []byte) string {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return string(content)
	}
	return string(decoded)
}
