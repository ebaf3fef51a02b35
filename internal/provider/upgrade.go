package provider

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/all"
)

// UpgradeResourceState fills in the results that a newer release has added, where they follow from the rest.
// Terraform calls it on every state that it loads, even with -refresh=false, and shows no diff for it.
func (s server) UpgradeResourceState(ctx context.Context,
	req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	for _, definition := range all.Definitions {
		if req.TypeName == definition.Type() && req.RawState != nil {
			req.RawState.JSON = withNewResults(definition, req.RawState.JSON)
		}
	}
	return s.frameworkServer.UpgradeResourceState(ctx, req)
}

// withNewResults leaves a state that it cannot read to the framework, which reports it.
func withNewResults(definition *gate.Definition, state []byte) []byte {
	var attributes map[string]json.RawMessage
	isMissing := func(output config.Output) bool { return attributes[output.Name] == nil }
	var object ctyjson.SimpleJSONValue
	if json.Unmarshal(state, &attributes) != nil || attributes == nil ||
		!slices.ContainsFunc(definition.AllOutputs(), isMissing) || json.Unmarshal(state, &object) != nil {
		return state
	}
	for name, value := range definition.Read(object.Value, gate.AsResource).AddedResults() {
		if encoded, err := json.Marshal(ctyjson.SimpleJSONValue{Value: value}); err == nil && attributes[name] == nil {
			attributes[name] = encoded
		}
	}
	if upgraded, err := json.Marshal(attributes); err == nil {
		return upgraded
	}
	return state
}
