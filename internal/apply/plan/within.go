package plan

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Step is one call to a provider. Terraform's events do not say which deposed object a delete is for.
type Step struct{ Address, Action string }

// Ledger is what one apply of a plan did.
type Ledger struct {
	// Done counts the steps that completed, and Open those that started and did not.
	Done, Open map[Step]int
	// Invoked counts the runs of each Terraform action.
	Invoked map[string]int
}

// Rest is what an apply left of a plan. A new plan that it admits takes that plan's place, so each is within all before it.
type Rest struct {
	Plan   *Plan
	Ledger Ledger
	// ReplaceTainted admits the replacement of an object that a failed create has left.
	ReplaceTainted bool
}

// Left is an approved change, with the steps that are not known to be done.
type Left struct {
	Change
	Todo []string
}

// Left lists the unfinished changes.
func (r Rest) Left() (left []Left) {
	planned := map[Step]int{}
	for _, c := range r.Plan.Changes {
		for _, action := range c.Steps {
			planned[Step{c.Address, action}]++
		}
	}
	for _, c := range r.Plan.Changes {
		todo := slices.DeleteFunc(slices.Clone(c.Steps), func(action string) bool {
			step := Step{c.Address, action}
			return action == noOp || r.Ledger.Done[step] >= planned[step] && r.Ledger.Open[step] == 0
		})
		if len(todo) > 0 {
			left = append(left, Left{c, todo})
		}
	}
	return left
}

// Replaces says whether all of a replacement is left. A new plan must be told, since what asked for it may be gone.
func (l Left) Replaces() bool { return len(l.Todo) > 1 }

// Admits returns every way in which next does more, less or other than what is left.
func (r Rest) Admits(next *Plan) error {
	if next.Errored || len(next.Deferred)+len(r.Plan.Deferred) > 0 {
		return errors.New("a plan is incomplete")
	}
	left := r.Left()
	expected := map[object]Left{}
	for _, l := range left {
		expected[l.object()] = l
	}
	var problems []error
	met := map[object]bool{}
	for _, c := range next.Changes {
		key := c.object()
		// A create-before-destroy that is half done has deposed its old object, under a key that nobody could foresee.
		if current := (object{address: c.Address}); expected[key].Todo == nil && expected[current].deposes() && !met[current] && c.Deposed != "" {
			key = current
		}
		l, approved := expected[key]
		switch {
		case c.Importing != nil || c.Previous != "":
			problems = append(problems, fmt.Errorf("%s would be imported or moved", c.Address))
		case c.is(Read) || c.is(noOp) && !l.is(Update):
		case !approved:
			problems = append(problems, fmt.Errorf("%s: the new plan would %s it, which is not left to do", c.Address, Describe(c.Steps)))
		default:
			met[key] = true
			problems = append(problems, r.compare(l, c))
		}
	}
	return errors.Join(slices.Concat(problems, lost(left, met, next), r.otherData(next), r.otherActions(next))...)
}

func (l Left) deposes() bool {
	return len(l.Steps) > 1 && l.Steps[0] == Create && !slices.Contains(l.Todo, Create)
}

// Describe puts steps into words.
func Describe(steps []string) string { return strings.Join(steps, " and then ") }

func (r Rest) compare(l Left, c Change) error {
	failed := func(action string) bool { return r.Ledger.Open[Step{c.Address, action}] > 0 }
	tainted := c.Reason == "replace_because_tainted" && slices.Equal(l.Todo, []string{Create}) && failed(Create)
	switch {
	case c.Provider != l.Provider:
		return fmt.Errorf("%s has another provider", c.Address)
	case tainted && !r.ReplaceTainted:
		return fmt.Errorf("%s was created in part, and is tainted. If it is sound, keep it with the untaint command. "+
			"If not, apply a new plan, which replaces it; --replace-tainted allows that within a run", c.Address)
	case c.is(noOp) && failed(Update):
		return fmt.Errorf("%s: its update failed, but the new plan has none. The provider may have saved values that it did not set", c.Address)
	case tainted, c.is(noOp), c.is(Create) && l.Replaces(): // In the last case, the old object is gone already.
	case !c.is(l.Todo...) || l.deposes() && c.Deposed == "":
		return fmt.Errorf("%s: the new plan would %s it, and what is left is to %s it", c.Address, Describe(c.Steps), Describe(l.Todo))
	}
	if c.After != nil {
		if names := otherValues(l.Diff, c.Diff); len(names) > 0 {
			return fmt.Errorf("%s would get values that were not approved: %s", c.Address, strings.Join(names, ", "))
		}
	}
	if c.Before != nil && !tainted {
		if names := drifted(l.Diff, c.Diff); len(names) > 0 {
			return fmt.Errorf("%s has changed since the plan was approved: %s", c.Address, strings.Join(names, ", "))
		}
	}
	return nil
}

