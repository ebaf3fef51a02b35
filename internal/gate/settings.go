package gate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/service/aws"
	"terraform-provider-readiness/internal/service/azure/auth"
	dbauth "terraform-provider-readiness/internal/service/databricks/auth"
	"terraform-provider-readiness/internal/usertext"
)

type text = config.Value[string]

// Settings is the provider block.
type Settings struct {
	root                              config.Node
	databricks, azure, aws            config.Node
	databricksTexts, azureTexts       map[string]*text
	databricksFlags, azureFlags       map[string]*config.Value[bool]
	databricksLists                   map[string]*config.List[string]
	region, profile, roleARN          text
	externalID, sessionName, endpoint text
	accessKey, secretKey, token       text
	configFiles, credentialsFiles     config.List[string]
	skipDrain                         config.Value[bool]
	caFile, onFailure                 text
	progressFile, traceFile           text
}

// ReadSettings parses the provider block, which may be unknown or hold unknown values.
func ReadSettings(object cty.Value) (*Settings, config.Problems) {
	var problems config.Problems
	s := &Settings{}
	s.root = config.Read(object, s.Arguments(), &problems)
	return s, problems
}

// AWSRegion parses a region's name.
var AWSRegion = config.Matching(`[a-z]+(-[a-z]+)+-\d+`, "eu-central-1")

// Arguments declares the provider block.
func (s *Settings) Arguments() []config.Argument {
	return []config.Argument{
		config.Block(&s.databricks, "databricks", "Databricks sign-in. Each gate names its own host. "+
			variableRule(databricksPrefix), s.databricksArguments()...),
		config.Block(&s.azure, "azure",
			"Azure sign-in, for ARM and for Azure workspaces with no Databricks credentials. "+variableRule(azurePrefix),
			s.azureArguments()...),
		config.Block(&s.aws, "aws",
			"AWS sign-in, for the drain gate.",
			config.String(&s.region, "region", blankOr(AWSRegion), readFrom("The region of gates that name none.", "AWS_REGION")),
			config.String(&s.profile, "profile", config.Trimmed, readFrom("A profile in the shared files.", "AWS_PROFILE")),
			config.Strings(&s.configFiles, "shared_config_files", config.NonBlank,
				readFrom("Files in place of `~/.aws/config`.", "AWS_CONFIG_FILE")),
			config.Strings(&s.credentialsFiles, "shared_credentials_files", config.NonBlank,
				readFrom("Files in place of `~/.aws/credentials`.", "AWS_SHARED_CREDENTIALS_FILE")),
			config.String(&s.roleARN, "role_arn", config.Trimmed, "A role to assume."),
			config.String(&s.externalID, "external_id", config.Trimmed, "The external id for `role_arn`."),
			config.String(&s.sessionName, "session_name", blankOr(config.Matching(`[\w+=,.@-]{2,64}`, "deploy-42")),
				"The session's name for `role_arn`, by default `"+aws.DefaultSessionName+"`."),
			config.String(&s.accessKey, "access_key", config.Trimmed, readFrom("A static key's id.", "AWS_ACCESS_KEY_ID")),
			config.String(&s.secretKey, "secret_key", config.Trimmed, readFrom("The key's secret.", "AWS_SECRET_ACCESS_KEY")).Sensitive(),
			config.String(&s.token, "token", config.Trimmed, readFrom("A session token.", "AWS_SESSION_TOKEN")).Sensitive(),
			config.String(&s.endpoint, "endpoint", blankOr(urlText),
				readFrom("Another endpoint for EC2 and STS.", "AWS_ENDPOINT_URL")),
		),
		config.Bool(&s.skipDrain, "skip_drain",
			"Skip every wait on destroy, with a warning. `READINESS_SKIP_DRAIN=true` does so even if this is false."),
		config.String(&s.progressFile, "progress_file", config.Trimmed, readFrom("A file to append progress to, "+
			"or `/dev/tty`. A write error never fails a wait.", "READINESS_PROGRESS_FILE")),
		config.String(&s.traceFile, "trace_file", config.Trimmed, readFrom("A file to append traces to, "+
			"for `readiness report` and bug reports. A write error never fails a wait.", "READINESS_TRACE_FILE")),
		config.String(&s.onFailure, "on_failure", blankOr(parseOnFailure), readFrom("The gates' default: `fail` or `warn`. "+
			"The mount cluster, and `readiness_lro_wait` with `start` or `export`, ignore it.", onFailureVariable)),
		config.String(&s.caFile, "ca_file", config.Verbatim, "A PEM file of root certificates to trust beside the system's."),
	}
}

