package cluster

import (
	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/message"
)

// PlanChange keeps the cluster while its workspace or id is unknown, since a replacement remounts every mount.
func (s *spec) PlanChange(usual gate.Change, prior *gate.Config) gate.Change {
	usual.ReplacedBy = s.replacedBy(prior)
	usual.Waits = usual.Waits || usual.ReplacedBy != "" || len(drift.Get(prior.Results)) > 0
	for _, argument := range []config.Node{s.workspace.Host.Node, s.existing.Node} {
		if argument.IsUnknown() && usual.ReplacedBy == "" {
			usual.Warnings = append(usual.Warnings, gate.Message{
				Summary: "The mount cluster is kept, though " + argument.Path().Name() + " is not known yet",
				Detail: "If it turns out different, the apply fails and the next plan replaces the cluster. " +
					"If this plan replaces the workspace or the cluster, add -replace with this resource's address, " +
					"so that the mounts and the cluster go first.",
			})
		}
	}
	return usual
}

// replacedBy names the argument that is known to mean another cluster than the one in state, if one does.
func (s *spec) replacedBy(prior *gate.Config) string {
	before, host := prior.Spec.(*spec), s.workspace.Host
	switch {
	case !host.IsUnknown() && !before.workspace.Host.Get().Same(host.Get()):
		return host.Path().Name()
	case s.existing.IsKnown() && s.existing.Get() != clusterID.Get(prior.Results),
		s.existing.IsNull() && before.existing.IsKnown():
		return s.existing.Path().Name()
	}
	return ""
}

// checkSameCluster refuses an update that has turned out to need a replacement.
func (s *spec) checkSameCluster(prior *gate.Config) error {
	if prior == nil || s.replacedBy(prior) == "" {
		return nil
	}
	id := clusterID.Get(prior.Results)
	return message.Errorf("the plan kept the cluster %s, but %s turned out different, so nothing was done to it. "+
		"Plan and apply again, which replaces it and its mounts. With -refresh=false, add -replace with this resource's address. %s",
		prior.Spec.(*spec).target(id), s.replacedBy(prior), forgetAdvice(id))
}
