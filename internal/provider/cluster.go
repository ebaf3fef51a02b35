package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-readiness/internal/gate/cluster"
)

// clusterResource adds what a resource that owns something needs: a real Read, and import.
type clusterResource struct{ gateResource }

var _ resource.ResourceWithImportState = (*clusterResource)(nil)

func (r *clusterResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	r.env.Refreshed.Store(true)
	response, gone := cluster.Refresh(ctx, r.env, r.readState(req.State.Raw))
	reportResponse(&resp.Diagnostics, response)
	if gone {
		resp.State.RemoveResource(ctx)
	} else {
		resp.State.Raw = withResults(req.State.Raw, response.Results)
	}
}

// ModifyPlan asks for no replacement during an apply. Terraform plans again there, once an unknown host or id is known, and
// would report a replacement as a bug in the provider. Update refuses it with the cause instead.
// The requests are alike, so the only sign of a real plan is the refresh before it.
func (r *clusterResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	r.gateResource.ModifyPlan(ctx, req, resp)
	if !r.env.Refreshed.Load() {
		resp.RequiresReplace = nil
	}
}

func (r *clusterResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	attributes, ok := cluster.Import(req.ID)
	if !ok {
		resp.Diagnostics.AddError("Invalid import id",
			"Give the host and the cluster id, such as adb-123.4.azuredatabricks.net/0123-456789-abcdefgh.")
	}
	for name, value := range attributes {
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(name), value)...)
	}
	resp.State.Raw = toStored(r.arguments, resp.State.Raw)
}
