package jsonpath

import (
	"slices"
	"strings"

	"terraform-provider-readiness/wait"
)

// Longer text is cut: the redactor would not read it, and an observation may stay in memory for the whole wait.
const maxReasonBytes = 32 << 10

// usualReasons lists where services explain a state.
var usualReasons = MustParse("[" + strings.Join([]string{
	// Databricks: warehouses, clusters, runs, pipelines, apps, serving endpoints, vector search, statements and workspaces
	"health.summary", "health.message", "health.failure_reason.code", "health.details",
	"state_message", "termination_reason.code", "termination_reason.parameters.databricks_error_message",
	"state.state_message", "status.termination_details.message", "cause",
	"app_status.message", "compute_status.message", "pending_deployment.status.message", "active_deployment.status.message",
	"(pending_config || config).served_entities[].state.deployment_state_message",
	"endpoint_status.message", "status.message", "status.error.message", "status_message", "workspace_status_message",
	// Kubernetes
	"status.conditions[].message",
	// ARM
	"error.code", "error.message", "error.details[].message",
	"properties.error.code", "properties.error.message", "properties.error.details[].message",
	"properties.statusMessage", "properties.errorMessage", "properties.provisioningError", "properties.exception",
	"error", "message",
}, ", ") + "][]")

// Reason is the service's own explanation: what is at the path, which may be nil, or else the text in the usual fields.
func (d *Document) Reason(path *Path) string {
	var parts []string
	if path != nil {
		found, _ := d.Find(path) // A path that does not fit this reply finds nothing.
		parts = reasonParts(found)
	}
	if len(parts) == 0 {
		found, _ := d.Find(usualReasons)
		fields, _ := found.([]any)
		parts = reasonParts(slices.DeleteFunc(fields, func(field any) bool {
			_, isText := field.(string)
			return !isText // An object that the user did not ask for may hold anything.
		}))
	}
	reason := strings.Join(parts, "; ")
	return strings.Clone(reason[:min(len(reason), maxReasonBytes)])
}

// reasonParts renders a value, or a list's elements, with no blank and no repeat.
func reasonParts(value any) (parts []string) {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	taken := map[string]bool{"": true, "null": true, "[]": true, "{}": true}
	for _, element := range list {
		if text := strings.TrimSpace(Text(element)); !taken[text] {
			taken[text], parts = true, append(parts, text)
		}
	}
	return parts
}

// Explain adds the Reason to an observation that is not ready. It goes in Detail, since State is saved and traced.
func (d *Document) Explain(seen wait.Observation, path *Path) wait.Observation {
	if seen.Verdict == wait.Ready {
		return seen
	}
	switch reason := d.Reason(path); {
	case strings.Contains(seen.Detail, reason):
	case strings.Contains(reason, seen.Detail):
		seen.Detail = reason
	default:
		seen.Detail += "; " + reason
	}
	return seen
}
