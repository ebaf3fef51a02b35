package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/action"
	actionschema "github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
)

// gateAction runs a kind's wait with no state, and can show progress, which a resource cannot.
type gateAction struct {
	kind kind
	env  *environment
}

var (
	_ action.ActionWithConfigure      = (*gateAction)(nil)
	_ action.ActionWithValidateConfig = (*gateAction)(nil)
)

func newAction(k kind) func() action.Action {
	k.invoked, k.noTriggers = true, true
	return func() action.Action { return &gateAction{kind: k} }
}

func (a *gateAction) Metadata(_ context.Context, req action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_" + a.kind.name
}

func (a *gateAction) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema = actionschema.Schema{
		MarkdownDescription: fmt.Sprintf("The wait of the `readiness_%s` resource, printing each change of state and a heartbeat with the time left. "+
			"It has no state and no results: each invocation waits, and sends any request, again. It needs Terraform 1.14 or later.", a.kind.name),
		Attributes: actionArguments(a.kind.schema().Attributes),
		Blocks: map[string]actionschema.Block{"timeouts": actionschema.SingleNestedBlock{
			MarkdownDescription: "How long to wait.",
			Attributes: actionArguments(attributes{
				"invoke": optionalText(fmt.Sprintf("Defaults to `create`, or else `%s`.", brief(a.kind.timeout))),
				"create": optionalText("The same, so that a resource's block can be copied."),
			}),
		}},
	}
}

// actionArguments restates a resource's arguments in the types that the framework has for actions.
func actionArguments(from attributes) map[string]actionschema.Attribute {
	to := map[string]actionschema.Attribute{}
	for name, attribute := range from {
		if attribute.IsComputed() {
			continue
		}
		required, about := attribute.IsRequired(), attribute.GetMarkdownDescription()
		switch a := attribute.(type) {
		case schema.StringAttribute:
			to[name] = actionschema.StringAttribute{Required: required, Optional: !required, WriteOnly: a.WriteOnly, MarkdownDescription: about}
		case schema.BoolAttribute:
			to[name] = actionschema.BoolAttribute{Required: required, Optional: !required, MarkdownDescription: about}
		case schema.ListAttribute:
			to[name] = actionschema.ListAttribute{Required: required, Optional: !required, ElementType: a.ElementType, MarkdownDescription: about}
		case schema.MapAttribute:
			to[name] = actionschema.MapAttribute{Required: required, Optional: !required, WriteOnly: a.WriteOnly, ElementType: a.ElementType, MarkdownDescription: about}
		case schema.SingleNestedAttribute:
			to[name] = actionschema.SingleNestedAttribute{Required: required, Optional: !required, Attributes: actionArguments(a.Attributes), MarkdownDescription: about}
		case schema.ListNestedAttribute:
			to[name] = actionschema.ListNestedAttribute{Required: required, Optional: !required, MarkdownDescription: about,
				NestedObject: actionschema.NestedAttributeObject{Attributes: actionArguments(a.NestedObject.Attributes)}}
		default:
			panic(fmt.Sprintf("%s is a %T, which has no action form yet", name, attribute))
		}
	}
	return to
}

func (a *gateAction) Configure(_ context.Context, req action.ConfigureRequest, _ *action.ConfigureResponse) {
	a.env, _ = req.ProviderData.(*environment) // nil during validation
}

func (a *gateAction) ValidateConfig(_ context.Context, req action.ValidateConfigRequest, resp *action.ValidateConfigResponse) {
	a.kind.readSpec(newArg(req.Config.Raw, &resp.Diagnostics))
}

func (a *gateAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	s := a.kind.readSpec(newArg(req.Config.Raw, &resp.Diagnostics))
	// The engine calls this on our goroutine, as the unbuffered channel behind it needs.
	progress := func(line string) { resp.SendProgress(action.InvokeProgressEvent{Message: line}) }
	waiter{env: a.env, diags: &resp.Diagnostics, progress: progress}.run(ctx, s, onInvoke, func() (job, error) { return s.gate.begin(a.env, arg{}) })
}