// lost finds the unfinished changes that next lacks, and the objects that it would drop from the state unasked.
func lost(left []Left, met map[object]bool, next *Plan) (problems []error) {
	exists := next.Prior.Values.Root.collect("managed", map[object]any{})
	hasDeposed, removable := map[string]bool{}, map[string]bool{}
	for key := range exists {
		hasDeposed[key.address] = hasDeposed[key.address] || key.deposed != ""
	}
	for _, l := range left {
		_, remains := exists[l.object()]
		if l.deposes() {
			remains = hasDeposed[l.Address]
		}
		removable[l.Address] = removable[l.Address] || slices.Contains(l.Todo, Delete) || slices.Contains(l.Todo, Forget)
		sets := slices.Contains(l.Todo, Create) || l.is(Update)
		if !met[l.object()] && (sets || remains) {
			problems = append(problems, fmt.Errorf("%s: the new plan would not %s it", l.Address, Describe(l.Todo)))
		}
	}
	for _, c := range next.Drift {
		if c.is(Delete) && !removable[c.Address] {
			problems = append(problems, fmt.Errorf("%s was not found, and would be dropped from the state", c.Address))
		}
	}
	return problems
}

// otherData matters only for provisioners, whose arguments no plan shows.
func (r Rest) otherData(next *Plan) (problems []error) {
	provisioned := next.Configuration.Root.provisioned(map[string]bool{})
	if !slices.ContainsFunc(next.Changes, func(c Change) bool { return c.writes() && provisioned[c.Type+"."+c.Name] }) {
		return nil
	}
	was := r.Plan.Prior.Values.Root.collect("data", map[object]any{})
	for _, c := range r.Plan.Changes {
		delete(was, c.object()) // It was to be read during the apply.
	}
	is := next.Prior.Values.Root.collect("data", map[object]any{})
	for _, key := range slices.SortedFunc(maps.Keys(was), func(a, b object) int { return strings.Compare(a.address, b.address) }) {
		if !reflect.DeepEqual(was[key], is[key]) {
			problems = append(problems, fmt.Errorf("%s has changed, and a provisioner may use it", key.address))
		}
	}
	return problems
}

func (r Rest) otherActions(next *Plan) (problems []error) {
	runs := map[string]int{}
	maps.Copy(runs, r.Ledger.Invoked)
	for _, a := range r.Plan.Actions {
		runs[a.Address]--
	}
	for _, a := range next.Actions {
		runs[a.Address]++
		if !slices.ContainsFunc(r.Plan.Actions, func(approved Invocation) bool {
			return approved.Address == a.Address && reflect.DeepEqual(approved.Trigger, a.Trigger) &&
				value{approved.Values, approved.Unknown}.admits(value{a.Values, a.Unknown})
		}) {
			problems = append(problems, fmt.Errorf("%s would run in a way that was not approved", a.Address))
		}
	}
	for _, address := range slices.Sorted(maps.Keys(runs)) {
		if runs[address] > 0 {
			problems = append(problems, fmt.Errorf("%s would run again", address))
		} else if runs[address] < 0 {
			problems = append(problems, fmt.Errorf("%s would not run", address))
		}
	}
	return problems
}

// AdmitsValues checks the variables and the outputs of next. Only the first plan has all outputs, so it is the one to ask.
func (p *Plan) AdmitsValues(next *Plan, ephemeral []string) error {
	var problems []error
	was, is := value{known: p.Values(ephemeral)}, value{known: next.Values(ephemeral)}
	for _, name := range fieldNames(was, is) {
		if !was.field(name).admits(is.field(name)) {
			problems = append(problems, fmt.Errorf("var.%s has another value", name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(next.Outputs)) {
		approved, planned := p.Outputs[name]
		output := next.Outputs[name]
		if !planned && output.writes() || planned && !approved.after().admits(output.after()) {
			problems = append(problems, fmt.Errorf("output.%s would get a value that was not approved", name))
		}
	}
	return errors.Join(problems...)
}

// UnsetOutputs names the outputs that may still lack their approved values after last was applied, since -target skips some.
func (p *Plan) UnsetOutputs(last *Plan, state State) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.Outputs)), func(name string) bool {
		approved, stored := p.Outputs[name], value{known: state.Outputs[name].Value}
		_, evaluated := last.Outputs[name]
		mayBeOld := approved.after().partlyUnknown() && approved.before().admits(stored) && !evaluated
		return approved.after().admits(stored) && !mayBeOld
	})
}
