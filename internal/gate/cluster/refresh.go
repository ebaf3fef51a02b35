package cluster

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/databricks"
	"terraform-provider-readiness/internal/gate"
)

// Refresh reads the cluster in state. It never fails: a workspace that is out of reach must not break a plan.
// The outcome's results are those that changed.
func Refresh(ctx context.Context, env *gate.Environment, state *gate.Config) (outcome gate.Outcome, gone bool) {
	s := state.Spec.(*spec)
	desired := s.desired()
	desired.ID, desired.Pin = clusterID.Get(state.Results), desired.Pin && !pinGivenUp.Get(state.Results)
	desired.PinWasRefused = pinRefused.Get(state.Results)

	if isForgotten(desired.ID) {
		return gate.Outcome{Warnings: env.Warnings(forgottenWarning(desired.ID))}, true
	}

	var health databricks.ClusterHealth
	if err := state.Problems.Err(); err != nil {
		health.Unread = err.Error()
	} else if session, err := s.connect(env); err != nil {
		health.Unread = err.Error()
	} else {
		limited, cancel := context.WithTimeout(ctx, state.Policy(gate.Create).AttemptTimeout)
		defer cancel()
		// Forgetting a live cluster would leak it, so that takes two replies.
		if health = session.Inspect(limited, desired); health.Gone {
			health = session.Inspect(limited, desired)
		}
	}

	outcome.Results = config.Results{}
	switch {
	case health.Gone && wasCutShort(state):
		return outcome, false // It may not be visible yet. The destroy that follows looks for longer.
	case health.Gone:
		next := "This apply makes a new one, and the mounts are adopted again with it."
		if desired.Spec == nil {
			next = "Point existing_cluster_id at a live cluster, or remove it so that this resource makes one."
		}
		outcome.Warnings = env.Warnings(fmt.Sprintf("The mount cluster is gone. %s was deleted or purged. %s", desired.ID, next))
	case health.Unread != "":
		outcome.Warnings = env.Warnings(fmt.Sprintf("The mount cluster could not be read. The state of %s is kept as it was. %s %s",
			desired.ID, config.Sentence(health.Unread), forgetAdvice(desired.ID)))
	default:
		outcome.Warnings = env.Warnings(health.Warnings...)
		drift.Set(outcome.Results, health.Drift)
	}
	return outcome, health.Gone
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
