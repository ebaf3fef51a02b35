// Package advice finds the waits in loaded modules, and says whether to replace, delete or keep each.
// A rule decides from what comes before and after the wait, and drafts the gate if a direct one covers it all.
package advice

import (
	"terraform-provider-readiness/internal/scan/module"
)

// Advice is what to do with a wait.
type Advice string

// When it is not clear that a gate can take over, the advice is Keep.
const (
	Replace Advice = "replace"
	Delete  Advice = "delete"
	Keep    Advice = "keep"
)

// Wait is a time_sleep, or a local-exec provisioner that sleeps or polls.
type Wait struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Address string `json:"address"`
	// The seconds are nil if there is no such wait, or if its length cannot be worked out.
	CreateSeconds  *float64 `json:"create_seconds"`
	DestroySeconds *float64 `json:"destroy_seconds"`
	// Rule is the id of the rule that gave the cause, the advice and the reason.
	Rule   string `json:"rule"`
	Cause  string `json:"cause"`
	Advice Advice `json:"advice"`
	// Gate is a resource type, such as readiness_access_gate. With Keep it is one that could help by hand, if any.
	Gate       string `json:"gate"`
	Reason     string `json:"reason"`
	Rewritable bool   `json:"rewritable"`
	// Direct says that the gate asks the service that will decide, as the identity that will act.
	Direct bool `json:"direct"`
	// NeedsRealCall marks a wait to keep whose end only the call that follows it can reveal.
	NeedsRealCall bool `json:"needs_real_call"`
	// Trial is the address of the gate that is on trial beside it, if any.
	Trial string `json:"trial,omitempty"`
	// Ignored is the reason in a readiness:ignore comment, which keeps the wait out of --check and --write.
	Ignored string `json:"ignored,omitempty"`

	// Block is the time_sleep, or the resource that has the provisioner.
	Block *module.Block `json:"-"`
	// Proposal is set for Replace.
	Proposal *Proposal `json:"-"`
	// WaitsOnDestroy says that it has a destroy duration that is not known to be zero.
	WaitsOnDestroy bool `json:"-"`
	// Obstacle says why a wait with the advice Replace is not Rewritable, as a sentence.
	Obstacle string `json:"-"`
}

// Proposal is the gate that would take a wait's place, as source text that is valid in the wait's module.
type Proposal struct {
	// Body holds the gate's own arguments and blocks, not indented or aligned. It has no triggers or meta-arguments.
	// It may use count.index or each if the wait has count or for_each.
	Body string
	// Triggers are the ids of what the gate guards, as expressions by key.
	Triggers map[string]string
	// Providers are the configurations that what follows the wait signs in with.
	Providers []module.ProviderUse
}
