// Package account is the gate that waits on a Databricks account, where no workspace need exist yet.
package account

import (
	"context"
	"time"

	"terraform-provider-readiness/internal/databricks"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/wait"
)

// Definition is readiness_account_gate.
var Definition = &gate.Definition{
	Name: "account_gate", NotReady: "Databricks account not ready", Timeout: 20 * time.Minute, StableFor: 5 * time.Second,
	Description: "Blocks until a Databricks account accepts a new AWS role, or shows a workspace's metastore, identity federation or private " +
		"endpoint. It needs an account admin. A change of target or checks waits again in place, and a change of `triggers` replaces the gate. " +
		"Plan, refresh, destroy and a change of timing send no request.",
	New: func() gate.Spec { return &spec{} },
}

// run is what the checks of one wait share.
type run struct {
	account  *databricks.Session
	canaries probe.Canaries
}

func (s *spec) checks() (checks gate.Checks[*run]) {
	workspace := s.workspaceID.Get()
	if s.roleARN.IsKnown() {
		checks.Write("cross_account_role", s.roleARN.Get(), func(r *run) wait.Probe {
			return r.canaries.Add(r.account.CrossAccountRole(s.roleARN.Get()))
		})
	}
	if s.workspaceID.IsKnown() {
		checks.Read("permission_assignments", "workspace "+workspace, func(r *run) wait.Probe { return r.account.PermissionAssignments(workspace) })
	}
	if s.metastoreID.IsKnown() {
		checks.Read("metastore", "workspace "+workspace, func(r *run) wait.Probe { return r.account.MetastoreAssignment(workspace, s.metastoreID.Get()) })
	}
	for _, block := range s.endpointRules.Items {
		rule := block.Get().rule()
		checks.Read(block.Path().String(), "rule "+rule.RuleID+" of "+rule.ConfigID, func(r *run) wait.Probe { return r.account.PrivateEndpointRule(rule) })
	}
	return checks
}

func (s *spec) CheckNames() []string { return s.checks().Names() }

func (s *spec) target() databricks.Target {
	return databricks.Target{Host: s.host.Get(), AccountID: s.accountID.Get(), Token: s.token.Get(), IsAccount: true}
}

func (s *spec) Needs() (needs gate.Needs) {
	if s.token.IsNull() {
		needs.Databricks = append(needs.Databricks, s.target())
	}
	return needs
}

func (s *spec) Apply(request gate.Request) (gate.Job, error) {
	session, err := request.Env.Databricks(s.target())
	if err != nil {
		return gate.Job{}, err
	}
	r := &run{account: session}
	return gate.Job{Checks: s.checks().Bind(r), Warnings: []string{session.Withheld}, Finish: func(ctx context.Context, _ bool) gate.Result {
		return gate.Result{Warnings: r.canaries.Cleanup(ctx)}
	}}, nil
}
