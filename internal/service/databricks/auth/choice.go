package auth

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/message"
	azureauth "terraform-provider-readiness/internal/service/azure/auth"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/internal/usertext"
)

// signInChoice is the one way in which a session signs in.
type signInChoice struct {
	kind     string
	settings Settings
	// fallback is the SDK's method for when the Azure credential cannot work at all.
	fallback string
	// azure is what wins over the provider's own Azure settings.
	azure azureauth.Settings
	// workspaceID goes with each request.
	workspaceID string
	// withheld says which credential was passed over because it belongs to another host.
	withheld string
	// notes are what else the user should know about the choice.
	notes []string
	// searched is set when no source names a method, and says where we looked.
	searched message.Text
}

const byCLI = "databricks-cli"

// chooseSignIn always names a kind: left to itself, the SDK tries them all and hides why they failed.
func chooseSignIn(block Settings, target databricks.Target) (signInChoice, error) {
	if target.Token != "" {
		own := Settings{"token": usertext.Trim(target.Token), "profile": block["profile"], "config_file": block["config_file"],
			"workspace_id": block["workspace_id"]}
		all, _ := readSources(own, target) // The gate's own token works whatever state the rest is in.
		own["account_id"] = cmp.Or(block["account_id"], all.environment.settings["account_id"],
			all.profile.settings["account_id"])
		return signInChoice{kind: "pat", settings: own, workspaceID: all.workspaceID(target)}, nil
	}
	all, err := readSources(block, target)
	choice := signInChoice{settings: Settings{}, workspaceID: all.workspaceID(target)}
	if err == nil {
		choice.choose(&all, target)
		err = choice.usable()
	}
	if err != nil || choice.searched != "" {
		choice.notes = append(choice.notes, all.fileProblems...)
	}
	if err != nil && len(choice.notes) > 0 {
		err = message.Errorf("%v\n\n%s", err, strings.Join(choice.notes, " "))
	}
	return choice, err
}

func (c *signInChoice) choose(all *sources, target databricks.Target) {
	found := all.inOrder()
	withheld := make([]string, len(found))
	for i, source := range found {
		if target.Workspace != nil && source.settings["host"] == "" && source.settings["token"] != "" {
			source.settings["host"] = target.Workspace.Host.String() // A token that names no host is the workspace's.
		}
		withheld[i] = source.withhold(target.Host)
		for name, value := range source.settings {
			c.settings[name] = cmp.Or(c.settings[name], value)
		}
	}
	delete(c.settings, "workspace_id")
	if all.profile.belongsElsewhere(target.Host) {
		delete(c.settings, "profile") // The CLI would hand out the other host's token.
	}
	c.azure = azureSettings(all, c.settings)
	var chosen source
	for i, source := range found {
		if c.kind == "" || c.usable() != nil {
			c.withheld = cmp.Or(c.withheld, withheld[i])
		}
		if c.kind == "" {
			c.kind, chosen = inferKind(source.settings, c.settings), source
		}
		if c.kind == "" && i == 0 && source.settings.namesAzurePrincipal() && c.onAzure(target) {
			c.kind = byEntra
		}
	}
	switch {
	case c.kind == "":
		c.searched = message.Format("We looked in ${provider.databricks}, the DATABRICKS_* variables "+
			"and the %s profile of %s",
			cmp.Or(all.named, "default"), all.file)
		c.chooseDefault(target)
	case chosen.isProfile:
		c.noteConflicts(all, target)
	}
}

// noteConflicts warns where the Databricks provider would pass over the profile, and so may act as another principal.
func (c *signInChoice) noteConflicts(all *sources, target databricks.Target) {
	variables := all.environment.settings
	differs := func(name string) bool { return variables[name] != "" && variables[name] != c.settings[name] }
	fromVariables := inferKind(variables, c.settings)
	switch {
	case fromVariables != "" && (fromVariables != c.kind ||
		slices.ContainsFunc([]string{"token", "username", "client_id"}, differs)):
		c.notes = append(c.notes, "The DATABRICKS_* variables hold other credentials than "+all.profile.name+
			", and the Databricks provider prefers variables. Remove one of the two.")
	case all.named == "" && target.OnAzure() &&
		variables["azure_client_id"]+variables["azure_tenant_id"]+variables["azure_use_msi"] != "":
		c.notes = append(c.notes, "The Databricks provider prefers the ARM_* variables to "+all.profile.name+
			", which is used here. Name the profile in both providers, or remove it.")
	}
}

