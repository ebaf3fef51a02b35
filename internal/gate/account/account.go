// Package account is the gate that waits on a Databricks account, where no workspace need exist yet.
package account

import (
	"context"
	"time"

	"terraform-provider-readiness/internal/canary"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/service/databricks"
	dbchecks "terraform-provider-readiness/internal/service/databricks/checks"
	"terraform-provider-readiness/wait"
)

// Definition is readiness_account_gate.
var Definition = &gate.Definition{
	Name: "account_gate", NotReady: "Databricks account not ready", Timeout: 20 * time.Minute, StableFor: 5 * time.Second,
	Description: "Blocks until a Databricks account accepts a new AWS role, or shows a workspace's metastore, " +
		"identity federation or private endpoint. It needs an account admin. A change of target or checks waits again " +
		"in place, and a change of `triggers` replaces the gate. Plan, refresh, destroy and a change of timing send " +
		"no request.",
	HasAction: true,
	Subcommand: &gate.Subcommand{Use: "account",
		Short:   "Wait until a Databricks account accepts a role, a workspace or an endpoint",
		Example: "--host accounts.cloud.databricks.com --workspace-id 1234"},
	New: func() gate.Spec { return &spec{} },
}

// run is what the checks of one wait share.
type run struct {
	account  dbchecks.Account
	canaries canary.Set
}

func (s *spec) checks() (checks gate.Checks[*run]) {
	workspace := s.workspaceID.Get()
	if s.roleARN.IsKnown() {
		checks.Write("cross_account_role", s.roleARN.Get(), func(r *run) wait.Probe {
			return r.canaries.Add(r.account.CrossAccountRole(s.roleARN.Get()))
		})
	}
	if s.workspaceID.IsKnown() {
		checks.Cheap("permission_assignments", "workspace "+workspace,
			func(r *run) wait.Probe { return r.account.PermissionAssignments(workspace) })
		checks.MarkIndirect(true)
	}
	if s.metastoreID.IsKnown() {
		checks.Cheap("metastore", "workspace "+workspace,
			func(r *run) wait.Probe { return r.account.MetastoreAssignment(workspace, s.metastoreID.Get()) })
	}
	for _, block := range s.endpointRules.Items {
		rule := block.Get().rule()
		checks.Cheap(block.Path().String(), "rule "+rule.RuleID+" of "+rule.ConfigID,
			func(r *run) wait.Probe { return r.account.PrivateEndpointRule(rule) })
	}
	return checks
}

func (s *spec) CheckNames() []string { return s.checks().Names() }

// Targets ends with the console, which all of an account's gates share.
func (s *spec) Targets() []string {
	targets := []string{s.roleARN.Get(), s.workspaceID.Get()}
	for _, block := range s.endpointRules.Values() {
		targets = append(targets, block.rule().RuleID)
	}
	return append(targets, s.host.Get().String())
}

func (s *spec) target() databricks.Target {
	return databricks.Target{Host: s.host.Get(), AccountID: s.accountID.Get(), Token: s.token.Get(), IsAccount: true}
}

func (s *spec) Needs() (needs gate.Needs) {
	if s.token.IsNull() {
		needs.Databricks = append(needs.Databricks, s.target())
	}
	return needs
}

func (s *spec) Prepare(request gate.Request) (gate.Job, error) {
	session, err := request.Env.Databricks(s.target())
	if err != nil {
		return gate.Job{}, err
	}
	r := &run{account: dbchecks.Account{Session: session}}
	finish := func(ctx context.Context, _ bool) gate.Completion {
		return gate.Completion{Warnings: r.canaries.Cleanup(ctx)}
	}
	return gate.Job{Checks: s.checks().Bind(r), Warnings: []message.Warning{session.Withheld}, Finish: finish}, nil
}
