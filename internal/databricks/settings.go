package databricks

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/databricks/databricks-sdk-go/config"
)

// Setting describes one argument of the provider's databricks block, under the SDK's name for it.
type Setting struct {
	Name, About string
	Secret      bool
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
	{Name: "profile", About: "A profile in the configuration file."},
	{Name: "config_file", About: "The configuration file, by default `~/.databrickscfg`."},
	{Name: "account_id", About: "The account, for hosts that serve both an account and its workspaces."},
	{Name: "username", About: "The user, for basic authentication."},
	{Name: "password", About: "That user's password.", Secret: true},
	{Name: "audience", About: "The audience to ask for in an OIDC token."},
	{Name: "oidc_token_env", About: "The variable that holds an OIDC token, by default `DATABRICKS_OIDC_TOKEN`."},
	{Name: "databricks_id_token_filepath", About: "A file that holds an OIDC token."},
	{Name: "actions_id_token_request_url", About: "Where to ask GitHub Actions for an OIDC token."},
	{Name: "actions_id_token_request_token", About: "The bearer token for that request.", Secret: true},
	{Name: "discovery_url", About: "The OAuth discovery document, if it is not on the workspace's host."},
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

// source is one place that settings come from.
type source struct {
	name     string
	settings Settings
}

func settingsOf(cfg *config.Config) Settings {
	settings := Settings{}
	for _, attribute := range config.ConfigAttributes {
		if !attribute.IsZero(cfg) {
			settings[attribute.Name] = strings.TrimSpace(attribute.GetString(cfg))
		}
	}
	return settings
}

// sources lists the provider block, the environment and the profile, strongest first.
func sources(block Settings, host Host) ([]source, error) {
	var fromEnvironment config.Config
	if err := config.ConfigAttributes.Configure(&fromEnvironment); err != nil {
		return nil, err
	}
	environment := settingsOf(&fromEnvironment)
	found := []source{{"the provider block", block}, {"the environment, beside DATABRICKS_HOST,", environment}}

	named := cmp.Or(block["profile"], environment["profile"])
	fromFile := config.Config{Profile: named, ConfigFile: cmp.Or(block["config_file"], environment["config_file"])}
	err := config.ConfigFile.Configure(&fromFile)
	profile := source{"the profile " + fromFile.Profile, settingsOf(&fromFile)}
	missing := len(profile.settings) == len(settingsOf(&config.Config{Profile: named, ConfigFile: fromFile.ConfigFile}))
	profile.settings["host"] = cmp.Or(profile.settings["host"], environment["host"])
	if named == "" {
		// Nobody asked for the default profile: a broken one must not break other credentials.
		if err != nil || inferKind(block, environment) != "" || inferKind(environment, block) != "" {
			return found, nil //nolint:nilerr // See above.
		}
		if profile.belongsElsewhere(host) {
			profile.settings = Settings{"host": profile.settings["host"], "token": profile.settings["token"]}
		}
		return append(found, profile), nil
	}

	if err != nil {
		return nil, profileError(err)
	}
	if missing {
		return nil, fmt.Errorf("the profile %s is not in %s, or has no known setting; their names are lower case", named, cmp.Or(fromFile.ConfigFile, "~/.databrickscfg"))
	}
	// The SDK pairs a token from either with the host from the other.
	environment["host"] = cmp.Or(environment["host"], profile.settings["host"])
	if block["profile"] != "" {
		return slices.Insert(found, 1, profile), nil
	}
	return append(found, profile), nil
}

// profileError keeps a syntax error from quoting its line, which may be a token.
func profileError(err error) error {
	if _, unreadable := errors.AsType[*os.PathError](err); !unreadable && strings.HasPrefix(err.Error(), "cannot parse") {
		return errors.New("the Databricks configuration file is not valid INI")
	}
	return err
}

func (s source) belongsElsewhere(host Host) bool {
	if s.settings["host"] == "" {
		return false
	}
	owner, err := ParseHost(s.settings["host"])
	return err != nil || !owner.Same(host)
}

// withhold drops what is bound to another host, and says so if that was a credential.
func (s source) withhold(host Host) (notice string) {
	if !s.belongsElsewhere(host) {
		return ""
	}
	if s.settings["token"] != "" || s.settings["password"] != "" {
		notice = fmt.Sprintf("The token or password in %s belongs to %s, so it is not sent to %s.",
			s.name, s.settings["host"], host)
	}
	for _, bound := range []string{"token", "password", "discovery_url", "azure_workspace_resource_id", "workspace_id", "cloud"} {
		delete(s.settings, bound)
	}
	return notice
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

// signInChoice is the one way in which a session signs in.
type signInChoice struct {
	kind     string
	settings Settings
	// withheld says which credential was passed over because it belongs to another host.
	withheld string
}

// chooseSignIn always names a kind: left to itself, the SDK tries them all and hides why they failed.
func chooseSignIn(block Settings, target Target) (signInChoice, error) {
	if target.Token != "" {
		return signInChoice{kind: "pat", settings: Settings{"token": target.Token}}, nil
	}
	found, err := sources(maps.Clone(block), target.Host)
	if err != nil {
		return signInChoice{}, err
	}

	choice := signInChoice{settings: Settings{}}
	withheld := make([]string, len(found))
	for i, source := range found {
		if target.workspace != nil && source.settings["host"] == "" && source.settings["token"] != "" {
			source.settings["host"] = target.workspace.Host.String() // A token that names no host is the workspace's.
		}
		withheld[i] = source.withhold(target.Host)
		for name, value := range source.settings {
			choice.settings[name] = cmp.Or(choice.settings[name], value)
		}
	}
	for i, source := range found {
		if choice.kind == "" || choice.usable() != nil {
			choice.withheld = cmp.Or(choice.withheld, withheld[i])
		}
		choice.kind = cmp.Or(choice.kind, inferKind(source.settings, choice.settings))
	}
	if choice.kind == "" {
		choice.kind = fallbackKind(choice.settings, target)
	}
	return choice, choice.usable()
}

func fallbackKind(settings Settings, target Target) string {
	onAzure := target.onAzure()
	switch {
	case onAzure && settings["azure_client_secret"] != "" && os.Getenv("ARM_CLIENT_SECRET") == "":
		return "azure-client-secret" // from a profile, which only the SDK reads
	case onAzure:
		return byEntra
	case settings["google_credentials"] != "":
		return "google-credentials"
	case settings["google_service_account"] != "":
		return "google-id"
	case os.Getenv("DATABRICKS_OIDC_TOKEN") != "":
		return "env-oidc"
	}
	return ""
}

func (c signInChoice) usable() error {
	const advice = "Set token_wo, the provider's databricks block, or DATABRICKS_CLIENT_ID and DATABRICKS_CLIENT_SECRET."
	switch {
	case c.kind == "", c.kind == "pat" && c.settings["token"] == "", c.kind == "basic" && c.settings["password"] == "":
		return fmt.Errorf("%w %s", errNoCredentials, strings.TrimSpace(c.withheld+" "+advice))
	case c.kind != byEntra && !slices.Contains(AuthTypes, c.kind):
		return fmt.Errorf("%q is not an auth_type. Use one of: %s", c.kind, strings.Join(AuthTypes, ", "))
	case c.kind == "oauth-m2m" && (c.settings["client_id"] == "" || c.settings["client_secret"] == ""):
		return errors.New("the auth_type oauth-m2m needs client_id and client_secret")
	}
	return nil
}
