package workspace

import (
	"context"
	"slices"

	"terraform-provider-readiness/internal/canary"
	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/message"
	dbchecks "terraform-provider-readiness/internal/service/databricks/checks"
	"terraform-provider-readiness/wait"
)

// run is what the checks of one wait share.
type run struct {
	workspace dbchecks.Workspace
	// account has no session without identity_federation.
	account  dbchecks.Account
	canaries canary.Set
}

func (s *spec) checks() (checks gate.Checks[*run]) {
	host := s.workspace.Host.Get().String()
	if len(s.privateCIDRs.Items) > 0 {
		checks.Read("private_cidrs", host, func(r *run) wait.Probe { return r.workspace.PrivateAddress })
	}
	reads := s.reads.Values()
	if s.reads.IsNull() {
		reads = slices.Clone(dbchecks.DefaultReads)
	}
	if s.metastoreID.IsKnown() {
		reads = append(reads, "metastore")
	}
	for _, name := range config.Distinct(reads) {
		add := checks.Cheap
		if dbchecks.UsesSCIM(name) {
			add = checks.Read
		}
		add(name, host, func(r *run) wait.Probe { return r.workspace.Read(name) })
	}
	// With no credentials, these would show only the front end again.
	if s.reads.IsNull() && !s.anonymous.Get() {
		for _, name := range dbchecks.OptionalReads {
			checks.Optional(name, host, func(r *run) wait.Probe { return r.workspace.OptionalRead(name) })
		}
	}
	if schemas := s.systemSchemas.Values(); len(schemas) > 0 {
		checks.Read("system_schemas", host, func(r *run) wait.Probe { return r.workspace.SystemSchemas(schemas) })
	}
	if principals := s.principals.all(); len(principals) > 0 {
		checks.Read("principals", host, func(r *run) wait.Probe { return r.workspace.Principals(principals) })
		checks.MarkIndirect(true)
	}
	s.grants.addTo(&checks)
	if s.federation.IsKnown() {
		id := s.federation.workspaceID.Get()
		checks.Read("identity_federation", "workspace "+id+" at "+s.federation.host.Get().String(),
			func(r *run) wait.Probe { return r.account.PermissionAssignments(id) })
		checks.MarkIndirect(true)
	}
	s.running.addChecks(&checks, host)
	for _, entry := range s.storage.Items {
		checks.Write(entry.Path().String(), entry.Get().target(),
			func(r *run) wait.Probe { return r.workspace.ValidateStorage(entry.Get().request()) })
		checks.MarkIndirect(!entry.Get().credential.IsKnown())
	}
	for _, name := range config.Distinct(s.canaries.Values()) {
		checks.Write("canary["+name+"]", host,
			func(r *run) wait.Probe { return r.canaries.Add(r.workspace.Canary(name)) })
	}
	return checks
}

func (s *spec) CheckNames() []string { return s.checks().Names() }

func (s *spec) Targets() []string { return []string{s.workspace.Host.Get().String()} }

func (s *spec) Prepare(request gate.Request) (job gate.Job, err error) {
	r, target := &run{workspace: dbchecks.Workspace{MetastoreID: s.metastoreID.Get()}}, s.target()
	if r.workspace.Session, err = request.Env.Databricks(target); err != nil {
		return job, err
	}
	if s.federation.IsKnown() {
		account := target.Account(s.federation.host.Get(), s.federation.accountID.Get())
		if r.account.Session, err = request.Env.Databricks(account); err != nil {
			return job, message.Errorf("${identity_federation} cannot sign in to the account: %v", err)
		}
	}
	return gate.Job{Checks: s.checks().Bind(r), Warnings: []message.Warning{r.workspace.Withheld}, Finish: r.finish}, nil
}

func (r *run) finish(ctx context.Context, _ bool) gate.Completion {
	result := gate.Completion{Results: config.Results{}, Warnings: r.canaries.Cleanup(ctx)}
	idResult.Set(result.Results, r.workspace.ReportedID())
	return result
}

func (s *spec) Writes() (arguments []config.Node) {
	if len(s.canaries.Items) > 0 {
		arguments = append(arguments, s.canaries.Node)
	}
	for _, entry := range s.storage.Items {
		if readOnly := entry.Get().readOnly; !readOnly.Get() && !readOnly.IsUnknown() {
			arguments = append(arguments, entry.Node)
		}
	}
	return arguments
}
