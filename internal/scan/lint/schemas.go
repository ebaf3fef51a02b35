package lint

import (
	"slices"
	"sync"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/all"
)

// schemas holds the arguments of each block of this provider, by its type and first label.
var schemas = sync.OnceValue(func() map[[2]string][]config.Argument {
	byBlock := map[[2]string][]config.Argument{{"provider", "readiness"}: new(gate.Settings).Arguments()}
	forms := map[string]gate.Form{"resource": gate.AsResource, "action": gate.AsAction, "ephemeral": gate.AsEphemeral}
	for _, definition := range all.Definitions {
		for kind, form := range forms {
			byBlock[[2]string{kind, "readiness_" + definition.Name}] = definition.Arguments(form)
		}
	}
	return byBlock
})

// isGateType leaves out the mount cluster, which owns its target and has no triggers.
func isGateType(resourceType string) bool {
	return slices.Contains(config.Names(schemas()[[2]string{"resource", resourceType}]), "triggers")
}
