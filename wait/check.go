package wait

import (
	"context"
)

// Probe makes one attempt, and returns soon after its context ends. Calls of one probe overlap only if its check is Cheap.
type Probe func(ctx context.Context) Observation

// Check is a named probe.
type Check struct {
	Name string
	// Label, if set, stands for the Name and the Target in progress and errors.
	Label string
	// Target says what is checked, such as a URL or a credential's name. It holds no secret.
	Target string
	Probe  Probe
	// Writes holds the check back until all reading checks pass, and starts its attempts at least 2 seconds apart.
	Writes bool
	// Cheap asks for 30 passes in the window, at most ten a second, where another check is asked ten times at most.
	// Its attempts overlap when replies are slow. The Cheap checks of one Host share their passes and their pace.
	Cheap bool
	Host  string
	// Optional keeps the check's relapses from counting against a run that is unfinished at the timeout.
	Optional bool
}
