package provider

import (
	"context"
	"maps"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-readiness/internal/wait"
)

// kind is what sets one resource apart from the others.
type kind struct {
	name, about string
	// complaint heads its errors, as in "Workspace not ready".
	complaint          string
	attributes         attributes
	timeout, stableFor time.Duration
	noTriggers         bool
	// movable lets a time_sleep be moved to it.
	movable bool
	// invoked is set on the copy that serves as an action.
	invoked bool
	// guardsDestroy applies stable_for to the delete, in place of the create and the update.
	guardsDestroy bool
	// read validates a configuration, which may hold unknown values. It makes no request.
	read func(config arg) gate
}

// gate is one resource's configuration, as real types.
type gate interface {
	// checkNames is what the user's rules may name.
	checkNames() []string
	// begin prepares a wait. prior is null on create.
	begin(env *environment, prior arg) (job, error)
}

// job is one wait.
type job struct {
	checks   []wait.Check
	warnings []string
	// settled says that there is nothing to ask, so the wait passes at once.
	settled bool
	// finish, if set, runs however the wait ended.
	finish func(ctx context.Context, opened bool) ending
}

// ending is what a job has to say after its wait.
type ending struct {
	results  results
	warnings []string
	// record is a warning that must not be shortened: a headline, then lines.
	record []string
	// advice is added to the error of a wait that did not open.
	advice string
	// made says that a wait that did not open still made something, whose results must reach state.
	made bool
}

const cleanUpTime = 10 * time.Second

// spec is a whole configuration.
type spec struct {
	kind   kind
	gate   gate
	timing timing
}

func (k kind) readSpec(config arg) spec {
	g := k.read(config)
	var names []string
	if config.fullyKnown() && !config.diags.HasError() {
		names = g.checkNames()
	}
	return spec{k, g, k.readTiming(config, names)}
}

// waiter runs jobs for one request from Terraform.
type waiter struct {
	env      *environment
	diags    *diag.Diagnostics
	progress func(line string)
}

// run blocks until the job's wait ends. It returns the results to save, which after an error is usually none.
func (w waiter) run(ctx context.Context, s spec, op operation, begin func() (job, error)) results {
	if w.diags.HasError() {
		return nil
	}
	work, err := begin()
	if err != nil {
		w.diags.AddError(s.kind.complaint+": cannot start waiting", sentence(w.env.secrets.Clean(err.Error())))
		return nil
	}

	reading := s.timing.reading
	reading.Secrets = w.env.secrets
	report := wait.Report{Outcome: wait.Opened}
	if !work.settled {
		report = wait.Run(ctx, s.timing.policies[op], reading.Wrap(work.checks), func(line string) {
			tflog.Info(ctx, line)
			if w.progress != nil {
				w.progress(line)
			}
		})
	}

	var end ending
	if work.finish != nil {
		detached, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTime)
		defer cancel()
		end = work.finish(detached, report.Outcome == wait.Opened)
	}
	w.warn(append(work.warnings, end.warnings...)...)
	if len(end.record) > 0 {
		w.diags.AddWarning(end.record[0], w.env.secrets.Mask(strings.Join(end.record[1:], "\n")))
	}
	if report.Outcome != wait.Opened {
		detail := report.Detail()
		if end.advice != "" {
			detail += "\n\n" + w.env.secrets.Clean(end.advice)
		}
		w.diags.AddError(report.Summary(s.kind.complaint), detail)
		if !end.made {
			return nil
		}
	}

	all := waitResults(report)
	maps.Copy(all, end.results)
	return all
}

// warn takes each warning's first sentence as its headline.
func (w waiter) warn(warnings ...string) {
	for _, warning := range warnings {
		if warning != "" {
			headline, detail, _ := strings.Cut(w.env.secrets.Clean(warning), ". ")
			w.diags.AddWarning(headline, detail)
		}
	}
}
