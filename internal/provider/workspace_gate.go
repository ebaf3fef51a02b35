package provider

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-readiness/internal/azure"
	"terraform-provider-readiness/internal/databricks"
	"terraform-provider-readiness/internal/wait"
)

var (
	hostAttribute = requiredText("The workspace, with or without `https://`. A path is ignored, and `?o=123` is sent as the workspace id.")

	azureWorkspaceAttribute = optionalText("The workspace's ARM id. With Azure credentials, it admits a principal that has never signed in.")
)

var workspaceKind = kind{
	name: "workspace_gate", complaint: "Workspace not ready", timeout: 20 * time.Minute, stableFor: 10 * time.Second,
	about: "Blocks until a Databricks workspace has really been answering for a while. A change of target or checks waits again " +
		"in place, and a change of `triggers` replaces the gate. Plan, refresh, destroy and a change of timing send no request.",
	read: readWorkspaceGate,
	attributes: attributes{
		"host":                        hostAttribute,
		"azure_workspace_resource_id": azureWorkspaceAttribute,
		"checks": optionalList("The APIs that must answer. Defaults to " + codeList(databricks.DefaultChecks) +
			". The choices are " + codeList(databricks.CheckNames()) + "."),
		"anonymous": optionalFlag("Send no credentials, and count the API's 401 as up. This proves only the network and the front end."),
		"token_wo":  secretText("A token for this workspace, which wins over the provider's credentials."),

		"url": resultText("The scheme, host and port. It is known at plan whenever `host` is; " +
			"give it to the Databricks provider to order all of that provider's resources."),
		"workspace_id": resultText("The workspace's id, if the host or a reply gives it."),
	},
}

type workspaceGate struct {
	config arg
	target databricks.Target
	checks []string
}

// readWorkspaceTarget reads an object that has host and azure_workspace_resource_id.
func readWorkspaceTarget(config arg, signsIn bool) databricks.Target {
	target := databricks.Target{Host: parse(config.field("host"), func(text string) (databricks.Host, error) {
		host, err := databricks.ParseHost(text)
		switch {
		case err != nil:
		case host.IsAccount():
			err = errors.New("it is the account console. Give the workspace's own address")
		case signsIn:
			err = host.RequireConfidential()
		}
		return host, err
	})}
	target.AzureResourceID = parse(config.field("azure_workspace_resource_id"), azure.ParseResourceID).String()
	return target
}

func readWorkspaceGate(config arg) gate {
	anonymous, token, checks := config.field("anonymous"), config.field("token_wo"), config.field("checks")
	g := workspaceGate{config: config, checks: databricks.DefaultChecks}
	g.target = readWorkspaceTarget(config, !anonymous.flag() && !anonymous.unknown())
	g.target.Anonymous, g.target.Token = anonymous.flag(), parse(token, filled)
	if anonymous.flag() && token.present() {
		token.refuse("anonymous sends no credentials. Remove one of the two")
	}
	if checks.given() {
		g.checks = distinct(parseEach(checks, oneOf(databricks.CheckNames()...)))
		if checks.empty() {
			checks.refuse("with no check, the gate would open at once. Name one, or leave it out for the default")
		}
	}
	return g
}

func (g workspaceGate) checkNames() []string { return g.checks }

func (g workspaceGate) echo(prior arg) results {
	host := g.config.field("host")
	if host.unknown() {
		return results{}
	}
	echoed := results{"url": types.StringValue(g.target.Host.String())}
	if id := g.target.Host.WorkspaceID(); id != "" {
		echoed["workspace_id"] = types.StringValue(id)
	} else if same(prior.field("host"), host) {
		echoed["workspace_id"] = textOrNull(prior.field("workspace_id").text())
	}
	return echoed
}

func (g workspaceGate) begin(env *environment, _ arg) (job, error) {
	session, err := env.openDatabricks(g.target)
	if err != nil {
		return job{}, err
	}
	work := job{warnings: []string{session.Withheld}}
	for _, name := range g.checks {
		work.checks = append(work.checks, wait.Check{Name: name, Probe: session.Read(name)})
	}
	work.finish = func(context.Context, bool) ending {
		return ending{results: results{"workspace_id": textOrNull(session.ReportedID())}}
	}
	return work, nil
}
