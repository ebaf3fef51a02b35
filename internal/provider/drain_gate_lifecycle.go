package provider

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-readiness/internal/aws"
	"terraform-provider-readiness/internal/databricks"
	"terraform-provider-readiness/internal/wait"
)

// drainResource waits in Delete, which sees only state and the provider block.
type drainResource struct{ gateResource }

const skipAdvice = "Nothing above the gate was destroyed, and a second destroy resumes. To go on without waiting, set READINESS_SKIP_DRAIN=true."

func (r *drainResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state, w := unchecked(req.State.Raw), waiter{env: r.env, diags: &resp.Diagnostics}
	skip, err := r.env.skipsDrain()
	if skip {
		w.warn("The drain was skipped. skip_drain or READINESS_SKIP_DRAIN is set, so machines may still be running.")
		return
	}
	s := r.kind.readSpec(state)
	s.kind.complaint = "Compute not drained"
	w.run(ctx, s, onDelete, func() (job, error) {
		if err != nil {
			return job{}, err
		}
		return readDrainGate(state).drain(r.env)
	})
}

func (g drainGate) checkNames() (names []string) {
	if g.workspace != nil {
		names = append(names, "clusters", "instance_pools", "sql_warehouses", "admin")
	}
	if g.network != nil {
		names = append(names, "network", "instances", "network_interfaces")
	}
	for i := range g.azureSubnets {
		names = append(names, fmt.Sprintf("azure_subnet[%d]", i))
	}
	return names
}

// drainTargets are the open connections, and a check for each thing that must empty.
type drainTargets struct {
	job
	session *databricks.Session
	ec2     *aws.Drain
}

// open sets terminate going only for a destroy.
func (g drainGate) open(env *environment, destroying bool) (t drainTargets, err error) {
	if g.workspace != nil {
		if t.session, err = env.openDatabricks(*g.workspace); err != nil {
			return t, err
		}
		t.checks, t.warnings = t.session.ComputeChecks(), []string{t.session.Withheld}
	}
	if g.network != nil {
		client, err := env.client()
		if err != nil {
			return t, err
		}
		settings := env.awsSettings
		settings.Region = cmp.Or(g.region, settings.Region)
		if t.ec2, err = aws.Watch(client, settings, *g.network); err != nil {
			return t, err
		}
		var reaper *aws.Reaper
		if destroying && g.terminate != nil && t.session != nil {
			reaper = g.terminate
			reaper.Began, reaper.Objection = time.Now(), t.session.Objection
		}
		t.checks = append(t.checks, wait.Check{Name: "instances", Probe: t.ec2.Instances(reaper)})
		if g.interfaces {
			t.checks = append(t.checks, wait.Check{Name: "network_interfaces", Probe: t.ec2.Interfaces})
		}
	}
	for i, subnet := range g.azureSubnets {
		credential, err := env.azure()
		if err != nil {
			return t, err
		}
		drained, err := credential.SubnetDrain(subnet, !destroying)
		if err != nil {
			return t, err
		}
		t.checks = append(t.checks, wait.Check{Name: fmt.Sprintf("azure_subnet[%d]", i), Probe: drained})
	}
	return t, nil
}

// begin makes the drain's own reads, so that a mistake shows today and not at teardown.
func (g drainGate) begin(env *environment, _ arg) (job, error) {
	t, err := g.open(env, false)
	for i, check := range t.checks {
		t.checks[i].Probe = wait.Readable(check.Probe)
	}
	if t.ec2 != nil {
		t.checks = append(t.checks, wait.Check{Name: "network", Probe: t.ec2.Exists})
	}
	if t.session != nil && g.terminate != nil {
		t.checks = append(t.checks, wait.Check{Name: "admin", Probe: t.session.Admin})
	} else if t.session != nil {
		t.finish = func(ctx context.Context, opened bool) (end ending) {
			if opened && t.session.Admin(ctx).State == databricks.NotAdmin {
				end.warnings = []string{"The drain gate may not see all compute. Its caller is not a workspace admin."}
			}
			return end
		}
	}
	return t.job, err
}

func (g drainGate) drain(env *environment) (job, error) {
	t, err := g.open(env, true)
	t.finish = func(ctx context.Context, opened bool) ending {
		end := ending{advice: skipAdvice}
		if opened && t.ec2 != nil && t.ec2.Missing(ctx) {
			end.warnings = []string{"The drained network was not found. If it still exists, these AWS credentials are for another account or region."}
		}
		if g.terminate != nil && len(g.terminate.Terminated) > 0 {
			end.record = []string{fmt.Sprintf("The drain gate terminated %d instances", len(g.terminate.Terminated))}
			for ids := range slices.Chunk(g.terminate.Terminated, 20) {
				end.record = append(end.record, strings.Join(ids, " "))
			}
		}
		return end
	}
	return t.job, err
}
