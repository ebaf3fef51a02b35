package drain

import (
	"fmt"
	"maps"
	"strings"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
)

// PlanChange warns of a target that is left behind with no drain.
func (s *spec) PlanChange(change gate.Change, prior *gate.Config) gate.Change {
	before := prior.Spec.(*spec)
	if left := s.targetsLeft(before); len(left) > 0 && change.ReplacedBy == "" {
		change.Warnings = append(change.Warnings, gate.Message{
			Summary: "The drain gate changes its target without draining",
			Detail: "This plan changes, or may change, " + strings.Join(left,
				" and ") + ". The gate is updated in place, so nothing waits " +
				"for the old target's machines. If the workspace or the network is being replaced, add -replace " +
				"with this gate's address. " +
				"To drain by itself next time, the gate needs their ids in triggers, applied before the replacement.",
		})
	}
	return change
}

// targetsLeft names the arguments that may no longer point where they did.
// A kind of target that is new leaves nothing behind.
func (s *spec) targetsLeft(before *spec) (names []string) {
	note := func(now config.Node, differs bool) {
		if differs || now.HasUnknown() {
			names = append(names, now.Path().String())
		}
	}
	if before.databricks.IsKnown() {
		note(s.workspace.Host.Node, s.workspace.Host.Get() != before.workspace.Host.Get())
	}
	if before.aws.IsKnown() {
		note(s.aws.region.Node, s.aws.region.Get() != before.aws.region.Get())
		note(s.aws.vpc.Node, s.aws.vpc.Get() != before.aws.vpc.Get())
		note(s.aws.subnets.Node, !maps.Equal(idSet(s.aws.subnets), idSet(before.aws.subnets)))
	}
	if before.azure.IsKnown() {
		note(s.azureSubnets.Node, !maps.Equal(idSet(s.azureSubnets), idSet(before.azureSubnets)))
	}
	return names
}

// idSet ignores order, and letter case as ARM does.
func idSet[T any](ids config.List[T]) map[string]bool {
	set := map[string]bool{}
	for _, id := range ids.Values() {
		set[strings.ToLower(fmt.Sprint(id))] = true
	}
	return set
}
