package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
)

// gateResource is the lifecycle that all resources share.
type gateResource struct{ adapter }

var (
	_ resource.ResourceWithConfigure      = (*gateResource)(nil)
	_ resource.ResourceWithValidateConfig = (*gateResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*gateResource)(nil)
)

func newResource(definition *gate.Definition) gateResource {
	return gateResource{adapter{definition: definition, form: gate.AsResource}}
}

func (r *gateResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.typeName(req.ProviderTypeName)
}

func (r *gateResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schemaOf(r.definition.Description, r.describedArguments(), r.describedOutputs())
}

func (r *gateResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.configure(req.ProviderData)
}

func (r *gateResource) ValidateConfig(_ context.Context, req resource.ValidateConfigRequest,
	resp *resource.ValidateConfigResponse) {
	r.validate(req.Config.Raw, &resp.Diagnostics)
}

func (r *gateResource) decide(parsed, prior *gate.Config, rawConfig, rawState tftypes.Value) gate.Change {
	return parsed.Decide(prior, config.Changed(r.definition.Arguments(r.form), toCty(rawState), toCty(rawConfig)))
}

func (r *gateResource) ModifyPlan(_ context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	parsed, prior := r.read(req.Config.Raw), r.read(req.State.Raw)
	planned := parsed.Spec.PlanTimeResults(prior)
	change := gate.Change{Waits: true}
	if prior != nil {
		change = r.decide(parsed, prior, req.Config.Raw, req.State.Raw)
		reportResponse(&resp.Diagnostics, gate.Response{Warnings: change.Warnings})
		if change.ReplacedBy != "" {
			// Terraform then plans the new resource from a null state.
			resp.RequiresReplace.Append(path.Root(change.ReplacedBy))
			return
		}
		for name, before := range prior.Results {
			if _, known := planned[name]; !change.Waits || name == gate.ID.Name {
				planned[name] = before
			} else if !known {
				planned[name] = cty.DynamicVal
			}
		}
	}
	resp.Plan.Raw = withResults(req.Plan.Raw, planned)
	if change.Waits {
		reportResponse(&resp.Diagnostics, gate.Response{Warnings: parsed.MissingCredentials(r.env)})
	}
}

func (r *gateResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	if results := r.run(ctx, r.validate(req.Config.Raw, &resp.Diagnostics), nil, gate.Create, &resp.Diagnostics,
		nil); results != nil {
		resp.State.Raw = completed(req.Plan.Raw, results)
	}
}

// Update leaves the prior state when the wait fails, so that the next apply waits again.
func (r *gateResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	parsed, prior := r.validate(req.Config.Raw, &resp.Diagnostics), r.read(req.State.Raw)
	var results config.Results
	if r.decide(parsed, prior, req.Config.Raw, req.State.Raw).Waits {
		results = r.run(ctx, parsed, prior, gate.Update, &resp.Diagnostics, nil)
	}
	if !resp.Diagnostics.HasError() {
		resp.State.Raw = completed(req.Plan.Raw, results)
	}
}

// Read keeps the state: that a gate once passed stays true, and nothing of ours may break a later plan.
func (r *gateResource) Read(context.Context, resource.ReadRequest, *resource.ReadResponse) {}

// Delete sees only state and the provider block.
func (r *gateResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := r.read(req.State.Raw)
	r.run(ctx, state, state, gate.Delete, &resp.Diagnostics, nil)
}
