// Package drain is the gate that holds a destroy until the compute is gone.
package drain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/aws"
	"terraform-provider-readiness/internal/service/azure/subnet"
	dbchecks "terraform-provider-readiness/internal/service/databricks/checks"
	"terraform-provider-readiness/wait"
)

// Definition is readiness_drain_gate.
var Definition = &gate.Definition{
	Name: "drain_gate", NotReady: "Drain gate cannot read its targets", NotDestroyed: "Compute not drained",
	Timeout: 30 * time.Minute, StableFor: 10 * time.Second,
	Skipped: message.Warning{Summary: "The drain was skipped",
		Detail: "${provider.skip_drain} or READINESS_SKIP_DRAIN is set, so machines may still be running."},
	Description: "Holds a destroy until the compute is really gone. " +
		"Create and update only check that the targets exist and can be read. " +
		"A change of `triggers` replaces the gate, and so drains first; no other change does. " +
		"Its credentials, and `skip_drain`, are in the provider block.",
	TriggersDescription: "A change replaces the gate, and so drains its old targets first. " +
		"Give it the ids of the workspace or network that it guards. " +
		"Adding triggers to a gate that has none, or removing them all, does not drain.",
	Subcommand: &gate.Subcommand{Use: "drain", Short: "Wait until a workspace's compute is gone",
		Example: `--aws '{ subnet_ids = ["subnet-0123abcd"] }'`},
	Outputs: []config.Output{awsAccount.Output, awsRegion.Output},
	New:     func() gate.Spec { return &spec{} },
}

func (*spec) Lifecycle() gate.Lifecycle { return gate.WaitsOnDestroy }

// connections has a nil for each target that the gate does not have.
type connections struct {
	workspace  dbchecks.Workspace
	ec2        *aws.Drain
	arm        *subnet.Reader
	terminator *aws.Terminator
}

// connect signs in to each target. If recorded has an AWS account and region, it insists on those.
func (s *spec) connect(env *gate.Environment, recorded config.Results) (c connections, warnings []message.Warning, err error) {
	if s.databricks.IsKnown() {
		if c.workspace.Session, err = env.Databricks(s.workspace.Target()); err != nil {
			return c, nil, err
		}
		warnings = []message.Warning{c.workspace.Withheld}
	}
	if s.aws.IsKnown() {
		if c.ec2, err = env.EC2(cmp.Or(awsRegion.Get(recorded), s.aws.region.Get()), s.aws.network()); err != nil {
			return c, nil, err
		}
		c.ec2.RequireAccount(awsAccount.Get(recorded))
	}
	if s.azure.IsKnown() {
		credential, err := env.Azure()
		if err != nil {
			return c, nil, err
		}
		if c.arm, err = subnet.NewReader(credential.Client); err != nil {
			return c, nil, err
		}
	}
	return c, warnings, nil
}

// emptyChecks pass when their target is empty.
func (s *spec) emptyChecks(subnetsMustExist bool) (checks gate.Checks[connections]) {
	if s.databricks.IsKnown() {
		for _, compute := range dbchecks.Compute {
			checks.Read(compute.Name, s.workspace.Host.Get().String(), func(c connections) wait.Probe {
				return compute.Bind(c.workspace)
			})
		}
	}
	if s.aws.IsKnown() {
		checks.Read("instances", s.aws.network().String(), func(c connections) wait.Probe {
			if c.terminator != nil {
				return c.terminator.ListAndTerminate
			}
			return c.ec2.Instances
		})
	}
	if s.aws.interfaces.Get() {
		checks.Read("network_interfaces", s.aws.network().String(), func(c connections) wait.Probe {
			return c.ec2.Interfaces
		})
	}
	for i, id := range s.azureSubnets.Values() {
		checks.Read(fmt.Sprintf("azure_subnet[%d]", i), id.String(), func(c connections) wait.Probe {
			return c.arm.Drained(id, subnetsMustExist)
		})
	}
	return checks
}

func (s *spec) CheckNames() []string {
	names := s.emptyChecks(false).Names()
	if s.databricks.IsKnown() {
		names = append(names, "admin")
	}
	if s.aws.IsKnown() {
		names = append(names, "network", "network_interfaces")
	}
	if s.azure.IsKnown() {
		names = append(names, "network")
	}
	if s.aws.terminate.IsKnown() {
		names = append(names, "terminate")
	}
	return config.Distinct(names)
}

func (s *spec) Targets() (targets []string) {
	if s.databricks.IsKnown() {
		targets = append(targets, s.workspace.Host.Get().String())
	}
	targets = append(append(targets, s.aws.vpc.Get()), s.aws.subnets.Values()...)
	for _, id := range s.azureSubnets.Values() {
		targets = append(targets, id.String())
	}
	return targets
}

