package canary

import (
	"context"
	"slices"
	"strings"
	"time"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
)

const (
	// The pause between the cleanup's rounds doubles from the first to the longest.
	firstPause, longestPause = 125 * time.Millisecond, time.Second
	// The last round starts this long before the deadline, so that it can be answered.
	lastRound = time.Second
	// The cleanup stays for a write until this long after it was given up on. One that is later still gets a warning.
	watchTime = 10 * time.Second
)

// Cleanup looks once more under each name, since a removal can be answered by something other than the service.
// While a removal fails or a write may be about to land, it goes on until its time is up.
// It returns a warning that names what may be left.
func (c *Canary) Cleanup(ctx context.Context) message.Warning {
	ctx, cancel := context.WithTimeout(ctx, observe.CleanupTimeout)
	defer cancel()
	deadline, _ := ctx.Deadline()

	// The newest come first, as they are the likeliest to be there.
	open := slices.Clone(c.used)
	slices.Reverse(open)
	for pause := time.Duration(0); len(open) > 0; pause = min(max(2*pause, firstPause), longestPause) {
		// A Retry-After that outlasts the cleanup is cut short: one early request is better than a leak.
		sleep(ctx, min(max(pause, time.Until(c.notBefore)), time.Until(deadline)-lastRound))
		isLast := time.Until(deadline) <= lastRound
		open = c.round(ctx, open)
		if isLast || ctx.Err() != nil {
			break
		}
	}
	return c.warning()
}

// round tries each name, and returns those that need another look.
func (c *Canary) round(ctx context.Context, names []*canaryName) (again []*canaryName) {
	for i, used := range names {
		removed := c.remove(ctx, used)
		if !removed && time.Now().Before(c.notBefore) {
			for _, untried := range names[i+1:] {
				untried.problem = used.problem
			}
			return slices.Concat(names[i:], again)
		}
		if !removed || used.mayStillLand() && time.Since(used.abandoned) < watchTime {
			again = append(again, used)
		}
	}
	return again
}

func sleep(ctx context.Context, pause time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
}

func (c *Canary) warning() message.Warning {
	var places []string
	var reason string
	for _, used := range c.used {
		switch {
		case used.problem != nil:
			reason = "Removal got " + used.problem.StateAndDetail()
		case used.mayStillLand():
			reason = "The service did not say how a write ended, so it may appear later."
		default:
			continue
		}
		places = append(places, c.store.Describe(used.name))
	}
	if len(places) == 0 {
		return message.Warning{}
	}
	return message.Warning{Summary: "A canary may have been left behind",
		Detail: message.Format("Delete %s. %s", strings.Join(places, ", and "), reason)}
}
