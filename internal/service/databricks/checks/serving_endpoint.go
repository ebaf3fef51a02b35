package checks

import (
	"cmp"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/wait"
)

// ServingEndpoint is the probe that passes when the endpoint serves its latest config.
func (w Workspace) ServingEndpoint(name string) wait.Probe {
	return running[servingEndpoint](w, "/api/2.0/serving-endpoints", "name", name)
}

type servingEndpoint struct {
	Name  string
	State struct {
		Ready  string
		Update string `json:"config_update"`
	}
	Config  servingConfig
	Pending servingConfig `json:"pending_config"`
}

type servingConfig struct {
	Entities []servedEntity `json:"served_entities"`
	// Models is the older name of Entities.
	Models []servedEntity `json:"served_models"`
}

type servedEntity struct {
	Name  string
	State struct {
		Deployment string
		Message    string `json:"deployment_state_message"`
	}
}

const failedUpdateHint = "Read the endpoint's events and build logs, and update it again."

var (
	// A failed update stays on show until the next one starts, so it does not fail at once.
	servingUpdates = stateTable{
		"NOT_UPDATING": passes, "IN_PROGRESS": inProgress,
		"UPDATE_FAILED":   doubtful(databricks.ShortGrace, failedUpdateHint),
		"UPDATE_CANCELED": doubtful(databricks.ShortGrace, "Update the endpoint again."),
	}
	servingStates = stateTable{
		"READY":     passes,
		"NOT_READY": stopped("No update is in progress, so the endpoint was stopped, or a model has failed: read its events."),
	}
)

func (e servingEndpoint) key() string { return e.Name }

func (e servingEndpoint) judge() wait.Observation {
	// The update comes first, since READY speaks only of the old config.
	update := servingUpdates.judge("the endpoint's update", e.State.Update, cmp.Or(e.Pending.reason(), e.Config.reason()))
	if update.Verdict != wait.Ready {
		if e.State.Ready == "READY" && (update.Progress || update.Verdict == wait.Doubtful) {
			update.Hint = message.Join("The endpoint still serves its old config, which does not pass.", update.Hint)
		}
		return update
	}
	seen := servingStates.judge("the endpoint", e.State.Ready, e.Config.reason())
	// READY should mean that every entity is ready. Where the reply says otherwise, the entity's word counts.
	switch served := e.Config.served(); {
	case seen.Verdict != wait.Pending && slices.ContainsFunc(served, servedEntity.isStarting):
		return wait.Observation{State: seen.State + " while a model starts", Detail: seen.Detail, Progress: true}
	case seen.Verdict == wait.Ready && slices.ContainsFunc(served, servedEntity.hasFailed):
		seen.State += " with a failed model"
		seen.Doubt(databricks.ShortGrace, failedUpdateHint)
	}
	return seen
}

func (e servedEntity) hasFailed() bool {
	return e.State.Deployment == "DEPLOYMENT_FAILED" || e.State.Deployment == "DEPLOYMENT_ABORTED"
}

func (e servedEntity) isStarting() bool {
	return e.State.Deployment == "DEPLOYMENT_CREATING" || e.State.Deployment == "DEPLOYMENT_RECOVERING"
}

func (c servingConfig) served() []servedEntity {
	if len(c.Entities) > 0 {
		return c.Entities
	}
	return c.Models
}

// reason names each entity that is not ready. An external model has no state.
func (c servingConfig) reason() string {
	var reasons []string
	for _, entity := range c.served() {
		if state := entity.State; state.Deployment != "" && state.Deployment != "DEPLOYMENT_READY" {
			reasons = append(reasons, strings.TrimSuffix(entity.Name+" is "+state.Deployment+": "+state.Message, ": "))
		}
	}
	return joinReasons(reasons...)
}