// Prepare makes the drain's own reads, so that a mistake shows today and not at teardown.
func (s *spec) Prepare(request gate.Request) (gate.Job, error) {
	c, warnings, err := s.connect(request.Env, nil)
	if err != nil {
		return gate.Job{}, err
	}
	job := gate.Job{Checks: s.emptyChecks(true).Bind(c), Warnings: warnings}
	for i, check := range job.Checks {
		job.Checks[i].Probe = observe.Readable(check.Probe)
	}
	job.Checks = append(job.Checks, s.setupChecks(c)...)
	job.Finish = func(ctx context.Context, opened bool) gate.Completion {
		result := c.recordAccount(ctx, opened)
		result.Warnings = append(result.Warnings, s.adminWarning(ctx, c, opened)...)
		return result
	}
	return job, nil
}

// setupChecks find a mistake that would make a target look drained, or keep it from being terminated.
func (s *spec) setupChecks(c connections) (checks []observe.Check) {
	if c.ec2 != nil {
		checks = append(checks, observe.Check{Name: "network", Target: s.aws.network().String(), Probe: c.ec2.Exists})
	}
	if s.aws.terminate.IsKnown() {
		checks = append(checks,
			observe.Check{Name: "admin", Target: c.workspace.Host.String(), Probe: c.workspace.Admin},
			observe.Check{Name: "terminate", Target: s.aws.network().String(),
				Probe: c.ec2.MayTerminate(s.aws.terminateTags.Values())})
	}
	return checks
}

func (s *spec) adminWarning(ctx context.Context, c connections, opened bool) []message.Warning {
	if !opened || s.aws.terminate.IsKnown() || c.workspace.Session == nil || !c.workspace.IsNonAdmin(ctx) {
		return nil
	}
	return []message.Warning{{Summary: "The drain gate may not see all compute", Detail: "Its caller is not a workspace admin."}}
}

// withSetup adds what a create would have checked. Such a check stays passed, since the network may be deleted during the drain.
func (s *spec) withSetup(job gate.Job, c connections) gate.Job {
	checks := s.setupChecks(c)
	for i, id := range s.azureSubnets.Values() {
		checks = append(checks, observe.Check{Name: fmt.Sprintf("network[%d]", i), Target: id.String(),
			Probe: observe.Readable(c.arm.Drained(id, true))})
	}
	for _, check := range checks {
		var seen wait.Observation
		attempt := check.Probe
		check.Probe = func(ctx context.Context) wait.Observation {
			if seen.Verdict != wait.Ready {
				seen = attempt(ctx)
			}
			return seen
		}
		job.Checks = append(job.Checks, check)
	}
	return job
}

func (s *spec) PrepareDestroy(request gate.Request) (gate.Job, error) {
	var recorded config.Results
	if request.Prior != nil {
		recorded = request.Prior.Results
	}
	c, warnings, err := s.connect(request.Env, recorded)
	if err != nil {
		return gate.Job{}, err
	}
	if s.aws.terminate.IsKnown() {
		c.terminator = &aws.Terminator{Drain: c.ec2, Began: time.Now(), After: s.aws.terminateAfter.Get(),
			Tags:            s.aws.terminateTags.Values(),
			CheckTerminable: c.workspace.CheckTerminable}
	}
	job := gate.Job{Checks: s.emptyChecks(false).Bind(c), Warnings: warnings}
	job.Finish = func(ctx context.Context, opened bool) gate.Completion {
		result := gate.Completion{Audit: c.audit(ctx), Warnings: s.adminWarning(ctx, c, opened)}
		// With no state, the network was there a moment ago. With an account on record, one that is missing is really gone.
		if opened && c.ec2 != nil && !request.Stateless && !awsAccount.IsSet(recorded) && c.ec2.Missing(ctx) {
			result.Warnings = append(result.Warnings, message.Warning{Summary: "The drained network was not found",
				Detail: "If it still exists, these AWS credentials are for another account or region."})
		}
		return result
	}
	if request.Stateless {
		job = s.withSetup(job, c)
	}
	return job, nil
}

// audit lists the instances that were terminated, if any were.
func (c connections) audit(ctx context.Context) *gate.Message {
	if c.terminator == nil {
		return nil
	}
	c.terminator.Settle(ctx)
	if len(c.terminator.Terminated) == 0 {
		return nil
	}
	var lines []string
	for ids := range slices.Chunk(c.terminator.Terminated, 20) {
		lines = append(lines, strings.Join(ids, " "))
	}
	return &gate.Message{Summary: fmt.Sprintf("The drain gate terminated %d instances", len(c.terminator.Terminated)),
		Detail: strings.Join(lines, "\n")}
}
