package provider

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

// movableResource is a gate that a time_sleep can be moved to.
type movableResource struct{ gateResource }

var _ resource.ResourceWithMoveState = (*movableResource)(nil)

func (r *movableResource) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: moveFromSleep}}
}

// moveFromSleep keeps id and triggers, which others may refer to. The rest comes with the first update.
func moveFromSleep(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
	// Some OpenTofu releases send the provider's bare name.
	fromTime := req.SourceProviderAddress == "time" || strings.HasSuffix(req.SourceProviderAddress, "/hashicorp/time")
	if !fromTime || req.SourceTypeName != "time_sleep" {
		return
	}
	var sleep struct {
		ID              string             `json:"id"`
		Triggers        map[string]*string `json:"triggers"`
		DestroyDuration string             `json:"destroy_duration"`
	}
	if req.SourceRawState == nil || json.Unmarshal(req.SourceRawState.JSON, &sleep) != nil || sleep.ID == "" {
		resp.Diagnostics.AddError("The time_sleep cannot be moved", "Its state has no id. Remove the moved block, and let the gate be created.")
		return
	}
	resp.Diagnostics.Append(resp.TargetState.SetAttribute(ctx, path.Root("id"), sleep.ID)...)
	resp.Diagnostics.Append(resp.TargetState.SetAttribute(ctx, path.Root("triggers"), sleep.Triggers)...)
	// A provider cannot see who depends on the sleep, so every move is warned.
	resp.Diagnostics.AddWarning("This move can replace other resources",
		"The move updates the gate in place. Terraform then defers each data source that depends on the gate, or is in a module that does, "+
			"and can replace the resources that use it. If this plan has no \"will be read during apply\", nothing is affected.\n\n"+
			"Otherwise, apply the move alone first, with -target on both its old and its new address. The Wiring guide has other ways.")
	if sleep.DestroyDuration != "" {
		resp.Diagnostics.AddWarning("destroy_duration is dropped",
			"The time_sleep waited "+sleep.DestroyDuration+" on destroy, and this gate does not. To wait for compute on destroy, add a readiness_drain_gate.")
	}
}
