package checks

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/wait"
)

// Account makes the probes that ask an account. Its session must be for one.
type Account struct{ *databricks.Session }

// path is under the session's account. Each segment stays one segment, whatever it holds.
func (a Account) path(segments ...string) string {
	path := "/api/2.0/accounts/" + url.PathEscape(a.AccountID)
	for _, segment := range segments {
		path += "/" + url.PathEscape(segment)
	}
	return path
}

// do is Do, with the hints that fit the account API.
func (a Account) do(ctx context.Context, c databricks.Call, result any) databricks.Response {
	got := a.Do(ctx, c, result)
	switch {
	case got.Verdict != wait.Doubtful || got.Reply.Status/100 != 4 || got.Cause == databricks.CauseNetwork:
	case got.Cause == databricks.CauseCredentials:
		got.Hint = "The account refused the credentials. It needs an account admin's, and does not take a " +
			"workspace's token or secret."
	default:
		got.Hint = "The account API refused the call. It needs an account admin, the account console's " +
			"host, and the right ids."
	}
	return got
}

// PermissionAssignments is the probe that passes when principals can be assigned to the workspace.
// The read is refused just as the write would be.
func (a Account) PermissionAssignments(workspaceID string) wait.Probe {
	list := databricks.Get(a.path("workspaces", workspaceID, "permissionassignments"),
		nil).Expecting(databricks.ListOf("permission_assignments"))
	return func(ctx context.Context) wait.Observation { return a.do(ctx, list, nil).Observation }
}

// MetastoreAssignment is the probe that passes when the workspace has that metastore.
func (a Account) MetastoreAssignment(workspaceID, metastoreID string) wait.Probe {
	const hint = "The workspace has no metastore yet. Check ${workspace_id}, and that the gate depends on the " +
		"metastore assignment."
	read := databricks.Get(a.path("workspaces", workspaceID, "metastore"),
		nil).Expecting(databricks.ObjectWith("metastore_assignment"))
	return func(ctx context.Context) wait.Observation {
		var found struct {
			Assignment struct {
				ID string `json:"metastore_id"`
			} `json:"metastore_assignment"`
		}
		switch got := a.do(ctx, read, &found); {
		case got.NotFound():
			got.Verdict, got.Hint = wait.Pending, hint
			return got.Observation
		case !got.OK():
			return got.Observation
		case found.Assignment.ID == "":
			return got.Pending("no metastore is assigned", hint).Observation
		default:
			return expectMetastore(got.Observation, found.Assignment.ID, metastoreID)
		}
	}
}

func expectMetastore(seen wait.Observation, id, expected string) wait.Observation {
	if seen.Verdict == wait.Ready && expected != "" && !strings.EqualFold(id, expected) {
		seen.State, seen.Detail = "another metastore", fmt.Sprintf("expected %s, saw %s", expected, id)
		seen.Doubt(observe.DefaultGrace,
			"The workspace is assigned to another metastore. New workspaces can get the region's default one by themselves.")
	}
	return seen
}

// EndpointRule is a private endpoint rule of a network connectivity configuration.
type EndpointRule struct {
	ConfigID, RuleID string
	// UntilCreated passes once the endpoint has its id, without waiting for its approval.
	UntilCreated bool
}

type endpointRuleStatus struct {
	State       string `json:"connection_state"`
	Error       string `json:"error_message"`
	Deactivated bool   `json:"deactivated"`
	OnAWS       string `json:"vpc_endpoint_id"`
	OnAzure     string `json:"endpoint_name"`
	OnGCP       struct {
		URI string `json:"psc_endpoint_uri"`
	} `json:"gcp_endpoint"`
}

// PrivateEndpointRule is the probe for a rule.
func (a Account) PrivateEndpointRule(rule EndpointRule) wait.Probe {
	read := databricks.Get(a.path("network-connectivity-configs", rule.ConfigID, "private-endpoint-rules", rule.RuleID),
		nil).
		Expecting(databricks.ObjectWith("rule_id", "connection_state"))
	return func(ctx context.Context) wait.Observation {
		var status endpointRuleStatus
		got := a.do(ctx, read, &status)
		if !got.OK() {
			return got.Observation
		}
		return got.Reply.WithVerdict(rule.judge(status))
	}
}

func (r EndpointRule) judge(status endpointRuleStatus) wait.Observation {
	endpoint := cmp.Or(status.OnAWS, status.OnAzure, status.OnGCP.URI)
	seen := wait.Observation{State: "the connection is " + cmp.Or(observe.Code(status.State), "not reported yet"), Detail: status.Error}
	switch {
	case slices.Contains([]string{"REJECTED", "DISCONNECTED", "EXPIRED", "CREATE_FAILED"}, status.State):
		seen.Verdict, seen.Hint = wait.Failed, "A rule does not recover from this. Fix the cause, and create the rule again."
	case status.Deactivated:
		seen.Verdict, seen.State, seen.Hint = wait.Failed, "the rule is deactivated",
			"It was deleted, and is kept only until it is purged."
	case status.State == "ESTABLISHED", r.UntilCreated && endpoint != "":
		seen.Verdict = wait.Ready
	case status.State == "PENDING" && endpoint != "":
		seen.Hint = "The owner of the target resource must approve the endpoint " + message.Plain(endpoint) +
			`. If that approval depends on this gate, set ${private_endpoint_rule.until = "created"}.`
	default:
		seen.Hint = "Databricks has not finished creating the endpoint."
	}
	return seen
}
