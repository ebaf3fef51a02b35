package gate

import (
	"slices"

	"terraform-provider-readiness/internal/config"
)

// Sleep is how long the time_sleep waited that a gate was moved from. A duration is empty if it did not wait then.
type Sleep struct {
	Create  string `json:"create_duration,omitempty"`
	Destroy string `json:"destroy_duration,omitempty"`
}

// Dropped warns of each of the sleep's waits that this gate does not take over.
func (c *Config) Dropped(sleep Sleep) []Message {
	switch lifecycle := c.Spec.Lifecycle(); {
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

// DestroyJustMoved stands in for Run on a gate whose state has none of its arguments yet.
// A gate that may be meant to hold the destroy refuses it, since it cannot tell what to wait for.
func (c *Config) DestroyJustMoved(env *Environment, sleep Sleep) Response {
	hasWhen := slices.Contains(config.Names(c.Spec.Arguments()), whenName)
	if c.Spec.Lifecycle() != WaitsOnDestroy && (!hasWhen || sleep.Destroy == "") {
		return Response{Warnings: c.Dropped(sleep)}
	}
	skipped, err := c.skipWarning(Delete, env)
	if err != nil {
		return Response{Failure: new(c.cannotStart(Delete, env, err))}
	}
	if skipped.Summary != "" {
		return Response{Warnings: env.Warnings(skipped)}
	}
	return Response{Failure: &Message{"The moved gate has not been applied", paragraphs(
		"It was moved from a time_sleep, and a destroy sees only state, which does not say yet what to wait for. "+
			"Apply first, with -target on the gate if need be. "+resumeAdvice+" "+skipDrainAdvice, c.skipOffer(env, ""))}}
}
