package probe

import "context"

// Slots bounds how many callers do something at once, without outliving their contexts as a mutex would.
type Slots chan struct{}

// Take waits for a slot, which the caller must Release.
func (s Slots) Take(ctx context.Context) error {
	select {
	case s <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Release frees a slot.
func (s Slots) Release() { <-s }
