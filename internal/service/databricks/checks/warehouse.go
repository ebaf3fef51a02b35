package checks

import (
	"cmp"
	"maps"
	"slices"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

// Warehouse is the probe that passes when the SQL warehouse is running.
func (w Workspace) Warehouse(id string) wait.Probe {
	return running[warehouse](w, "/api/2.0/sql/warehouses", "id", id)
}

type warehouse struct {
	ID, State string
	Health    struct {
		Status, Summary, Details, Message string
		FailureReason                     struct {
			Code       string
			Parameters map[string]string
		} `json:"failure_reason"`
	}
}

var (
	warehouseStopped = stopped("A warehouse stops when it is idle, or when it cannot launch.")
	warehouseDeleted = wait.Observation{Verdict: wait.Failed, Permanent: true,
		Hint: "A deleted warehouse does not come back. Check the id in ${warehouses}."}
	warehouseStates = stateTable{
		"RUNNING": passes, "STARTING": inProgress,
		"STOPPING": warehouseStopped, "STOPPED": warehouseStopped,
		"DELETING": warehouseDeleted, "DELETED": warehouseDeleted,
	}
	// A degraded warehouse answers queries, and can stay degraded for as long as a quota keeps it from scaling up.
	warehouseHealth = stateTable{
		"HEALTHY": passes, "DEGRADED": passes,
		"FAILED": doubtful(observe.DefaultGrace, "The warehouse cannot run queries. Its Monitoring tab may say more."),
	}
)

func (h warehouse) key() string { return h.ID }

func (h warehouse) judge() wait.Observation {
	failure := h.Health.FailureReason
	reasons := []string{cmp.Or(h.Health.Summary, h.Health.Message), h.Health.Details, failure.Code}
	for _, name := range slices.Sorted(maps.Keys(failure.Parameters)) {
		reasons = append(reasons, name+": "+failure.Parameters[name])
	}
	reason := joinReasons(reasons...)
	seen := warehouseStates.judge("the warehouse", h.State, reason)
	if seen.Verdict != wait.Ready || h.Health.Status == "" { // Health is optional in the API.
		return seen
	}
	seen = warehouseHealth.judge("the warehouse's health", h.Health.Status, reason)
	if h.Health.Status == "DEGRADED" {
		seen.Warnings = []message.Warning{{Summary: "SQL warehouse is degraded",
			Detail: message.Format("The warehouse %s is running, but is degraded: %s", h.ID, cmp.Or(reason, "no reason given"))}}
	}
	return seen
}
