package cluster

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/jsonpath"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/wait"
)

// termination says why a cluster stopped. The API has no flag for whether another start could work.
type termination struct {
	Code       string         `json:"code"`
	Type       string         `json:"type"`
	Parameters map[string]any `json:"parameters"`
}

const (
	aFewStarts = 3
	anyStarts  = math.MaxInt
)

// The first match on the code wins.
var terminationTable = []struct {
	code   *regexp.Regexp
	starts int
	hint   message.Text
}{
	{databricks.AnyOf("_DUE_TO_MISCONFIG$"), 1,
		"The workspace's cloud setup is wrong. Check its role, network and storage against the parameters above."},
	{databricks.AnyOf("THROTTL", "REQUEST_LIMIT_EXCEEDED", "RATE_QUOTA", "RATE_LIMITED"), anyStarts,
		"Requests for machines are being throttled just now."},
	{databricks.AnyOf("QUOTA", "LIMIT_EXCEEDED", "COUNT_EXCEEDED"), 1,
		"A cloud quota is used up. Raise it, or try another ${node_type_id}."},
	{databricks.AnyOf("STOCKOUT", "INSUFFICIENT_.*CAPACITY", "SPOT_", "PREEMPT"), anyStarts,
		"The cloud has no capacity to give just now. Try another ${node_type_id}."},
	{databricks.AnyOf("INIT_SCRIPT"), 1,
		"An init script failed. Check the workspace's global init scripts and the cluster policy."},
	{databricks.AnyOf("INVALID_"), 1,
		"A setting was refused. Check ${node_type_id}, ${spark_version} and the instance profile or service account."},
	{databricks.AnyOf("AUTHORIZATION", "PERMISSION", "INSTANCE_PROFILE"), aFewStarts,
		"The cloud refused to launch the machine. Check that the workspace's role may pass the instance profile."},
	{databricks.AnyOf("BOOTSTRAP", "NPIP_TUNNEL"), aFewStarts,
		"The machine could not reach Databricks. Check the subnet's routes, NAT and firewall."},
	{databricks.AnyOf("INACTIVITY", "USER_REQUEST"), aFewStarts, "Something stopped the cluster while it was awaited."},
}

// policy says how many starts in all the reason is worth.
func (t termination) policy() (starts int, hint message.Text) {
	for _, row := range terminationTable {
		if row.code.MatchString(t.Code) {
			return row.starts, row.hint
		}
	}
	hint = "The cluster's event log in the workspace has more."
	if t.Type == "CLIENT_ERROR" {
		return 1, hint
	}
	return aFewStarts, hint
}

// failure says that the cluster did not stop in the ordinary way.
func (t termination) failure() bool {
	return t.Code != "" && t.Type != "SUCCESS" &&
		!slices.Contains([]string{"INACTIVITY", "USER_REQUEST", "JOB_FINISHED"}, t.Code)
}

var (
	// stoppedAfterStart matches failures of a cluster that had started.
	stoppedAfterStart = databricks.AnyOf("SPOT_INSTANCE_TERMINATION", "PREEMPT",
		"^DRIVER_(UNREACHABLE|UNRESPONSIVE|EVICTION|OUT_OF_)", "CLOUD_PROVIDER_SHUTDOWN")
	// nodeAtFault matches failures that another node type or pool could avoid.
	nodeAtFault = databricks.AnyOf("(AZURE|GCP|RESOURCE)_QUOTA", "COUNT_EXCEEDED", "STOCKOUT", "INSUFFICIENT_.*CAPACITY",
		"INSTANCE_POOL", "UNSUPPORTED", "INVALID_ARGUMENT")
)

func (c details) failedToStart() bool {
	return c.State == errored || (c.State == terminated && c.Termination.failure() &&
		!stoppedAfterStart.MatchString(c.Termination.Code))
}

func (t termination) parameterLines() (lines []string) {
	const most = 10
	for _, name := range slices.Sorted(maps.Keys(t.Parameters)) {
		lines = append(lines, fmt.Sprintf("%s: %s", name, jsonpath.Text(t.Parameters[name])))
	}
	return lines[:min(len(lines), most)]
}

// judgeStop reads a cluster that has terminated after failedStarts starts, this one included. Pending means start again.
func judgeStop(c details, failedStarts int, overrides wait.States) wait.Observation {
	starts, hint := c.Termination.policy()
	seen := wait.Observation{
		State: strings.TrimSpace(terminated + " " + observe.Code(c.Termination.Code)), Detail: c.StateMessage,
		Items: c.Termination.parameterLines(), Hint: hint,
		Evidence: wait.Evidence{Code: c.Termination.Code, Text: c.StateMessage},
	}
	if failedStarts >= starts {
		seen.Verdict = wait.Failed
	}
	for _, word := range []string{terminated, c.Termination.Code} {
		if verdict, listed := overrides[observe.Word(word)]; listed {
			seen.Verdict = verdict
		}
	}
	return seen
}