// settingParsers holds those that need more than trimming.
var settingParsers = map[string]config.Parser[string]{
	"auth_type":                       config.OneOf(dbauth.AuthTypes...),
	"workspace_id":                    config.Matching(`[\w-]+`, "1234567890123456"),
	"azure_environment":               auth.ParseEnvironment,
	"environment":                     auth.ParseEnvironment,
	"active_directory_authority_host": urlText,
	"resource_manager_endpoint":       urlText,
	"oidc_request_url":                urlText,
}

func setting(targets map[string]*text, name, description string, secret bool) config.Argument {
	parse := config.Trimmed
	if own, found := settingParsers[name]; found {
		parse = blankOr(own)
	}
	targets[name] = new(text)
	argument := config.String(targets[name], name, parse, description)
	argument.IsSensitive = secret
	return argument
}

func (s *Settings) databricksArguments() (arguments []config.Argument) {
	s.databricksTexts, s.databricksFlags = map[string]*text{}, map[string]*config.Value[bool]{}
	s.databricksLists = map[string]*config.List[string]{}
	for _, known := range dbauth.KnownSettings {
		description := readFrom(known.About, unlessByRule(databricksPrefix, known.Name, known.Variables())...)
		switch {
		case known.List:
			s.databricksLists[known.Name] = new(config.List[string])
			arguments = append(arguments, config.Strings(s.databricksLists[known.Name], known.Name, config.NonBlank, description))
		case known.Flag:
			s.databricksFlags[known.Name] = new(config.Value[bool])
			arguments = append(arguments, config.Bool(s.databricksFlags[known.Name], known.Name, description))
		default:
			arguments = append(arguments, setting(s.databricksTexts, known.Name, description, known.Secret))
		}
	}
	return arguments
}

func (s *Settings) azureArguments() (arguments []config.Argument) {
	s.azureTexts, s.azureFlags = map[string]*text{}, map[string]*config.Value[bool]{}
	for _, known := range auth.KnownSettings {
		description := readFrom(known.About, unlessByRule(azurePrefix, known.Name, known.Variables())...)
		if known.Flag {
			s.azureFlags[known.Name] = new(config.Value[bool])
			arguments = append(arguments, config.Bool(s.azureFlags[known.Name], known.Name, description))
		} else {
			arguments = append(arguments, setting(s.azureTexts, known.Name, description, known.Secret))
		}
	}
	return arguments
}

func readFrom(description string, variables ...string) string {
	if len(variables) == 0 {
		return description
	}
	return fmt.Sprintf("%s Variable: %s.", description, config.CodeList(variables))
}

const databricksPrefix, azurePrefix = "DATABRICKS_", "ARM_"

// variableRule saves naming the variable of each setting in a block.
func variableRule(prefix string) string {
	return "Settings that name no variable are read from one such as `" + prefix + "CLIENT_ID` for `client_id`."
}

// unlessByRule leaves out a variable that variableRule covers.
func unlessByRule(prefix, name string, variables []string) []string {
	if slices.Equal(variables, []string{prefix + strings.ToUpper(name)}) {
		return nil
	}
	return variables
}

// blankOr lets a blank setting fall back to its variable, as in the other providers.
func blankOr(parse config.Parser[string]) config.Parser[string] {
	return func(given string) (string, error) {
		if given = usertext.Trim(given); given == "" {
			return "", nil
		}
		return parse(given)
	}
}

func urlText(given string) (string, error) {
	_, err := httpcall.ParseURL(given)
	return given, err
}

func values(texts map[string]*text) map[string]string {
	all := map[string]string{}
	for name, value := range texts {
		all[name] = value.Get()
	}
	return all
}

// forDatabricks takes false for not set, as the Databricks provider does.
func (s *Settings) forDatabricks() dbauth.Settings {
	settings := values(s.databricksTexts)
	for name, list := range s.databricksLists {
		settings[name] = strings.Join(list.Values(), ",")
	}
	for name, on := range s.databricksFlags {
		if on.Get() {
			settings[name] = "true"
		}
	}
	return settings
}

func (s *Settings) forAzure() auth.Settings {
	settings := values(s.azureTexts)
	for name, on := range s.azureFlags {
		if on.IsKnown() {
			settings[name] = strconv.FormatBool(on.Get())
		}
	}
	return settings
}

func (s *Settings) forAWS() aws.Settings {
	return aws.Settings{Region: s.region.Get(), Profile: s.profile.Get(), RoleARN: s.roleARN.Get(), ExternalID: s.externalID.Get(),
		AccessKey: s.accessKey.Get(), SecretKey: s.secretKey.Get(), Token: s.token.Get(), Endpoint: s.endpoint.Get(),
		SessionName: s.sessionName.Get(), ConfigFiles: s.configFiles.Values(), CredentialsFiles: s.credentialsFiles.Values()}
}
