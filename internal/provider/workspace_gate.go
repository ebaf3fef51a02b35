package provider

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"terraform-provider-readiness/internal/azure"
	"terraform-provider-readiness/internal/databricks"
	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/wait"
)

var (
	hostAttribute = requiredText("The workspace, with or without `https://`. A path is ignored, and `?o=123` is sent as the workspace id.")

	azureWorkspaceAttribute = optionalText("The workspace's ARM id. With Azure credentials, it admits a principal that has never signed in.")
)

var workspaceKind = kind{
	name: "workspace_gate", complaint: "Workspace not ready", timeout: 20 * time.Minute, stableFor: 10 * time.Second, movable: true,
	about: "Blocks until a Databricks workspace has really been answering for a while. A change of target or checks waits again " +
		"in place, and a change of `triggers` replaces the gate. Plan, refresh, destroy and a change of timing send no request.",
	read: readWorkspaceGate,
	attributes: joined(signedInChecks, attributes{
		"host":                        hostAttribute,
		"azure_workspace_resource_id": azureWorkspaceAttribute,
		"checks": optionalList("The APIs that must answer. Defaults to " + codeList(databricks.DefaultChecks) +
			". The choices are " + codeList(databricks.CheckNames()) + ". An empty list needs some other check beside it."),
		"private_cidrs": optionalList("Every address of the host must lie in these before any credential is sent to it. It cannot work behind a proxy."),
		"anonymous":     optionalFlag("Send no credentials, and count the API's 401 as up. This proves only the network and the front end."),
		"token_wo":      secretText("A token for this workspace, which wins over the provider's credentials."),

		"url": resultText("The scheme, host and port. It is known at plan whenever `host` is; " +
			"give it to the Databricks provider to order all of that provider's resources."),
		"workspace_id": resultText("The workspace's id, if the host or a reply gives it."),
	}),
}

type workspaceGate struct {
	config arg
	target databricks.Target
	checks []workspaceCheck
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
	anonymous, checks := config.field("anonymous"), config.field("checks")
	g := workspaceGate{config: config, target: readWorkspaceTarget(config, !anonymous.flag() && !anonymous.unknown())}
	g.target.Anonymous, g.target.Token = anonymous.flag(), parse(config.field("token_wo"), filled)
	g.target.PrivateRanges = parseEach(config.field("private_cidrs"), probe.ParseRange)
	if len(g.target.PrivateRanges) > 0 {
		g.add("private_cidrs", false, func(s *databricks.Session) wait.Probe { return s.PrivateAddress })
	}

	reads := databricks.DefaultChecks
	if checks.given() {
		reads = parseEach(checks, oneOf(databricks.CheckNames()...))
	}
	if g.target.MetastoreID = parse(config.field("metastore_id"), filled); g.target.MetastoreID != "" {
		reads = append(slices.Clone(reads), "metastore")
	}
	for _, name := range distinct(reads) {
		g.add(name, false, func(s *databricks.Session) wait.Probe { return s.Read(name) })
	}
	g.readDeepChecks(config)

	unknownChecks := !checks.fullyKnown() || !config.field("private_cidrs").fullyKnown()
	for _, name := range append(sortedKeys(signedInChecks), "token_wo") {
		setting := config.field(name)
		unknownChecks = unknownChecks || !setting.fullyKnown()
		if g.target.Anonymous && setting.present() && !setting.empty() {
			setting.refuse("it needs credentials, and anonymous sends none. Remove one of the two")
		}
	}
	if len(g.checks) == 0 && !unknownChecks {
		checks.refuse("with no check, the gate would open at once. Name one, or leave it out for the default")
	}
	return g
}

func (g workspaceGate) checkNames() (names []string) {
	for _, check := range g.checks {
		names = append(names, check.name)
	}
	return names
}

func (g workspaceGate) echo(prior arg) results {
	host, federatedID := g.config.field("host"), g.config.field("identity_federation").field("workspace_id")
	if host.unknown() {
		return results{}
	}
	echoed := results{"url": textOrNull(g.target.Host.String())}
	if id := cmp.Or(g.target.Host.WorkspaceID(), parse(federatedID, workspaceID)); id != "" {
		echoed["workspace_id"] = textOrNull(id)
	} else if same(prior.field("host"), host) && !federatedID.unknown() {
		echoed["workspace_id"] = textOrNull(prior.field("workspace_id").text())
	}
	return echoed
}

func (g workspaceGate) begin(env *environment, _ arg) (job, error) {
	session, err := env.openDatabricks(g.target)
	if err != nil {
		return job{}, err
	}
	run, work := &workspaceRun{env: env, session: session}, job{warnings: []string{session.Withheld}}
	for _, check := range g.checks {
		attempt, err := check.probe(run)
		if err != nil {
			return job{}, err
		}
		work.checks = append(work.checks, wait.Check{Name: check.name, Probe: attempt, Writes: check.writes})
	}
	work.finish = func(ctx context.Context, _ bool) ending {
		end := ending{results: results{"workspace_id": textOrNull(session.ReportedID())}, warnings: make([]string, len(run.canaries))}
		var cleaning sync.WaitGroup // One that hangs must not use up the others' time.
		for i, canary := range run.canaries {
			cleaning.Go(func() { end.warnings[i] = canary.Finish(ctx) })
		}
		cleaning.Wait()
		return end
	}
	return work, nil
}
