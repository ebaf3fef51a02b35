package auth

import (
	"os"

	"github.com/databricks/databricks-sdk-go/config"
)

// Setting describes one argument of the provider's databricks block, under the SDK's name for it.
type Setting struct {
	Name, About  string
	Flag, Secret bool
	// List is held with commas between its items, as in a profile.
	List bool
}

// Variables lists where the SDK reads the setting from.
func (s Setting) Variables() []string {
	for _, attribute := range config.ConfigAttributes {
		if attribute.Name == s.Name {
			return attribute.EnvVars
		}
	}
	return nil
}

// KnownSettings are the SDK's settings that bear on signing in.
var KnownSettings = []Setting{
	{Name: "auth_type", About: "How to sign in. By default it is inferred from the other settings."},
	{Name: "token", About: "A personal access token.", Secret: true},
	{Name: "client_id", About: "The service principal, for OAuth and OIDC."},
	{Name: "client_secret", About: "The service principal's OAuth secret.", Secret: true},
	{Name: "scopes", About: "The OAuth scopes to ask for, by default `all-apis`. It has no variable.", List: true},
	{Name: "profile", About: "A profile in the configuration file."},
	{Name: "config_file", About: "The configuration file, by default `~/.databrickscfg`."},
	{Name: "account_id", About: "The account, for hosts that serve both an account and its workspaces."},
	{Name: "workspace_id", About: "The workspace, for hosts that serve many. `?o=` in a gate's host wins."},
	{Name: "username", About: "The user, for basic authentication."},
	{Name: "password", About: "That user's password.", Secret: true},
	{Name: "audience", About: "The audience to ask for in an OIDC token."},
	{Name: "oidc_token_env", About: "The variable that holds an OIDC token, by default `DATABRICKS_OIDC_TOKEN`."},
	{Name: "databricks_id_token_filepath", About: "A file that holds an OIDC token."},
	{Name: "actions_id_token_request_url", About: "Where to ask GitHub Actions for an OIDC token."},
	{Name: "actions_id_token_request_token", About: "The bearer token for that request.", Secret: true},
	{Name: "discovery_url", About: "The OAuth discovery document, if it is not on the workspace's host."},
	{Name: "azure_client_id", About: "The Entra application, or the user-assigned managed identity."},
	{Name: "azure_client_secret", About: "That application's secret.", Secret: true},
	{Name: "azure_tenant_id", About: "The Entra tenant."},
	{Name: "azure_use_msi", About: "Sign in with a managed identity.", Flag: true},
	{Name: "azure_environment", About: "`public`, `usgovernment` or `china`. By default the host's name decides."},
	{Name: "google_credentials", About: "A Google service account key, as JSON or a path.", Secret: true},
	{Name: "google_service_account", About: "A Google service account to impersonate."},
	{Name: "databricks_cli_path", About: "The Databricks CLI."},
	{Name: "metadata_service_url", About: "A local token service.", Secret: true},
}

// AuthTypes are the SDK's authentication methods.
var AuthTypes = []string{
	"pat", "basic", "oauth-m2m", "databricks-cli", "metadata-service", "github-oidc", "azure-devops-oidc", "env-oidc",
	"file-oidc", "github-oidc-azure", "azure-msi", "azure-client-secret", "azure-cli", "google-credentials", "google-id",
}

// byEntra is sign-in with the provider's own Azure credential, which knows ARM_USE_OIDC as the SDK does not.
const byEntra = "Azure credentials"

// Settings holds values by the SDK's names.
type Settings map[string]string

// namesAzurePrincipal says that the settings choose who signs in to Entra.
func (s Settings) namesAzurePrincipal() bool {
	return s["azure_client_id"]+s["azure_client_secret"]+s["azure_use_msi"] != ""
}

// inferKind names the authentication method that a source asks for. The rest may complete it.
func inferKind(own, rest Settings) string {
	has := func(name string) bool { return own[name] != "" || rest[name] != "" }
	pair := func(a, b string) bool { return has(a) && has(b) && own[a]+own[b] != "" }
	switch {
	case own["auth_type"] != "":
		return own["auth_type"]
	case own["token"] != "":
		return "pat"
	case pair("username", "password"):
		return "basic"
	case pair("client_id", "client_secret"):
		return "oauth-m2m"
	case own["metadata_service_url"] != "":
		return "metadata-service"
	case own["databricks_id_token_filepath"] != "":
		return "file-oidc"
	case own["oidc_token_env"] != "", own["client_id"] != "" && os.Getenv("DATABRICKS_OIDC_TOKEN") != "":
		return "env-oidc"
	case own["client_id"] != "" && has("actions_id_token_request_url"):
		return "github-oidc"
	case own["client_id"] != "" && os.Getenv("SYSTEM_ACCESSTOKEN") != "":
		return "azure-devops-oidc"
	}
	return ""
}