func (c *signInChoice) onAzure(target databricks.Target) bool {
	s := c.settings
	return target.OnAzure() || (s["azure_workspace_resource_id"] != "" &&
		s["google_credentials"]+s["google_service_account"]+os.Getenv("DATABRICKS_OIDC_TOKEN") == "")
}

// chooseDefault chooses when no source names a method.
func (c *signInChoice) chooseDefault(target databricks.Target) {
	s := c.settings
	onAzure := c.onAzure(target)
	_, noCLI := exec.LookPath(cmp.Or(s["databricks_cli_path"], "databricks"))
	switch {
	case onAzure && s["azure_client_secret"] != "" && os.Getenv("ARM_CLIENT_SECRET") == "":
		c.kind = "azure-client-secret" // from a profile, which only the SDK reads
	case onAzure && s["azure_use_msi"] != "" && os.Getenv("ARM_USE_MSI") == "":
		c.kind, c.fallback = byEntra, "azure-msi"
		c.notes = append(c.notes, "The profile's azure_use_msi is used only if no other Azure credential is available, "+
			"but the Databricks provider prefers it. Add auth_type = azure-msi to the profile.")
	case onAzure && noCLI == nil:
		c.kind, c.fallback = byEntra, byCLI
	case onAzure:
		c.kind = byEntra
	case s["google_credentials"] != "":
		c.kind = "google-credentials"
	case s["google_service_account"] != "":
		c.kind = "google-id"
	case os.Getenv("DATABRICKS_OIDC_TOKEN") != "":
		c.kind = "env-oidc"
	case noCLI == nil:
		c.kind = byCLI
	}
}

const signInAdvice message.Text = "Set ${token_wo}, ${provider.databricks}, or DATABRICKS_CLIENT_ID and " +
	"DATABRICKS_CLIENT_SECRET."

func (c *signInChoice) usable() error {
	switch {
	case c.kind == "":
		return message.Errorf("%v %s %s", errNoCredentials,
			message.Join(message.Plain(c.withheld), c.searched+", and for the Databricks CLI.", c.missingHalf()),
			signInAdvice)
	case c.kind == "pat" && c.settings["token"] == "", c.kind == "basic" && c.settings["password"] == "":
		return message.Errorf("%v %s %s", errNoCredentials,
			cmp.Or(c.withheld, "The auth_type is "+c.kind+", and no token or password goes with it."), signInAdvice)
	case c.kind != byEntra && !slices.Contains(AuthTypes, c.kind):
		return fmt.Errorf("%q is not an auth_type. Use one of: %s", c.kind, strings.Join(AuthTypes, ", "))
	case c.kind == "oauth-m2m" && (c.settings["client_id"] == "" || c.settings["client_secret"] == ""):
		return errors.New("the auth_type oauth-m2m needs client_id and client_secret")
	}
	return nil
}

func (c *signInChoice) missingHalf() message.Text {
	if c.azure["client_secret"]+c.azure["use_msi"] != "" {
		return "The azure_* settings are only for an Azure workspace. If this is one, set ${azure_workspace_resource_id}."
	}
	for _, pair := range [][2]string{{"client_id", "client_secret"}, {"client_secret", "client_id"},
		{"password", "username"}} {
		if c.settings[pair[0]] != "" {
			return message.Format("There is a %s but no %s.", pair[0], pair[1])
		}
	}
	return ""
}

// warning is empty if nothing was passed over.
func (c *signInChoice) warning() message.Warning {
	if c.withheld == "" && len(c.notes) == 0 {
		return message.Warning{}
	}
	return message.Warning{Summary: "A Databricks credential was passed over",
		Detail: message.Plain(sentences(c.withheld, sentences(c.notes...), "Sign-in uses "+c.kind+"."))}
}

func sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(all), func(s string) bool { return s == "" }), " ")
}
