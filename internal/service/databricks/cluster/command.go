package cluster

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/wait"
)

const (
	listMounts = "print(len(dbutils.fs.mounts()))"
	// A driver that has just come up can drop a command.
	commandTries = 3
)

var (
	contextLost   = databricks.AnyOf("ContextNotFound", "Context .*not found", "CommandNotFound")
	mountsBlocked = databricks.AnyOf("not whitelisted", "not allowlisted", "FEATURE_DISABLED", "DBFS.* disabled")
)

// command proves that a running cluster can do what a mount asks of it.
type command struct {
	session              api
	clusterID            string
	contextID, commandID string
	// unclosed holds contexts that are done with, but that the workspace has not yet dropped.
	unclosed []string
	failures int
	passed   bool
}

type commandRef struct {
	ClusterID string `json:"clusterId"`
	ContextID string `json:"contextId,omitempty"`
	Language  string `json:"language,omitempty"`
	Command   string `json:"command,omitempty"`
}

type commandStatus struct {
	ID      string `json:"id"`
	Status  string `json:"status"`
	Results struct {
		Type    string `json:"resultType"`
		Summary string `json:"summary"`
		Cause   string `json:"cause"`
	} `json:"results"`
}

// attempt takes as many steps as the workspace allows without a pause.
func (c *command) attempt(ctx context.Context) wait.Observation {
	if c.passed {
		return wait.Observation{Verdict: wait.Ready}
	}
	var status commandStatus
	ask := func(request databricks.Call, needsID bool) *wait.Observation {
		status = commandStatus{}
		got := c.session.Do(ctx, request.Expecting(databricks.ObjectWith("id", "status")), &status)
		if got.OK() && needsID && status.ID == "" {
			got.Observation = got.Reply.UnexpectedBody()
		}
		if got.OK() {
			return nil
		}
		if got.ErrorMatches(contextLost) || isGone(got) {
			c.reset(ctx)
		}
		return got.InStep("command")
	}

	if c.contextID == "" {
		create := databricks.Post("/api/1.2/contexts/create", commandRef{ClusterID: c.clusterID, Language: "python"}).Outliving()
		if problem := ask(create, true); problem != nil {
			return *problem
		}
		c.contextID = status.ID
	}
	query := url.Values{"clusterId": {c.clusterID}, "contextId": {c.contextID}}
	if c.commandID == "" {
		if problem := ask(databricks.Get("/api/1.2/contexts/status", query), false); problem != nil {
			return *problem
		}
		if status.Status == "Error" {
			return c.failed(ctx, "the context could not be made")
		} else if status.Status != "Running" {
			return wait.Observation{State: "command: context is " + observe.Code(status.Status),
				Progress: status.Status == "Pending", Evidence: wait.Evidence{Preliminary: true}}
		}
		execute := databricks.Post("/api/1.2/commands/execute", commandRef{c.clusterID, c.contextID, "python", listMounts})
		if problem := ask(execute, true); problem != nil {
			return *problem
		}
		c.commandID = status.ID
	}
	query.Set("commandId", c.commandID)
	if problem := ask(databricks.Get("/api/1.2/commands/status", query), false); problem != nil {
		return *problem
	}

	switch {
	case status.Status == "Finished" && status.Results.Type == "":
		return c.failed(ctx, "the command finished with no results")
	case status.Status == "Finished" && status.Results.Type != "error":
		c.reset(ctx)
		c.passed = true
		return wait.Observation{Verdict: wait.Ready}
	case status.Status == "Finished", status.Status == "Error", status.Status == "Cancelled":
		reason := cmp.Or(status.Results.Summary, status.Results.Cause, status.Status)
		seen := c.failed(ctx, reason)
		if mountsBlocked.MatchString(reason) {
			seen.Verdict = wait.Failed
		}
		return seen
	}
	inProgress := status.Status == "Queued" || status.Status == "Running"
	return wait.Observation{State: "command is " + observe.Code(status.Status), Progress: inProgress,
		Evidence: wait.Evidence{Preliminary: true}}
}

func (c *command) failed(ctx context.Context, reason string) wait.Observation {
	c.reset(ctx)
	c.failures++
	seen := wait.Observation{State: "listing the mounts failed", Detail: reason, Evidence: wait.Evidence{Text: reason},
		Hint: "The cluster runs, but cannot do what a mount needs. Check that ${data_security_mode} is SINGLE_USER or " +
			"NONE, that ${single_user_name} is the caller, and that the workspace still allows mounts."}
	if c.failures >= commandTries {
		seen.Verdict = wait.Failed
	}
	return seen
}

// reset closes the contexts, since a cluster allows only so many.
func (c *command) reset(ctx context.Context) {
	if c.contextID != "" {
		c.unclosed = append(c.unclosed, c.contextID)
	}
	c.contextID, c.commandID, c.passed = "", "", false
	c.unclosed = slices.DeleteFunc(c.unclosed, func(id string) bool {
		destroy := databricks.Post("/api/1.2/contexts/destroy", commandRef{ClusterID: c.clusterID, ContextID: id})
		got := c.session.Do(ctx, destroy.Expecting(databricks.ObjectWith("id")), nil)
		return got.Reply.Success() || got.ErrorMatches(contextLost) || isGone(got)
	})
}

func (c *command) close(ctx context.Context) (warning message.Warning) {
	if c.reset(ctx); len(c.unclosed) == 0 {
		return warning
	}
	return message.Warning{Summary: "A command context is still open",
		Detail: message.Format("Cluster %s drops %v when it next stops.", c.clusterID, c.unclosed)}
}
