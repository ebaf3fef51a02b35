package apply

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"terraform-provider-readiness/internal/apply/plan"
)

// finish applies the approved plan, and then new plans within it, until nothing is left.
func (r *run) finish(ctx context.Context) error {
	applied := r.applyPlan(ctx, nil)
	if applied.err != nil && !applied.acceptedPlan {
		r.printErrors(applied.errors)
		return fmt.Errorf("%s refused the plan (%w), so nothing was applied. If another program made it, name that with --cli", r.CLI, applied.err)
	}
	for applied.err != nil {
		unreadable := r.takeStock(ctx, applied)
		if err := r.pause(ctx, applied, unreadable); err != nil {
			return err
		}
		next, err := r.replan(ctx, r.onlyWhatIsLeft())
		if err != nil {
			return err
		}
		applied = r.applyPlan(ctx, next)
	}
	if r.approved != nil && len(r.approved.Outputs) > 0 {
		var err error
		if applied, err = r.setOutputs(ctx, applied); err != nil {
			return fmt.Errorf("all resources are applied, but not all outputs are set:\n%w", err)
		}
	}
	r.printResult(applied)
	return nil
}

// applyPlan applies the latest plan, whose content is not yet known the first time.
func (r *run) applyPlan(ctx context.Context, content *plan.Plan) *attempt {
	args := r.options[applies]
	if r.archive != nil && len(r.archive.Ephemeral) > 0 {
		args = slices.Concat(args, r.options[ephemeralApplies])
	}
	a := r.attempt(ctx, "apply", slices.Concat(args, []string{r.planPath()})...)
	r.rest = plan.Rest{Plan: content, Ledger: a.ledger, ReplaceTainted: r.ReplaceTainted}
	for step, count := range a.ledger.Done {
		r.done[step.Action] += count
	}
	r.clearLags(a)
	return a
}

// takeStock reads what a failed apply has left. The state comes first, to leave another writer the least time.
func (r *run) takeStock(ctx context.Context, failed *attempt) error {
	err := r.pullState(ctx)
	if r.approved == nil {
		var showErr error
		r.approved, showErr = r.show(context.WithoutCancel(ctx)) // After an interrupt too, it says what is left.
		r.rest.Plan, err = r.approved, errors.Join(err, showErr)
	}
	if err == nil && len(r.rest.Left()) == 0 {
		return fmt.Errorf("no change is left that could be tried again (%w)", failed.err)
	}
	return errors.Join(r.archiveErr, err)
}

func (r *run) pullState(ctx context.Context) error {
	text, err := r.read(ctx, "state", "pull")
	if err == nil {
		r.state, err = plan.ParseState(text)
	}
	return err
}

func (r *run) show(ctx context.Context) (*plan.Plan, error) {
	text, err := r.read(ctx, "show", "-json", "-no-color", r.planPath())
	if err != nil {
		return nil, err
	}
	return plan.Parse(text)
}

// pause waits until a failed attempt may be repeated, or prints its errors and says why it may not.
// An obstacle is a reason that holds even if all errors are lags.
func (r *run) pause(ctx context.Context, failed *attempt, obstacle error) error {
	var next time.Time
	err := ctx.Err()
	if err == nil {
		next, err = r.nextTry(failed, obstacle)
	}
	if err != nil {
		r.printErrors(failed.errors)
		return err
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(time.Until(next)):
		return nil
	}
}

// onlyWhatIsLeft gives the options that keep unrelated drift out of a plan, and its cost low.
func (r *run) onlyWhatIsLeft() []string {
	args := []string{"-refresh=true"}
	if r.approved.Destroys() {
		args = append(args, "-destroy")
	}
	for _, l := range r.rest.Left() {
		args = append(args, "-target="+l.Address)
		if l.Replaces() {
			args = append(args, "-replace="+l.Address)
		}
	}
	return args
}

// replan makes a new plan with the approved variables, through any lag in its reads, and returns it if it is within what is left.
func (r *run) replan(ctx context.Context, scope []string) (*plan.Plan, error) {
	variables := filepath.Join(r.folder, "approved.tfvars.json")
	text, err := json.Marshal(r.approved.Values(r.archive.Ephemeral))
	if err = errors.Join(err, os.WriteFile(variables, text, 0o600)); err != nil {
		return nil, err
	}
	args := slices.Concat(r.options[laterPlans], scope, []string{"-var-file=" + variables, "-out=" + r.planPath()})
	for {
		planned := r.attempt(ctx, "plan", args...)
		if r.clearLags(planned); planned.err == nil {
			return r.admit(ctx)
		}
		if err := r.pause(ctx, planned, nil); err != nil {
			return nil, err
		}
	}
}

func (r *run) admit(ctx context.Context) (*plan.Plan, error) {
	content, err := os.ReadFile(r.planPath())
	if err != nil {
		return nil, err
	}
	archive, err := plan.Open(content)
	if err != nil {
		return nil, err
	}
	if err := r.archive.Admits(archive, r.state); err != nil {
		return nil, err
	}
	next, err := r.show(ctx)
	if err != nil {
		return nil, err
	}
	return next, errors.Join(r.rest.Admits(next), r.approved.AdmitsValues(next, r.archive.Ephemeral))
}

// setOutputs sets the outputs that -target has skipped, with a plan that changes no resource.
func (r *run) setOutputs(ctx context.Context, last *attempt) (*attempt, error) {
	targeted := r.rest.Plan
	r.rest = plan.Rest{Plan: &plan.Plan{}} // Nothing is left, whatever the events said.
	if err := r.pullState(ctx); err != nil {
		return nil, err
	}
	unset := r.approved.UnsetOutputs(targeted, r.state)
	if len(unset) == 0 {
		return last, nil
	}
	// Without a refresh, drift stays out of the outputs. With only a refresh, a perpetual diff stays out of the plan.
	scopes := [][]string{{"-refresh=false"}, {"-refresh-only"}}
	if r.approved.Destroys() {
		scopes = [][]string{{"-refresh=false", "-destroy"}}
	}
	var err error
	for _, scope := range scopes {
		var next *plan.Plan
		if next, err = r.replan(ctx, scope); err == nil {
			last = r.applyPlan(ctx, next)
			r.printErrors(last.errors)
			return last, last.err
		}
	}
	return nil, fmt.Errorf("%w\nnot set: output.%s", err, strings.Join(unset, ", output."))
}
