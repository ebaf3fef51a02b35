package provider

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// gateResource is the lifecycle that all resources share. Only Create and Update make requests.
type gateResource struct {
	kind kind
	env  *environment
}

var (
	_ resource.ResourceWithConfigure      = (*gateResource)(nil)
	_ resource.ResourceWithValidateConfig = (*gateResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*gateResource)(nil)
)

// echoer is a gate with results that are known before it waits. An unknown one would ripple through the plan.
type echoer interface {
	// echo gets a null prior on create and replace.
	echo(prior arg) results
}

func (r *gateResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_" + r.kind.name
}

func (r *gateResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.kind.schema()
}

func (r *gateResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.env, _ = req.ProviderData.(*environment) // nil during validation
}

func (r *gateResource) ValidateConfig(_ context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	r.kind.readSpec(newArg(req.Config.Raw, &resp.Diagnostics))
}

func (r *gateResource) ModifyPlan(_ context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	prior, config := unchecked(req.State.Raw), unchecked(req.Config.Raw)
	s := r.kind.readSpec(config)
	planned := results{}
	if gate, echoes := s.gate.(echoer); echoes {
		planned = gate.echo(prior)
	}

	if prior.given() {
		change := s.decide(prior, config)
		if change.replacedBy != "" {
			// Terraform then plans the new resource from a null state.
			resp.RequiresReplace.Append(path.Root(change.replacedBy))
			return
		}
		for name, attribute := range s.kind.schema().Attributes {
			_, echoed := planned[name]
			switch before := prior.field(name).value; {
			case !attribute.IsComputed():
			case !change.waits || name == "id":
				planned[name] = before
			case !echoed:
				planned[name] = tftypes.NewValue(before.Type(), tftypes.UnknownValue)
			}
		}
	}
	resp.Plan.Raw = planned.over(req.Plan.Raw)
}

func (r *gateResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	s := r.kind.readSpec(newArg(req.Config.Raw, &resp.Diagnostics))
	if found := r.pass(ctx, s, onCreate, arg{}, &resp.Diagnostics); found != nil {
		resp.State.Raw = completed(req.Plan.Raw, found)
	}
}

// Update leaves the prior state when the wait fails, so that the next apply waits again.
func (r *gateResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	prior, config := unchecked(req.State.Raw), newArg(req.Config.Raw, &resp.Diagnostics)
	s := r.kind.readSpec(config)
	var found results
	if s.decide(prior, config).waits {
		found = r.pass(ctx, s, onUpdate, prior, &resp.Diagnostics)
	}
	if !resp.Diagnostics.HasError() {
		resp.State.Raw = completed(req.Plan.Raw, found)
	}
}

// Read keeps the state: that a gate once passed stays true, and nothing of ours may break a later plan.
func (r *gateResource) Read(context.Context, resource.ReadRequest, *resource.ReadResponse) {}

func (r *gateResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

func (r *gateResource) pass(ctx context.Context, s spec, op operation, prior arg, diags *diag.Diagnostics) results {
	return waiter{env: r.env, diags: diags}.run(ctx, s, op, func() (job, error) { return s.gate.begin(r.env, prior) })
}

// completed is the plan, with the results in the places that it left unknown.
func completed(plan tftypes.Value, found results) tftypes.Value {
	maps.DeleteFunc(found, func(name string, _ tftypes.Value) bool { return !unchecked(plan).field(name).unknown() })
	return found.over(plan)
}
