package provider

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/all"
)

// gateResource is the lifecycle that all resources share.
type gateResource struct {
	adapter
	*resourceType
}

// resourceType is what every call on one type of resource needs.
type resourceType struct {
	arguments []config.Argument
	schema    schema.Schema
	stateType tftypes.Type
}

// resourcesByType builds each on first use, since most projects use one or two.
var resourcesByType = func() map[string]func() gateResource {
	resources := map[string]func() gateResource{}
	for _, definition := range all.Definitions {
		resources[definition.Type()] = sync.OnceValue(func() gateResource { return newResource(definition) })
	}
	return resources
}()

var (
	_ resource.ResourceWithConfigure      = (*gateResource)(nil)
	_ resource.ResourceWithValidateConfig = (*gateResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*gateResource)(nil)
)

func newResource(definition *gate.Definition) gateResource {
	a := adapter{definition: definition, form: gate.AsResource}
	arguments := a.describedArguments()
	derived := schemaOf(definition.Description, arguments, a.describedOutputs())
	return gateResource{a, &resourceType{arguments, derived, derived.Type().TerraformType(context.Background())}}
}

// readState returns nil for a resource that does not exist.
func (r *gateResource) readState(raw tftypes.Value) *gate.Config {
	return r.read(fromStored(r.arguments, raw))
}

func (r *gateResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.typeName(req.ProviderTypeName)
}

func (r *gateResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.schema
}

func (r *gateResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.configure(req.ProviderData)
}

func (r *gateResource) ValidateConfig(_ context.Context, req resource.ValidateConfigRequest,
	resp *resource.ValidateConfigResponse) {
	r.validate(req.Config.Raw, &resp.Diagnostics)
}

// updateWarning goes with every update, because a provider cannot see whether a data source depends on the gate.
var updateWarning = gate.Message{Summary: "This update defers data sources",
	Detail: "A data source that depends on this gate, or is in a module that does, is read only during the apply, which can replace " +
		"what uses it. If this plan shows that, apply the gate alone first, with -target."}

func (r *gateResource) ModifyPlan(_ context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	parsed, prior := r.read(req.Config.Raw), r.readState(req.State.Raw)
	planned := plannedArguments(r.arguments, req.Config.Raw, req.State.Raw,
		func(argument config.Argument) bool { return parsed.KeepsStored(prior, argument) })
	change := gate.Change{Waits: true}
	if prior != nil {
		change = parsed.Decide(prior, config.Changed(r.arguments, toCty(req.State.Raw), toCty(planned)))
	}
	resp.Plan.Raw = withResults(planned, r.plannedResults(parsed, prior, change))

	switch {
	case change.ReplacedBy != "":
		// Terraform then plans the new resource from a null state.
		resp.RequiresReplace.Append(path.Root(change.ReplacedBy))
	case prior != nil && !resp.Plan.Raw.Equal(req.State.Raw):
		change.Warnings = append(change.Warnings, updateWarning)
	}
	if change.Waits && change.ReplacedBy == "" && parsed.Problems.Err() == nil {
		change.Warnings = append(change.Warnings, parsed.MissingCredentials(r.env)...)
	}
	reportResponse(&resp.Diagnostics, gate.Response{Warnings: change.Warnings})
}

// plannedResults leaves unknown only what the wait can change.
func (r *gateResource) plannedResults(parsed, prior *gate.Config, change gate.Change) config.Results {
	if !change.Waits {
		return prior.Results
	}
	results := parsed.PlanTimeResults(prior)
	if prior != nil {
		results[gate.ID.Name] = prior.Results[gate.ID.Name]
	}
	for _, output := range r.definition.AllOutputs() {
		if _, known := results[output.Name]; !known {
			results[output.Name] = cty.DynamicVal
		}
	}
	return results
}

func (r *gateResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	if results := r.run(ctx, r.validate(req.Config.Raw, &resp.Diagnostics), nil, gate.Create, &resp.Diagnostics,
		nil); results != nil {
		resp.State.Raw = completed(req.Plan.Raw, results)
	}
}

// Update leaves the prior state when the wait fails, so that the next apply waits again.
func (r *gateResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	parsed, prior := r.validate(req.Config.Raw, &resp.Diagnostics), r.readState(req.State.Raw)
	var results config.Results
	if parsed.Decide(prior, config.Changed(r.arguments, toCty(req.State.Raw), toCty(req.Plan.Raw))).Waits {
		results = r.run(ctx, parsed, prior, gate.Update, &resp.Diagnostics, nil)
	}
	if !resp.Diagnostics.HasError() {
		resp.State.Raw = completed(req.Plan.Raw, results)
	}
}

// Read makes no request. State records that the gate passed once, and a later outage must not break a plan.
func (r *gateResource) Read(context.Context, resource.ReadRequest, *resource.ReadResponse) {}

// Delete sees only state and the provider block.
func (r *gateResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := r.readState(req.State.Raw)
	r.run(ctx, state, state, gate.Delete, &resp.Diagnostics, nil)
}
