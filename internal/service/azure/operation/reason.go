package operation

import (
	"cmp"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/jsonpath"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/wait"
)

// messageFields are where services explain a state, other than in ARM's error object.
var messageFields = jsonpath.MustParse(`[properties.errorMessage, properties.failureReason,
	properties.provisioningError.message, properties.provisioningErrors, properties.provisioningStateMessage,
	properties.statusMessage, properties.statusDetails, properties.statusReason, properties.stateReason, properties.message,
	properties.lastRunStatus.message, properties.instanceView.executionMessage,
	properties.privateLinkServiceConnectionState.description,
	errorMessage, statusMessage, statusDetails] | [?type(@) == 'string' && @ != ''] | [0]`)

// reason is the service's own account of a state, if the reply has one.
func (p plan) reason(reply httpcall.Reply) string {
	at := func(path *jsonpath.Path) string {
		if path == nil || reply.JSONError() != nil {
			return ""
		}
		if found, err := reply.Find(path); err == nil && found != nil {
			return jsonpath.Text(found)
		}
		return ""
	}
	return cmp.Or(at(p.ErrorPath), azure.ReadError(reply).String(), at(messageFields))
}

// withReason puts the service's reason first in the observation of a reply that is pending.
func (p plan) withReason(reply httpcall.Reply, seen wait.Observation) wait.Observation {
	switch reason := p.reason(reply); {
	case reason == "":
	case seen.Detail == "":
		seen.Detail = reason
	default:
		seen.Detail = reason + " (" + seen.Detail + ")"
	}
	return seen
}
