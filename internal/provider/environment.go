package provider

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"

	"terraform-provider-readiness/internal/aws"
	"terraform-provider-readiness/internal/azure"
	"terraform-provider-readiness/internal/databricks"
	"terraform-provider-readiness/internal/probe"
)

// environment is the provider block. Files and variables are read at first use, so that they cannot break a plan,
// and a file that the same apply writes is found.
type environment struct {
	secrets            *probe.Redactor
	client             func() (probe.Client, error)
	azure              func() (*azure.Credential, error)
	databricksSettings databricks.Settings
	awsSettings        aws.Settings
	skipDrain          bool
}

// An unknown setting is not an empty one: falling back to the environment could reach the wrong account.
var errUnknownSettings = errors.New("the provider block has a value that is not known yet")

func (p readiness) readEnvironment(config arg) *environment {
	env := &environment{secrets: &probe.Redactor{}, databricksSettings: readDatabricksSettings(config.field("databricks"))}
	env.awsSettings, env.skipDrain = readAWSSettings(config.field("aws")), config.field("skip_drain").flag()
	azureSettings, caFile := readAzureSettings(config.field("azure")), config.field("ca_file").text()

	env.client = sync.OnceValues(func() (probe.Client, error) {
		client := probe.Client{Network: p.network, Secrets: env.secrets, Crowd: probe.NewCrowd(), UserAgent: "terraform-provider-readiness/" + p.version}
		if !config.fullyKnown() {
			return client, errUnknownSettings
		}
		if caFile == "" {
			return client, nil
		}
		pem, err := os.ReadFile(caFile)
		if err == nil {
			client, err = client.WithRoots(string(pem))
		}
		if err != nil {
			return client, fmt.Errorf("the provider's ca_file cannot be used: %w", err)
		}
		return client, nil
	})
	env.azure = sync.OnceValues(func() (*azure.Credential, error) {
		client, err := env.client()
		if err != nil {
			return nil, err
		}
		return azure.NewCredential(client, azureSettings)
	})
	return env
}

func readDatabricksSettings(block arg) databricks.Settings {
	settings := databricks.Settings{}
	for _, setting := range databricks.KnownSettings {
		settings[setting.Name] = strings.TrimSpace(block.field(setting.Name).text())
	}
	if settings["auth_type"] != "" {
		settings["auth_type"] = parse(block.field("auth_type"), oneOf(databricks.AuthTypes...))
	}
	return settings
}

func readAzureSettings(block arg) azure.Settings {
	settings := azure.Settings{}
	for _, setting := range azure.KnownSettings {
		if value := block.field(setting.Name); !setting.Flag {
			settings[setting.Name] = value.text()
		} else if value.present() {
			settings[setting.Name] = strconv.FormatBool(value.flag())
		}
	}
	parse(block.field("environment"), azure.ParseEnvironment)
	for _, name := range []string{"active_directory_authority_host", "resource_manager_endpoint", "oidc_request_url"} {
		if settings[name] != "" {
			parse(block.field(name), probe.ParseURL)
		}
	}
	return settings
}

func readAWSSettings(block arg) aws.Settings {
	text := func(name string) string { return strings.TrimSpace(block.field(name).text()) }
	settings := aws.Settings{Profile: text("profile"), RoleARN: text("role_arn"), ExternalID: text("external_id"),
		AccessKey: text("access_key"), SecretKey: text("secret_key"), Token: text("token"), Endpoint: text("endpoint")}
	if text("region") != "" {
		settings.Region = parse(block.field("region"), awsRegion)
	}
	if settings.Endpoint != "" {
		parse(block.field("endpoint"), probe.ParseURL)
	}
	return settings
}

func (e *environment) skipsDrain() (bool, error) {
	text := strings.TrimSpace(os.Getenv("READINESS_SKIP_DRAIN"))
	if e.skipDrain || text == "" {
		return e.skipDrain, nil
	}
	skip, err := strconv.ParseBool(text)
	if err != nil {
		return false, errors.New("READINESS_SKIP_DRAIN must be true or false")
	}
	return skip, nil
}

func (e *environment) openDatabricks(target databricks.Target) (*databricks.Session, error) {
	client, err := e.client()
	if err != nil {
		return nil, err
	}
	return databricks.Access{Client: client, Settings: e.databricksSettings, Azure: e.azure}.Open(target)
}
