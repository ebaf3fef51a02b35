package provider

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-readiness/internal/gate"
)

// movableResource is a gate that a time_sleep can be moved to.
type movableResource struct{ gateResource }

var _ resource.ResourceWithMoveState = (*movableResource)(nil)

// sleepKey holds a gate.Sleep in private state. A move cannot see the configuration,
// so the warning about dropped durations has to wait for the plan.
const sleepKey = "time_sleep"

type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
}

func movedSleep(ctx context.Context, private privateState) (sleep gate.Sleep) {
	saved, _ := private.GetKey(ctx, sleepKey) // It fails only for a reserved key.
	_ = json.Unmarshal(saved, &sleep)         // A gate that was not moved has none.
	return sleep
}

func (r *movableResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	r.gateResource.ModifyPlan(ctx, req, resp)
	if sleep := movedSleep(ctx, req.Private); sleep != (gate.Sleep{}) && !req.Plan.Raw.IsNull() &&
		r.readState(req.State.Raw).JustMoved() {
		reportResponse(&resp.Diagnostics, gate.Response{Warnings: r.read(req.Config.Raw).Dropped(sleep)})
	}
}

// Update removes the sleep's durations from private state. A gate that waits on create does so even if its wait fails,
// since it should never delay a destroy, and the plan has already warned of that.
func (r *movableResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.gateResource.Update(ctx, req, resp)
	if !resp.Diagnostics.HasError() || r.read(req.Config.Raw).Lifecycle() == gate.WaitsOnCreate {
		resp.Diagnostics.Append(resp.Private.SetKey(ctx, sleepKey, nil)...)
	}
}

func (r *movableResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	if state := r.readState(req.State.Raw); state.JustMoved() {
		reportResponse(&resp.Diagnostics, state.DestroyJustMoved(ctx, r.env, movedSleep(ctx, req.Private)))
		return
	}
	r.gateResource.Delete(ctx, req, resp)
}

func (r *movableResource) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: r.moveFromSleep}}
}

// moveFromSleep keeps id and triggers, which others may refer to. The rest comes with the first update.
func (r *movableResource) moveFromSleep(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
	// Some OpenTofu releases send the provider's bare name.
	fromTime := req.SourceProviderAddress == "time" || strings.HasSuffix(req.SourceProviderAddress, "/hashicorp/time")
	if !fromTime || req.SourceTypeName != "time_sleep" {
		return
	}
	var sleep struct {
		ID       string             `json:"id"`
		Triggers map[string]*string `json:"triggers"`
		gate.Sleep
	}
	if req.SourceRawState == nil || json.Unmarshal(req.SourceRawState.JSON, &sleep) != nil || sleep.ID == "" {
		resp.Diagnostics.AddError("The time_sleep cannot be moved",
			"Its state has no id. Remove the moved block, and let the gate be created.")
		return
	}
	resp.Diagnostics.Append(resp.TargetState.SetAttribute(ctx, path.Root("id"), sleep.ID)...)
	resp.Diagnostics.Append(resp.TargetState.SetAttribute(ctx, path.Root("triggers"), sleep.Triggers)...)
	resp.TargetState.Raw = toStored(r.arguments, resp.TargetState.Raw)
	// Strings always encode.
	durations, _ := json.Marshal(gate.Sleep{Create: unlessZero(sleep.Create), Destroy: unlessZero(sleep.Destroy)})
	resp.Diagnostics.Append(resp.TargetPrivate.SetKey(ctx, sleepKey, durations)...)
}

func unlessZero(duration string) string {
	if parsed, err := time.ParseDuration(duration); err == nil && parsed == 0 {
		return ""
	}
	return duration
}
