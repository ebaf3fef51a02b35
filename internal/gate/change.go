package gate

import "terraform-provider-readiness/internal/config"

// Change is what a new configuration means for a resource that is in state.
type Change struct {
	// Waits is false for an update that makes no request and keeps the results.
	Waits bool
	// ReplacedBy names the argument that forces a replacement, if one does.
	ReplacedBy string
	// Warnings are shown in the plan.
	Warnings []Message
}

// Decide is the one place that reads a change, so that plan and apply cannot disagree.
func (c *Config) Decide(prior *Config, changed []config.Argument) Change {
	if prior.JustMoved() {
		return c.afterMove(prior)
	}
	var usual Change
	for _, argument := range changed {
		switch argument.OnChange {
		case config.WaitAgain:
			usual.Waits = true
		case config.Replace:
			usual.ReplacedBy = argument.Name
		case config.UpdateOnly, config.HowToWait, config.HowToDelete:
		}
	}
	// Replacing a gate that waits on destroy runs that wait. Adding its first trigger, or removing its last,
	// says nothing about what it guards, which may well be in use.
	if prior.Lifecycle() == WaitsOnDestroy && (prior.triggers.IsEmpty() || c.triggers.IsEmpty()) {
		usual.ReplacedBy = ""
	}
	if c.Definition.HasWhen {
		// An update waits when the gate switches to waiting on create, and never while it waits on destroy.
		usual.Waits = !c.When.OnDestroy() && (usual.Waits || c.Lifecycle() != prior.Lifecycle())
	}
	if spec, ok := c.Spec.(ChangePlanner); ok {
		return spec.PlanChange(usual, prior)
	}
	return usual
}

// KeepsStored says that an edit of how to wait need not be saved in state, since no destroy will read it there.
// It ignores what else changed: the plan may not know that yet, and the apply must give the same answer.
func (c *Config) KeepsStored(prior *Config, argument config.Argument) bool {
	before := prior.Lifecycle()
	switch {
	case prior.JustMoved(), before == WaitsOnDestroy, c.Lifecycle() == WaitsOnDestroy:
		return false
	case before == OwnsTarget:
		return argument.OnChange != config.HowToDelete
	}
	return true
}
