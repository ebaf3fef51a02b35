package cluster

import (
	"context"
	"regexp"
	"strings"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/service/databricks"
	dbcluster "terraform-provider-readiness/internal/service/databricks/cluster"
)

// Refresh reads the cluster in state. It never fails: a workspace that does not answer must not break a plan.
// The response's results are those that changed.
func Refresh(ctx context.Context, env *gate.Environment, state *gate.Config) (response gate.Response, gone bool) {
	s := state.Spec.(*spec)
	desired := s.desired()
	desired.ID, desired.Pin = clusterID.Get(state.Results), desired.Pin && !pinGivenUp.Get(state.Results)
	desired.PinWasRefused = pinRefused.Get(state.Results)

	if isForgotten(desired.ID) {
		return gate.Response{Warnings: env.Warnings(forgottenWarning(desired.ID))}, true
	}

	var health dbcluster.Health
	if err := state.Problems.Err(); err != nil {
		health.Unread = message.Of(err)
	} else if session, err := s.connect(env); err != nil {
		health.Unread = message.Of(err)
	} else {
		limited, cancel := context.WithTimeout(ctx, state.Policy(gate.Create).AttemptTimeout)
		defer cancel()
		// Forgetting a live cluster would leak it, so two replies must say that it is gone.
		if health = dbcluster.Inspect(limited, session, desired); health.Gone {
			health = dbcluster.Inspect(limited, session, desired)
		}
	}

	response.Results = config.Results{}
	switch {
	case health.Gone && wasCutShort(state):
		return response, false // It may not be visible yet. The destroy that follows looks for longer.
	case health.Gone:
		next := message.Text("That apply makes a new cluster.")
		if desired.Spec == nil {
			next = "For that apply, point ${existing_cluster_id} at a live cluster, or remove it so that this resource makes one."
		}
		response.Warnings = env.Warnings(message.Warning{Summary: "The mount cluster is gone",
			Detail: message.Format("%s was deleted or purged, so the Databricks provider drops its mounts from state, "+
				"though they are still mounted. A mount that this run removes or destroys stays mounted, outside Terraform, "+
				"and a change to a mount is saved but never made. If you have such a change, do not apply this plan: "+
				"first apply with the mounts as they were, which adopts them again, and then change or destroy them. %s",
				desired.ID, next)})
	case health.Unread != "":
		response.Warnings = env.Warnings(message.Warning{Summary: "The mount cluster could not be read",
			Detail: message.Format("The state of %s is kept as it was. %s %s",
				desired.ID, message.Sentence(health.Unread), forgetAdvice(desired.ID))})
	default:
		response.Warnings = env.Warnings(health.Warnings...)
		drift.Set(response.Results, health.Drift)
	}
	return response, health.Gone
}

// The browser has the id after "clusters", in the path or in the fragment, and a tab's name after it.
var (
	inBrowser = regexp.MustCompile(`[/#]clusters/([^/?#]+)`)
	afterHost = regexp.MustCompile(`^(?:\w+://)?[^/?#]+/([^/?#]+)/?(?:\?.*)?$`)
)

// Import reads host/cluster-id, or the cluster's address in the browser. It returns the attributes of a new state.
func Import(importID string) (attributes map[string]string, ok bool) {
	importID = strings.TrimSpace(importID)
	match := inBrowser.FindStringSubmatch(importID)
	if match == nil {
		match = afterHost.FindStringSubmatch(importID)
	}
	host, err := databricks.ParseHost(importID)
	if err != nil || match == nil {
		return nil, false
	}
	return map[string]string{"host": host.WithWorkspaceID(), gate.ID.Name: match[1], clusterID.Name: match[1]}, true
}
