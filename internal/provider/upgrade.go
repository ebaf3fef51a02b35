package provider

import (
	"context"
	"encoding/json"
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
)

// UpgradeResourceState fills in what a newer release stores: unset arguments, and the results that follow from the rest.
// Terraform calls it on every state that it loads, even with -refresh=false, and shows no diff for it.
func (s server) UpgradeResourceState(ctx context.Context,
	req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	resp, err := s.frameworkServer.UpgradeResourceState(ctx, req)
	if err != nil || resp.UpgradedState == nil {
		return resp, err
	}
	var written map[string]json.RawMessage
	if err := json.Unmarshal(req.RawState.JSON, &written); err != nil {
		return nil, err
	}
	r := resourcesByType[req.TypeName]()
	isCurrent := len(written) == len(r.schema.Attributes)+len(r.schema.Blocks) // Releases only ever add to a schema.
	if isCurrent {
		return resp, nil
	}
	state, err := resp.UpgradedState.Unmarshal(r.stateType)
	if err != nil || state.IsNull() {
		return resp, err
	}
	added := r.readState(state).AddedResults()
	maps.DeleteFunc(added, func(name string, _ cty.Value) bool { return written[name] != nil })
	*resp.UpgradedState, err = tfprotov6.NewDynamicValue(r.stateType, toStored(r.arguments, withResults(state, added)))
	return resp, err
}
