package provider

import (
	"cmp"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/operation"
)

// A gate declares its descriptions for the resource. These tables replace those that are untrue of another form, by path.
var (
	withoutState = map[string]string{
		"min_wait":     "The gate ends no sooner than this, whether it passes or not, and keeps checking meanwhile.",
		"http.url":     "The address.",
		"http.headers": "Headers that are not secret.",
	}
	inForm = map[gate.Form]map[string]string{
		gate.AsAction: {
			"http.url": "The address. Keep secrets out of its query.",
			"start":    "A request to send and follow. Each invocation sends it again." + operation.NeverSkipped,
			"export":   "Names and JMESPath paths. The action waits until each path has a value, and returns none of them." + operation.NeverSkipped,
		},
		gate.AsEphemeral: {
			"canaries":          "An ephemeral gate refuses these, since they write. Use the resource or the action.",
			"storage":           "Storage that Databricks must confirm it can read. A block without `read_only = true` is refused.",
			"storage.read_only": "Must be `true`, so that only reads are tried.",
			"http.method":       "`GET` (the default), `HEAD` or `OPTIONS`. Any other is refused, since it may write.",
			"id":                "Random, and new for each wait.",
			"url":               "The scheme, host and port, for building URLs.",
			"workspace_id":      "The workspace's id, if the host or a reply gives it.",
			"provider_host": "`url`, plus `/?o=ID` if `host` had a workspace id. Give it to the Databricks provider as `host`, " +
				"to order all of that provider's resources.",
		},
	}
)

func (a *adapter) description(path, declared string) string {
	if a.form == gate.AsResource {
		return declared
	}
	return cmp.Or(inForm[a.form][path], withoutState[path], declared)
}

func (a *adapter) describedArguments() []config.Argument {
	return editAll("", a.definition.Arguments(a.form), func(path string, argument *config.Argument) {
		argument.Description = a.description(path, argument.Description)
		if a.form != gate.AsResource {
			argument.OnChange = config.WaitAgain // Nothing is stored, so nothing is computed.
		}
		if argument.IsWriteOnly && a.form == gate.AsResource {
			argument.Description += " It is never saved, and changing it gives no diff."
		}
	})
}

func (a *adapter) describedOutputs() []config.Output {
	outputs := a.definition.AllOutputs()
	for i, output := range outputs {
		outputs[i].Description = a.description(output.Name, output.Description)
	}
	return outputs
}
