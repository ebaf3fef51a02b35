package wait

import (
	"context"
	"time"
)

// Probe makes one attempt, and returns soon after its context ends. Calls of one probe overlap only in Concurrent samples.
type Probe func(ctx context.Context) Observation

// Check is a named probe.
type Check struct {
	Name string
	// Target says what is checked, such as a URL or a credential's name. It holds no secret.
	Target string
	Probe  Probe
	// Writes holds the check back until all reading checks pass, and leaves 2 seconds between its attempts.
	Writes bool
	// Cheap lets the probe be called for extra samples. See Policy.Sampling.
	Cheap bool
}

// writePace is the least time between two attempts of a check that writes.
const writePace = 2 * time.Second
