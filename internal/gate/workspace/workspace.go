// Package workspace is the gate that waits until a Databricks workspace answers.
package workspace

import (
	"cmp"
	"net/netip"
	"time"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/service/databricks"
	dbchecks "terraform-provider-readiness/internal/service/databricks/checks"
)

var (
	urlResult = config.StringResult("url",
		"The scheme, host and port, for building URLs. It is known at plan whenever `host` is.")
	providerHost = config.StringResult("provider_host",
		"`url`, plus `/?o=ID` if `host` had a workspace id. It is known at plan whenever `host` is. "+
			"Give it to the Databricks provider as `host`, to order all of that provider's resources, and to further gates.")
	idResult = config.StringResult("workspace_id",
		"The workspace's id, if the host or a reply gives it. **Give other resources the id from the workspace's own resource "+
			"instead.** Unless `host` or `identity_federation` has the id, this is unknown at plan whenever the gate is replaced, "+
			"which can replace what uses it.")
)

// Definition is readiness_workspace_gate.
var Definition = &gate.Definition{
	Name: "workspace_gate", NotReady: "Workspace not ready", Timeout: 20 * time.Minute, StableFor: 10 * time.Second,
	Paired: true,
	Description: "Blocks until a Databricks workspace has really been answering for a while. A change of target or " +
		"checks waits again in place, and a change of `triggers` replaces the gate. Plan, refresh, destroy and a " +
		"change of timing send no request.",
	Outputs:   []config.Output{urlResult.Output, providerHost.Output, idResult.Output},
	HasAction: true, HasEphemeral: true,
	Subcommand: &gate.Subcommand{Use: "workspace", Short: "Wait until a Databricks workspace answers",
		Example: "--host dbc-1234.cloud.databricks.com --checks jobs,clusters"},
	New: func() gate.Spec { return &spec{} },
}

type spec struct {
	workspace    gate.Workspace
	reads        config.List[string]
	privateCIDRs config.List[netip.Prefix]
	anonymous    config.Value[bool]
	token        config.Value[string]

	canaries, systemSchemas config.List[string]
	metastoreID             config.Value[string]
	principals              principals
	storage                 config.List[storage]
	federation              federation
	grants                  grants
	running                 running
}

var (
	_ gate.Validator      = (*spec)(nil)
	_ gate.CredentialUser = (*spec)(nil)
	_ gate.Writer         = (*spec)(nil)
	_ gate.ResultPlanner  = (*spec)(nil)
)

func (s *spec) Arguments() []config.Argument {
	arguments := append(s.workspace.ArgumentsForWait(),
		config.Strings(&s.reads, "checks", config.OneOf(dbchecks.ReadNames()...), "The APIs that must answer. Defaults to "+
			config.CodeList(dbchecks.DefaultReads)+", with "+config.CodeList(dbchecks.OptionalReads)+
			" as optional checks, which can delay the gate but never fail it. The choices are "+config.CodeList(dbchecks.ReadNames())+
			". An empty list needs some other check beside it."),
		config.Strings(&s.privateCIDRs, "private_cidrs", httpcall.ParseRange,
			"Every address of the host must lie in these before any credential is sent to it. "+
				"It cannot work behind a proxy."),
		config.Bool(&s.anonymous, "anonymous",
			"Send no credentials, and count the API's 401 as up. This proves only the network and the front end."),
		config.String(&s.token, "token_wo", config.NonBlank,
			"A token for this workspace, which wins over the provider's credentials.").WriteOnly(),
		config.Strings(&s.canaries, "canaries", config.OneOf(dbchecks.CanaryNames...),
			"Writes that must succeed, for faults that reads do not show: "+
				config.CodeList(dbchecks.CanaryNames)+". Each makes something harmless under a random "+
				"name, and removes it."),
		config.String(&s.metastoreID, "metastore_id", config.NonBlank,
			"Turns on the `metastore` check, and expects this metastore."),
		config.Strings(&s.systemSchemas, "system_schemas", config.NonBlank,
			"System schemas that must be enabled, or ready to be."),
		config.Blocks(&s.storage, "storage", (*storage).arguments,
			"Storage that Databricks must confirm it can reach. The check writes to the bucket, unless `read_only`."),
		s.principals.argument(), s.federation.argument(), s.grants.argument(),
	)
	return append(arguments, s.running.arguments()...)
}

func (s *spec) Validate(*gate.Config) {
	if !s.anonymous.Get() && !s.anonymous.IsUnknown() {
		s.workspace.RequireTLS()
	}
	for _, entry := range s.storage.Items {
		entry.Get().validate(entry.Node)
	}
	s.grants.validate()
	s.running.validate()

	mayHaveChecks := s.reads.HasUnknown() || s.privateCIDRs.HasUnknown()
	for _, signedIn := range []config.Node{
		s.canaries.Node, s.metastoreID.Node, s.systemSchemas.Node, s.principals.Node, s.storage.Node, s.federation.Node,
		s.token.Node, s.grants.Node, s.running.warehouses.Node, s.running.apps.Node, s.running.servingEndpoints.Node,
	} {
		mayHaveChecks = mayHaveChecks || signedIn.HasUnknown()
		if s.anonymous.Get() && signedIn.IsKnown() && !signedIn.IsEmpty() {
			signedIn.Errorf("it needs credentials, and ${anonymous} sends none. Remove one of the two")
		}
	}
	if len(s.checks()) == 0 && !mayHaveChecks {
		s.reads.Errorf("with no check, the gate would open at once. Name one, or leave it out for the default")
	}
}

func (s *spec) target() databricks.Target {
	target := s.workspace.Target()
	target.Anonymous, target.Token = s.anonymous.Get(), s.token.Get()
	target.PrivateRanges = s.privateCIDRs.Values()
	return target
}

func (s *spec) Needs() (needs gate.Needs) {
	if !s.anonymous.Get() && !s.anonymous.IsUnknown() && s.token.IsNull() {
		needs.Databricks = append(needs.Databricks, s.target())
	}
	if s.federation.IsKnown() {
		needs.Databricks = append(needs.Databricks,
			s.target().Account(s.federation.host.Get(), s.federation.accountID.Get()))
	}
	return needs
}

// PlanTimeResults keeps an id that came from a reply only through an update. A replacement has no prior state,
// and its new triggers may mean a new workspace behind the same host.
func (s *spec) PlanTimeResults(prior *gate.Config) config.Results {
	results, host := config.Results{}, s.workspace.Host
	if host.Pointer() == nil { // A trial goes on with a host that is null or invalid.
		return results
	}
	urlResult.Set(results, host.Get().String())
	providerHost.Set(results, host.Get().WithWorkspaceID())
	if id := cmp.Or(host.Get().WorkspaceID(), s.federation.workspaceID.Get()); id != "" {
		idResult.Set(results, id)
	} else if prior != nil && prior.Spec.(*spec).workspace.Host.Get().Same(host.Get()) &&
		!s.federation.workspaceID.IsUnknown() {
		idResult.Set(results, idResult.Get(prior.Results))
	}
	return results
}
