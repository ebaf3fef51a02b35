package provider

import (
	"context"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
)

// ephemeralGate runs a gate's wait on every plan and apply.
type ephemeralGate struct{ adapter }

var (
	_ ephemeral.EphemeralResourceWithConfigure      = (*ephemeralGate)(nil)
	_ ephemeral.EphemeralResourceWithValidateConfig = (*ephemeralGate)(nil)
)

func newEphemeral(definition *gate.Definition) func() ephemeral.EphemeralResource {
	return func() ephemeral.EphemeralResource {
		return &ephemeralGate{adapter{definition: definition, form: gate.AsEphemeral}}
	}
}

func (e *ephemeralGate) Metadata(_ context.Context, req ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = e.typeName(req.ProviderTypeName)
}

func (e *ephemeralGate) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	// Nothing of an ephemeral resource is saved, so Terraform has no write-only mark for it.
	arguments := editAll("", e.describedArguments(), func(_ string, a *config.Argument) { a.IsWriteOnly = false })
	derived := schemaOf(fmt.Sprintf("The wait of the `readiness_%s` resource, run on every plan and apply, with no "+
		"state and no `triggers`. "+
		"It refuses checks that write. It needs Terraform 1.10 or OpenTofu 1.11.", e.definition.Name), arguments,
		e.describedOutputs())
	resp.Schema = schema.Schema{MarkdownDescription: derived.MarkdownDescription,
		Attributes: retyped[schema.Attribute](derived.Attributes), Blocks: retyped[schema.Block](derived.Blocks)}
}

func (e *ephemeralGate) Configure(_ context.Context, req ephemeral.ConfigureRequest, _ *ephemeral.ConfigureResponse) {
	e.configure(req.ProviderData)
}

func (e *ephemeralGate) ValidateConfig(_ context.Context, req ephemeral.ValidateConfigRequest,
	resp *ephemeral.ValidateConfigResponse) {
	e.validate(req.Config.Raw, &resp.Diagnostics)
}

func (e *ephemeralGate) Open(ctx context.Context, req ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	parsed := e.validate(req.Config.Raw, &resp.Diagnostics)
	if results := e.run(ctx, parsed, nil, gate.Invoke, &resp.Diagnostics, nil); results != nil {
		maps.Copy(results, parsed.PlanTimeResults(nil))
		resp.Result.Raw = withResults(req.Config.Raw, results)
	}
}
