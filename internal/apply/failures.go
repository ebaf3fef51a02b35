package apply

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/apply/plan"
	"terraform-provider-readiness/internal/cause"
)

// failure is an error, and the step that it belongs to.
type failure struct {
	diagnostic
	// addresses has several only for deletes, whose errors do not say which resource they are about.
	addresses []string
	action    string
}

// failures matches errors with steps. Nothing can be tried again unless each error has a step, and each failed step an error.
func (a *attempt) failures() ([]failure, error) {
	switch {
	case len(a.errors) == 0:
		return nil, fmt.Errorf("the CLI ended without naming an error: %w", a.err)
	case len(a.provisioned) > 0:
		return nil, fmt.Errorf("%s has run a provisioner, which is never run again", slices.Min(slices.Collect(maps.Keys(a.provisioned))))
	case a.openActions > 0:
		return nil, errors.New("an action has failed, and is never run again")
	}
	var failures []failure
	var nameless []diagnostic
	unexplained := maps.Clone(a.ledger.Open)
	for _, d := range a.errors {
		actions := []string{plan.Create, plan.Update, plan.Delete, plan.Read}
		open := slices.IndexFunc(actions, func(action string) bool { return a.ledger.Open[plan.Step{Address: d.Address, Action: action}] > 0 })
		switch {
		case open >= 0:
			failures = append(failures, failure{d, []string{d.Address}, actions[open]})
			delete(unexplained, plan.Step{Address: d.Address, Action: actions[open]})
		case d.Address != "" && a.planning, strings.Contains(d.Address, `provider["`):
			failures = append(failures, failure{d, []string{d.Address}, plan.Read})
		case d.Address == "" && d.Range == nil:
			nameless = append(nameless, d)
		default:
			return nil, notFromACall(d)
		}
	}
	var deletes []string
	for step, count := range unexplained {
		if step.Action != plan.Delete {
			return nil, fmt.Errorf("%s: it is not known how its %s ended", step.Address, step.Action)
		}
		deletes = append(deletes, slices.Repeat([]string{step.Address}, count)...)
	}
	slices.Sort(deletes)
	switch {
	case len(deletes) == 0 && len(nameless) > 0:
		return nil, notFromACall(nameless[0])
	case len(deletes) != len(nameless): // One more could be a failure to save the state.
		return nil, errors.New("the errors cannot be matched with the deletes that failed")
	}
	for _, d := range nameless {
		failures = append(failures, failure{d, deletes, plan.Delete})
	}
	return failures, nil
}

func notFromACall(d diagnostic) error {
	return fmt.Errorf("%q is not a service's answer to a change, so waiting will not clear it", d.Summary)
}

var typeInAddress = regexp.MustCompile(`([\w-]+)\.[\w-]+(?:\[(?:\d+|"(?:[^"\\]|\\.)*")\])?$`)

// judge gives a verdict with some patience, or the reason to stop.
func (r *run) judge(f failure) (cause.Verdict, error) {
	known := cause.Failure{Text: strings.TrimSpace(f.Summary + "\n" + f.Detail), Action: f.action,
		Changed: r.done[plan.Create]+r.done[plan.Update]+r.done[plan.Delete] > 0}
	if match := typeInAddress.FindStringSubmatch(f.addresses[0]); match != nil {
		known.ResourceType = match[1]
	}
	verdict, subject := cause.Classify(known), strings.Join(f.addresses, " or ")
	afterAChange := known
	afterAChange.Changed = true
	switch {
	case verdict.MayHaveLanded:
		return verdict, fmt.Errorf("%s: its %s may have gone through, so it is not sent again. Look for the object, and import it if it is there", subject, f.action)
	case slices.ContainsFunc(r.RetryOn, func(pattern *regexp.Regexp) bool { return pattern.MatchString(known.Text) }):
		if verdict.Patience == 0 {
			verdict = cause.Verdict{ID: "retry-on", Words: "the error matches --retry-on"}
		}
		verdict.Patience = r.Timeout
	case verdict.Patience == 0 && cause.Classify(afterAChange).Patience > 0:
		return verdict, fmt.Errorf("%s: %s. This run has changed nothing, so that is taken for a mistake. If it is a lag, use --retry-on", subject, verdict.Words)
	case verdict.Patience == 0:
		return verdict, fmt.Errorf("%s: %s. It is not tried again", subject, cmp.Or(verdict.Words, "the error is not a known lag"))
	}
	return verdict, nil
}
