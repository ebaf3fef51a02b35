package provider

import (
	"errors"
	"fmt"
	"strings"

	"terraform-provider-readiness/internal/databricks"
	"terraform-provider-readiness/internal/wait"
)

// signedInChecks are the arguments that anonymous could not prove.
var signedInChecks = attributes{
	"canaries": optionalList("Writes that must succeed, for faults that reads do not show: " + codeList(databricks.CanaryNames) +
		". Each makes something harmless under a random name, and removes it."),
	"metastore_id":   optionalText("Turns on the `metastore` check, and expects this metastore."),
	"system_schemas": optionalList("System schemas that must be enabled, or ready to be."),
	"principals": optionalObject("Principals that must be in the workspace.", attributes{
		"users":              optionalList("By user name."),
		"groups":             optionalList("By display name."),
		"service_principals": optionalList("By application id, or by display name."),
	}),
	"storage": optionalObjects("Storage that Databricks must confirm it can reach. The check writes to the bucket, unless `read_only`.", attributes{
		"credential":        neededText("The storage credential's name."),
		"url":               optionalText("Such as `s3://lake/`. Required unless `external_location` is given."),
		"external_location": optionalText("The name of the location at that URL, which need not exist yet. Without it, the check is refused once it does."),
		"read_only":         optionalFlag("Try only reads."),
	}),
	"identity_federation": optionalObject("Wait until principals can be assigned to the workspace. "+
		"It signs in for the account host with the provider's credentials, never with a workspace's token.", attributes{
		"account_host": requiredText("Such as `accounts.cloud.databricks.com`."),
		"account_id":   requiredText("The Databricks account."),
		"workspace_id": requiredText("The workspace's numeric id."),
	}),
}

// workspaceCheck is a check before it has its session.
type workspaceCheck struct {
	name   string
	writes bool
	probe  func(*workspaceRun) (wait.Probe, error)
}

// workspaceRun is what the checks of one wait share.
type workspaceRun struct {
	env      *environment
	session  *databricks.Session
	canaries []*databricks.Canary
}

func (g *workspaceGate) add(name string, writes bool, probe func(*databricks.Session) wait.Probe) {
	g.checks = append(g.checks, workspaceCheck{name, writes, func(run *workspaceRun) (wait.Probe, error) { return probe(run.session), nil }})
}

func (g *workspaceGate) readDeepChecks(config arg) {
	if schemas := parseEach(config.field("system_schemas"), filled); len(schemas) > 0 {
		g.add("system_schemas", false, func(s *databricks.Session) wait.Probe { return s.SystemSchemas(schemas) })
	}

	var principals []databricks.Principal
	for i, known := range []func(string) databricks.Principal{databricks.User, databricks.Group, databricks.ServicePrincipal} {
		list := config.field("principals").field([]string{"users", "groups", "service_principals"}[i])
		for _, name := range distinct(parseEach(list, filled)) {
			principals = append(principals, known(name))
		}
	}
	if len(principals) > 0 {
		g.add("principals", false, func(s *databricks.Session) wait.Probe { return s.Principals(principals) })
	}

	if federation := config.field("identity_federation"); federation.present() {
		g.readFederation(federation)
	}
	for i, entry := range config.field("storage").items() {
		storage := readStorage(entry)
		g.add(fmt.Sprintf("storage[%d]", i), true, func(s *databricks.Session) wait.Probe { return s.Reaches(storage) })
	}
	for _, name := range distinct(parseEach(config.field("canaries"), oneOf(databricks.CanaryNames...))) {
		g.checks = append(g.checks, workspaceCheck{"canary[" + name + "]", true, func(run *workspaceRun) (wait.Probe, error) {
			canary := run.session.Canary(name)
			run.canaries = append(run.canaries, canary)
			return canary.Probe, nil
		}})
	}
}

var (
	accountID   = shaped(`[\w-]+`, "an account id")
	workspaceID = shaped(`\d+`, "1234567890123456")
)

func (g *workspaceGate) readFederation(config arg) {
	host := parse(config.field("account_host"), func(text string) (databricks.Host, error) {
		host, err := databricks.ParseHost(text)
		if err == nil {
			err = host.RequireConfidential()
		}
		return host, err
	})
	account, workspace := g.target.Account(host, parse(config.field("account_id"), accountID)), parse(config.field("workspace_id"), workspaceID)
	g.checks = append(g.checks, workspaceCheck{"identity_federation", false, func(run *workspaceRun) (wait.Probe, error) {
		session, err := run.env.openDatabricks(account)
		if err != nil {
			return nil, fmt.Errorf("identity_federation cannot sign in to the account: %w", err)
		}
		return session.Federated(workspace), nil
	}})
}

func readStorage(entry arg) databricks.Storage {
	if entry.present() && !entry.field("external_location").given() {
		entry.needed("url")
	}
	return databricks.Storage{
		Credential: parse(entry.needed("credential"), filled),
		Location:   parse(entry.field("external_location"), filled),
		ReadOnly:   entry.field("read_only").flag(),
		URL: parse(entry.field("url"), func(text string) (string, error) {
			if scheme, rest, _ := strings.Cut(strings.TrimSpace(text), "://"); scheme == "" || rest == "" {
				return "", errors.New("it must be a storage URL, such as s3://lake/, abfss://lake@account.dfs.core.windows.net/ or gs://lake/")
			}
			return strings.TrimSpace(text), nil
		}),
	}
}
