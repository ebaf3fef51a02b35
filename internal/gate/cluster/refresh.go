package cluster

import (
	"context"
	"fmt"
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

	var health databricks.ClusterHealth
	if err := state.Problems.Err(); err != nil {
		health.Unread = err.Error()
	} else if session, err := s.connect(env); err != nil {
		health.Unread = err.Error()
	} else {
		limited, cancel := context.WithTimeout(ctx, state.Policy(gate.Create).AttemptTimeout)
		defer cancel()
		health = session.Inspect(limited, desired)
	}

	outcome.Results = config.Results{}
	switch {
	case health.Gone:
		next := "This apply makes a new one, and the mounts are adopted again with it."
		if desired.Spec == nil {
			next = "Point existing_cluster_id at a live cluster, or remove it so that this resource makes one."
		}
		outcome.Warnings = env.Warnings(fmt.Sprintf("The mount cluster is gone. %s was deleted or purged. %s", desired.ID, next))
	case health.Unread != "":
		outcome.Warnings = env.Warnings(fmt.Sprintf("The mount cluster could not be read. The state of %s is kept as it was. %s", desired.ID, health.Unread))
	default:
		outcome.Warnings = env.Warnings(health.Warnings...)
		drift.Set(outcome.Results, health.Drift)
	}
	return outcome, health.Gone
}

// Import reads host/cluster-id, or the cluster's address in the browser. It returns the attributes of a new state.
func Import(importID string) (attributes map[string]string, ok bool) {
	address, query, _ := strings.Cut(strings.TrimSpace(importID), "?")
	host, err := databricks.ParseHost(address)
	segments := strings.Split(strings.Trim(address[strings.Index(address, "://")+1:], "/"), "/")
	if err != nil || len(segments) < 2 {
		return nil, false
	}
	id := segments[len(segments)-1]
	return map[string]string{"host": strings.TrimSuffix(host.String()+"?"+query, "?"), gate.ID.Name: id, clusterID.Name: id}, true
}
