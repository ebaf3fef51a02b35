package endpoint

import (
	"math/rand/v2"
	"sync/atomic"

	"terraform-provider-readiness/internal/httpcall"
)

// rotating gives each attempt of one check a client that starts at the name's next address.
// Checks that shared a count could each keep landing on the same one.
func rotating(c httpcall.Client) func() httpcall.Client {
	var turn atomic.Uint64
	turn.Store(uint64(rand.Uint32())) //nolint:gosec // It only spreads load.
	return func() httpcall.Client {
		next := c
		next.AddressTurn = turn.Add(1)
		return next
	}
}
