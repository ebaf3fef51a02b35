package azure

import (
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/observe"
)

// IsWord says that a JSON value can be a state.
func IsWord(value any) bool {
	switch value := value.(type) {
	case nil, map[string]any, []any:
		return false
	case string:
		return observe.Word(value) != ""
	}
	return true
}

// ProvisioningPath is where a resource has its standard state.
const ProvisioningPath = "properties.provisioningState"

// StandardWords reads the two places where ARM's contract puts a state, in either letter case.
// Each is nil if it holds no word.
func StandardWords(reply httpcall.Reply) (status, provisioning any) {
	var fields struct {
		Status     any
		Properties struct{ ProvisioningState any }
	}
	_ = reply.Decode(&fields) // What is not an object has no state.
	if IsWord(fields.Status) {
		status = fields.Status
	}
	if IsWord(fields.Properties.ProvisioningState) {
		provisioning = fields.Properties.ProvisioningState
	}
	return status, provisioning
}

// StandardState prefers the status. The word is nil if there is none.
func StandardState(reply httpcall.Reply) (place string, word any) {
	status, provisioning := StandardWords(reply)
	if status != nil {
		return "status", status
	}
	return ProvisioningPath, provisioning
}
