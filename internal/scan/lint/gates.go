package lint

import (
	"slices"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/all"
)

// isGateType leaves out the mount cluster, which owns its target and has no triggers.
func isGateType(resourceType string) bool {
	return slices.ContainsFunc(all.Definitions, func(d *gate.Definition) bool {
		return d.Type() == resourceType && slices.Contains(config.Names(d.Arguments(gate.AsResource)), "triggers")
	})
}
