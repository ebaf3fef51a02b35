package auth

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/databricks/databricks-sdk-go/config"

	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/internal/usertext"
)

// source is one place that settings come from.
type source struct {
	name      string
	settings  Settings
	isProfile bool
}

// sources is all that the user configured.
type sources struct {
	block, environment, profile source
	// file is the configuration file's path, and named is the profile that was asked for, if any.
	file, named string
	// fileProblems say why the file may have given less than the user meant.
	fileProblems []string
}

// parseSettings keeps the values that the SDK knows, without those that mean "off".
// It names the first that the SDK cannot read.
func parseSettings(value func(*config.ConfigAttribute) (text, name string)) (Settings, error) {
	var cfg config.Config
	settings := Settings{}
	for _, attribute := range config.ConfigAttributes {
		text, name := value(&attribute)
		if text = usertext.Trim(text); text == "" {
			continue
		}
		if attribute.SetS(&cfg, text) != nil {
			return nil, fmt.Errorf("%s must be a plain %s, with no quotes", name, attribute.Kind)
		}
		if !attribute.IsZero(&cfg) {
			settings[attribute.Name] = attribute.GetString(&cfg)
		}
	}
	return settings, nil
}

func readSources(configured Settings, target databricks.Target) (sources, error) {
	block := Settings{}
	for name, value := range configured {
		if block[name] = value; name != "password" { // A password may end in a space.
			block[name] = usertext.Trim(value)
		}
	}
	environment, err := parseSettings((*config.ConfigAttribute).ReadEnv)
	if err != nil {
		return sources{}, err
	}
	all := sources{
		block:       source{name: "the provider block", settings: block},
		environment: source{name: "the environment, beside DATABRICKS_HOST,", settings: environment},
		file:        cmp.Or(block["config_file"], environment["config_file"], "~/.databrickscfg"),
		named:       cmp.Or(block["profile"], environment["profile"]),
	}
	// Nobody asked for the default profile: it must not mix with other credentials, or break them.
	forAzure := (target.OnAzure() || environment["azure_workspace_resource_id"] != "") &&
		(block.namesAzurePrincipal() || block["azure_tenant_id"] != "")
	if all.named == "" && (forAzure || inferKind(block, environment) != "" || inferKind(environment, block) != "") {
		return all, nil
	}
	if err := all.readProfile(); err != nil {
		if all.named != "" {
			return all, err
		}
		all.fileProblems = append(all.fileProblems, "The default profile was not read: "+err.Error()+".")
	}
	profile := all.profile.settings
	if profile == nil {
		return all, nil
	}
	// The SDK pairs a token from either with the host from the other.
	profile["host"] = cmp.Or(profile["host"], environment["host"])
	if all.named != "" {
		environment["host"] = cmp.Or(environment["host"], profile["host"])
	} else if all.profile.belongsElsewhere(target.Host) {
		all.profile.settings = Settings{"host": profile["host"], "token": profile["token"]}
	}
	return all, nil
}

// inOrder lists the sources, strongest first.
func (s *sources) inOrder() []source {
	switch {
	case s.profile.settings == nil:
		return []source{s.block, s.environment}
	case s.block.settings["profile"] != "":
		return []source{s.block, s.profile, s.environment}
	}
	return []source{s.block, s.environment, s.profile}
}

// readProfile keeps the profile apart from the other sources, so that its token stays bound to its host.
func (s *sources) readProfile() error {
	file, err := config.LoadFile(s.file)
	if errors.Is(err, os.ErrNotExist) {
		if s.named == "" {
			return nil
		}
		return fmt.Errorf("the profile %s is not in %s, which does not exist", s.named, s.file)
	}
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return err
	}
	if err != nil { // The parser's own error quotes the line, which may be a token.
		return fmt.Errorf("%s is not valid INI: it must be UTF-8, with lines of [profile] or name = value", s.file)
	}
	asked := cmp.Or(s.named, strings.TrimSpace(file.Section("__settings__").Key("default_profile").String()))
	name := cmp.Or(asked, "DEFAULT")
	values := file.Section(name).KeysHash()
	if len(values) == 0 {
		if asked == "" {
			return nil
		}
		return fmt.Errorf("%s has no %s profile", s.file, name)
	}
	settings, err := parseSettings(func(a *config.ConfigAttribute) (string, string) {
		return values[a.Name], a.Name + " in the profile " + name
	})
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		lower := strings.ToLower(key)
		isMeant := func(a config.ConfigAttribute) bool { return a.Name == lower }
		if key != lower && slices.ContainsFunc(config.ConfigAttributes, isMeant) {
			s.fileProblems = append(s.fileProblems,
				fmt.Sprintf("The profile %s has %q, which is ignored: write %q, in lower case.", name, key, lower))
		}
	}
	if len(settings) == 0 && s.named != "" {
		return fmt.Errorf("the profile %s in %s has no known setting", name, s.file)
	}
	settings["profile"] = name
	s.profile = source{name: "the profile " + name, settings: settings, isProfile: true}
	return nil
}

func (s source) belongsElsewhere(host databricks.Host) bool {
	if s.settings["host"] == "" {
		return false
	}
	owner, err := databricks.ParseHost(s.settings["host"])
	return err != nil || !owner.Same(host)
}

// withhold drops what is bound to another host, and says so if that was a credential.
func (s source) withhold(host databricks.Host) (notice string) {
	if !s.belongsElsewhere(host) {
		return ""
	}
	if s.settings["token"] != "" || s.settings["password"] != "" {
		notice = fmt.Sprintf("The token or password in %s belongs to %s, so it is not sent to %s.",
			s.name, s.settings["host"], host)
	}
	for _, bound := range []string{"token", "password", "discovery_url", "azure_workspace_resource_id", "workspace_id",
		"cloud"} {
		delete(s.settings, bound)
	}
	return notice
}

// workspaceID is the id to send with each request, if one is known for this host.
func (s *sources) workspaceID(target databricks.Target) string {
	if target.Host.RoutingID() != "" || target.ForAccount() {
		return target.Host.RoutingID()
	}
	for _, from := range []source{s.block, s.environment, s.profile} {
		owner, _ := databricks.ParseHost(from.settings["host"]) // With no host, there is no id in it.
		id := cmp.Or(from.settings["workspace_id"], owner.RoutingID())
		inName := target.Host.WorkspaceID()
		// The Databricks CLI writes "none" for no id.
		if id != "" && id != "none" && databricks.IsRoutingID(id) && !from.belongsElsewhere(target.Host) &&
			(inName == "" || inName == id) {
			return id
		}
	}
	return ""
}
