package gate

import (
	"context"
	"time"

	"terraform-provider-readiness/internal/config"
)

// Sleep is how long the time_sleep waited that a gate was moved from. A duration is empty if it did not wait then.
type Sleep struct {
	Create  string `json:"create_duration,omitempty"`
	Destroy string `json:"destroy_duration,omitempty"`
}

// Dropped warns of each of the sleep's waits that this gate does not take over.
func (c *Config) Dropped(sleep Sleep) []Message {
	switch lifecycle := c.Lifecycle(); {
	case lifecycle == WaitsOnCreate && sleep.Destroy != "":
		return []Message{{"destroy_duration is dropped",
			"The time_sleep waited " + sleep.Destroy + " on destroy, and this gate does not. " +
				"To wait on destroy, use a readiness_drain_gate, " +
				`or a readiness_lro_wait or readiness_endpoint_gate with when = "destroy".`}}
	case lifecycle == WaitsOnDestroy && sleep.Create != "":
		return []Message{{"create_duration is dropped",
			"The time_sleep waited " + sleep.Create + " on create, and this gate waits on destroy. " +
				"To wait on create too, add a second gate."}}
	}
	return nil
}

// afterMove replaces the gate where the sleep would have been replaced: one of its triggers has, or may have, a new value.
// Keys that come or go are an edit that was made along with the move.
func (c *Config) afterMove(prior *Config) Change {
	now := c.triggers
	for key, before := range prior.triggers.Entries {
		if value, kept := now.Entries[key]; now.IsUnknown() || (kept && (value.IsUnknown() || value.Get() != before.Get())) {
			return Change{ReplacedBy: triggersName}
		}
	}
	return Change{Waits: true}
}

// DestroyJustMoved stands in for Run on a gate whose state has none of its arguments yet, not even on_failure.
// The sleep is what was last applied, so the destroy does what the sleep would have done.
func (c *Config) DestroyJustMoved(ctx context.Context, env *Environment, sleep Sleep) Response {
	if sleep.Destroy == "" && c.Lifecycle() != WaitsOnDestroy {
		return Response{}
	}
	skipped, err := c.skipWarning(Delete, env)
	if err != nil {
		return Response{Failure: new(c.cannotStart(Delete, env, err))}
	}
	if skipped.Summary != "" {
		return Response{Warnings: env.Warnings(skipped)}
	}
	pause, _ := time.ParseDuration(sleep.Destroy) // An empty one is zero.
	select {
	case <-time.After(pause):
	case <-ctx.Done():
		return Response{Failure: &Message{"The destroy was interrupted", resumeAdvice}}
	}
	return Response{Warnings: []Message{{"The moved gate checked nothing",
		"It was moved from a time_sleep and never applied, so its state does not say what to wait for. " +
			"The destroy waited " + config.FormatDuration(pause) + ", as the sleep would have."}}}
}
