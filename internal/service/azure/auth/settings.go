// Package auth signs in to Entra, with the settings and variables of the azurerm and azapi providers.
package auth

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/usertext"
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
	{Name: "subscription_id", About: "Picks the Azure CLI's account. No other method uses it."},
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
		Fallbacks: []string{"ARM_OIDC_AZURE_SERVICE_CONNECTION_ID", "AZURESUBSCRIPTION_SERVICE_CONNECTION_ID"}},
	{Name: "use_aks_workload_identity", Flag: true,
		About: "Sign in with `AZURE_CLIENT_ID`, `AZURE_TENANT_ID` and `AZURE_FEDERATED_TOKEN_FILE`."},
	{Name: "use_msi", About: "Allow managed identity. Off by default.", Flag: true},
	{Name: "use_cli", About: "Allow the Azure CLI. On by default.", Flag: true},
	{Name: "environment", About: "`public` (the default), `usgovernment`, `china`, or `custom` with the three " +
		"settings that name its endpoints and audience."},
	{Name: "active_directory_authority_host", About: "Another Entra endpoint."},
	{Name: "resource_manager_endpoint", About: "Another ARM endpoint."},
	{Name: "resource_manager_audience", About: "Another audience for ARM tokens."},
	{Name: "disable_instance_discovery", About: "Do not validate the authority, as private clouds need.", Flag: true},
}

// Settings holds values by the names in KnownSettings. Flags are "true" or "false".
type Settings map[string]string

// These keys of Settings are not arguments.
const (
	// cliFirst is a flag: use the chosen method only if the Azure CLI has no login.
	cliFirst     = "cli_first"
	metadataHost = "metadata_host"
	// These say where the target is, for an Azure CLI that was given no tenant.
	targetTenant       = "target_tenant"
	targetSubscription = "target_subscription"
)

// argument names a setting in a message.
func argument(name string) message.Text {
	return message.Argument{Path: "provider.azure." + name}.Text()
}

func (s Settings) on(flag string) bool { return s[flag] == "true" }

// hasAny says that at least one of the settings has a value.
func (s Settings) hasAny(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return s[name] != "" })
}

// withEnvironment fills the empty settings from the variables.
func (s Settings) withEnvironment() (Settings, error) {
	merged := Settings{}
	merged.fill(metadataHost, "ARM_METADATA_HOSTNAME")
	for _, setting := range KnownSettings {
		merged[setting.Name] = usertext.Trim(s[setting.Name])
		merged.fill(setting.Name, setting.Variables()...)
		if value := merged[setting.Name]; setting.Flag && value != "" {
			on, err := strconv.ParseBool(value)
			if err != nil {
				return nil, fmt.Errorf("%s must be true or false, with no quotes", setting.Variables()[0])
			}
			merged[setting.Name] = strconv.FormatBool(on)
		}
	}
	if merged.on("use_aks_workload_identity") {
		merged.fill("client_id", "AZURE_CLIENT_ID")
		merged.fill("tenant_id", "AZURE_TENANT_ID")
		merged.fill("oidc_token_file_path", "AZURE_FEDERATED_TOKEN_FILE")
	}
	// The CLI and managed identity work without these ids, and would become another principal with them.
	if kind, err := merged.authMethod(); err == nil && kind != byCLI && kind != byManagedIdentity {
		merged.fill("tenant_id", "AZURE_TENANT_ID")
		if merged["client_id_file_path"] == "" {
			merged.fill("client_id", "AZURE_CLIENT_ID")
		}
	}
	return merged, nil
}

// fill gives an empty setting the value of the first variable that has one.
func (s Settings) fill(name string, variables ...string) {
	for _, variable := range variables {
		s[name] = cmp.Or(s[name], usertext.Trim(os.Getenv(variable)))
	}
}

// valueOrFile reads a setting that can also be given as name_file_path.
func (s Settings) valueOrFile(name string) (string, error) {
	path := s[name+"_file_path"]
	if s[name] != "" || path == "" {
		return s[name], nil
	}
	content, err := usertext.Read(path)
	if err != nil {
		return "", message.Errorf("%s: %v", argument(name+"_file_path"), err)
	}
	value := usertext.Trim(content)
	if value == "" {
		return "", message.Errorf("%s: %s is empty", argument(name+"_file_path"), path)
	}
	return value, nil
}
