package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
)

// gateAction runs a gate's wait with no state, and can show progress, which a resource cannot.
type gateAction struct{ adapter }

var (
	_ action.ActionWithConfigure      = (*gateAction)(nil)
	_ action.ActionWithValidateConfig = (*gateAction)(nil)
)

func newAction(definition *gate.Definition) func() action.Action {
	return func() action.Action { return &gateAction{adapter{definition: definition, form: gate.AsAction}} }
}

func (a *gateAction) Metadata(_ context.Context, req action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = a.typeName(req.ProviderTypeName)
}

func (a *gateAction) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	// Actions have no sensitive mark. Their write-only arguments stay out of plans all the same.
	attributes, blocks := fieldsOf(editAll("", a.describedArguments(),
		func(_ string, argument *config.Argument) { argument.IsSensitive = false }))
	resp.Schema = schema.Schema{
		MarkdownDescription: fmt.Sprintf("The wait of the `readiness_%s` resource, printing each change of state and "+
			"a heartbeat with the time left. "+
			"It has no state and no results: each invocation waits, and sends any request, again. "+
			"It needs Terraform 1.14 or later.", a.definition.Name),
		Attributes: retyped[schema.Attribute](attributes), Blocks: retyped[schema.Block](blocks),
	}
}

func (a *gateAction) Configure(_ context.Context, req action.ConfigureRequest, _ *action.ConfigureResponse) {
	a.configure(req.ProviderData)
}

func (a *gateAction) ValidateConfig(_ context.Context, req action.ValidateConfigRequest, resp *action.ValidateConfigResponse) {
	a.validate(req.Config.Raw, &resp.Diagnostics)
}

func (a *gateAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	// SendProgress writes to an unbuffered channel, so it must not be called after Invoke returns. The engine calls it on this goroutine.
	progress := func(line string) { resp.SendProgress(action.InvokeProgressEvent{Message: line}) }
	a.run(ctx, a.validate(req.Config.Raw, &resp.Diagnostics), nil, gate.Invoke, &resp.Diagnostics, progress)
}
