package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
)

// adapter is what every form of a gate has in common.
type adapter struct {
	definition *gate.Definition
	form       gate.Form
	// env is nil during validation.
	env *gate.Environment
}

func (a *adapter) typeName(providerName string) string { return providerName + "_" + a.definition.Name }

func (a *adapter) configure(providerData any) { a.env, _ = providerData.(*gate.Environment) }

// read returns nil for a resource that does not exist.
func (a *adapter) read(raw tftypes.Value) *gate.Config {
	if raw.IsNull() {
		return nil
	}
	return a.definition.Read(toCty(raw), a.form)
}

// validate is read that also reports the problems.
func (a *adapter) validate(raw tftypes.Value, diags *diag.Diagnostics) *gate.Config {
	parsed := a.read(raw)
	reportProblems(diags, parsed.ShownProblems())
	return parsed
}

// run waits, unless there is an error already. It returns the results to save, if any. progress may be nil.
func (a *adapter) run(ctx context.Context, parsed, prior *gate.Config, op gate.Operation,
	diags *diag.Diagnostics, progress func(string)) config.Results {
	if diags.HasError() {
		return nil
	}
	response := parsed.Run(ctx, op, gate.Request{Env: a.env, Prior: prior}, func(line string) {
		tflog.Info(ctx, line)
		if progress != nil {
			progress(line)
		}
	})
	reportResponse(diags, response)
	return response.Results
}
