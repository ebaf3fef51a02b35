// Package advice finds the waits in loaded modules, and says whether to replace, delete or keep each.
// A rule decides from what comes before and after the wait, and drafts the gate that would replace it.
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
	// Gate is a resource type, such as readiness_access_gate, for Replace. It is otherwise empty.
	Gate       string `json:"gate"`
	Reason     string `json:"reason"`
	Rewritable bool   `json:"rewritable"`
	// Direct says that the gate asks the service that will decide, as the identity that will act.
	Direct bool `json:"direct"`
	// Ignored is the reason in a readiness:ignore comment, which keeps the wait out of --check and --write.
	Ignored string `json:"ignored,omitempty"`

	// Block is the time_sleep, or the resource that has the provisioner.
	Block *module.Block `json:"-"`
	// Proposal is set for Replace.
	Proposal *Proposal `json:"-"`
	// WaitsOnDestroy says that it has a destroy duration that is not known to be zero.
	WaitsOnDestroy bool `json:"-"`
	// Defers says that a data source or a module depends on it, directly or through locals and outputs.
	Defers bool `json:"-"`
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
	// OnDestroy says that the gate waits on destroy, and not on create.
	OnDestroy bool
	// Missing says what a person must supply or check, as a sentence. If it is set,
	// Body may hold "TODO" and is only a draft.
	Missing string
	// Doubt says why the gate alone might open early or stay shut, as a sentence.
	// If it is set, only a trial is written, since that can do neither.
	Doubt string
	// Indirect says that the checks show less than what follows the wait needs, so the gate keeps the sleep's length.
	Indirect bool
	// DependsOn lists addresses that the gate must follow, beside the sleep's own depends_on.
	DependsOn []string
	// Inputs are variables that Body reads and the module does not have yet.
	Inputs []Input
}

// Input is a new variable of type string, for a value that only the module's callers know.
type Input struct {
	// Name is not taken in the module.
	Name, Description string
	// Values holds an expression for each call of the module, valid where the call is.
	Values map[*module.Block]string
}
