// Package access is the gate that waits until an Azure role works.
package access

import (
	"cmp"
	"context"
	"time"

	"terraform-provider-readiness/internal/canary"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/azure"
	azureaccess "terraform-provider-readiness/internal/service/azure/access"
	"terraform-provider-readiness/wait"
)

// Definition is readiness_access_gate.
var Definition = &gate.Definition{
	Name: "access_gate", NotReady: "Azure access not ready", Timeout: 30 * time.Minute,
	StableFor: 10 * time.Second, StableForNote: ", or to `30s` with a `role_assignment`",
	Description: "Blocks until a new Azure role works. For the caller's own role, it asks the vault, container or " +
		"store itself. For another " +
		"principal's it asks ARM, which is indirect and rests on an API with no public reference. " +
		"A change of checks waits again in place, " +
		"and a change of `triggers` replaces the gate. Plan, refresh, destroy and a change of timing send no request.",
	HasAction: true,
	Subcommand: &gate.Subcommand{Use: "access", Short: "Wait until an Azure role has taken effect",
		Example: `--key-vault '{ url = "https://mine.vault.azure.net" }'`},
	New: func() gate.Spec { return &spec{} },
}

// DefaultStableFor is longer for a role assignment, since each service caches roles and ARM can say yes before it does.
func (s *spec) DefaultStableFor(usual time.Duration) time.Duration {
	if s.hasNoCheck() {
		return 0
	}
	if len(s.assignments.Items) > 0 {
		return 30 * time.Second
	}
	return usual
}

func (s *spec) Needs() gate.Needs { return gate.Needs{Azure: !s.hasNoCheck()} }

// run is what the checks of one wait share.
type run struct {
	client   *azure.Client
	canaries canary.Set
	err      error
}

func (s *spec) checks() (checks gate.Checks[*run]) {
	for _, block := range s.vaults.Items {
		address, kinds := block.Get().url.Get(), block.Get().kinds()
		for _, kind := range kinds {
			name := block.Path().String()
			if len(kinds) > 1 {
				name += "[" + kind + "]"
			}
			checks.Cheap(name, kind+" in "+address.String(), func(r *run) wait.Probe {
				return azureaccess.KeyVault(r.client, address, kind)
			})
		}
	}
	for _, block := range s.containers.Items {
		target, mustExist := block.Get().url.Get(), block.Get().mustExist.Or(true)
		checks.Cheap(block.Path().String(), target.URL.String(), func(r *run) wait.Probe {
			return azureaccess.ListContainer(r.client, target, mustExist)
		})
		checks.MarkIndirect(!mustExist)
		if block.Get().write.Get() {
			checks.Write(block.Path().String()+"[write]", target.URL.String(), func(r *run) wait.Probe {
				return r.canaries.Add(azureaccess.BlobCanary(r.client, target, mustExist))
			})
			checks.MarkIndirect(!mustExist)
		}
	}
	for _, block := range s.stores.Items {
		address := block.Get().url.Get()
		// It is not cheap: a store of the free tier takes 1,000 requests a day.
		checks.Read(block.Path().String(), address.String(), func(r *run) wait.Probe {
			return azureaccess.AppConfiguration(r.client, address)
		})
	}
	for _, block := range s.assignments.Items {
		a := block.Get()
		checks.Read(block.Path().String(), a.id.Get().String(), func(r *run) wait.Probe {
			attempt, err := azureaccess.RoleAssignment(r.client, a.id.Get(), a.actions.Values(), a.dataActions.Values())
			r.err = cmp.Or(r.err, err)
			return attempt
		})
		checks.MarkIndirect(true)
	}
	return checks
}

func (s *spec) CheckNames() []string { return s.checks().Names() }

func (s *spec) Targets() (targets []string) {
	for _, v := range s.vaults.Values() {
		targets = append(targets, httpcall.WithoutQuery(v.url.Get()))
	}
	for _, c := range s.containers.Values() {
		targets = append(targets, httpcall.WithoutQuery(c.url.Get().URL))
	}
	for _, store := range s.stores.Values() {
		targets = append(targets, httpcall.WithoutQuery(store.url.Get()))
	}
	for _, a := range s.assignments.Values() {
		targets = append(targets, a.id.Get().String())
	}
	return targets
}

func (s *spec) Prepare(request gate.Request) (job gate.Job, err error) {
	if s.hasNoCheck() {
		// Unlike NoWait, a check that passes keeps min_wait, so that a trial never opens sooner than its sleep.
		pass := func(context.Context) wait.Observation {
			return wait.Observation{Verdict: wait.Ready, State: "nothing to check"}
		}
		return gate.Job{Checks: []observe.Check{{Name: "allow_empty", Probe: pass}}}, nil
	}
	credential, err := request.Env.Azure()
	if err != nil {
		return job, err
	}
	r := &run{client: credential.Client}
	job = gate.Job{Checks: s.checks().Bind(r), Finish: func(ctx context.Context, _ bool) gate.Completion {
		return gate.Completion{Warnings: r.canaries.Cleanup(ctx)}
	}}
	return job, r.err
}
