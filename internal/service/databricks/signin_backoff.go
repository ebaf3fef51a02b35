package databricks

import (
	"time"

	"terraform-provider-readiness/internal/observe"
)

const (
	// A passing fault costs no time: this many failures in a row may be retried at once.
	freeFailures                 = 2
	firstPause, longestPause     = 250 * time.Millisecond, 4 * time.Second
	firstBackoff, longestBackoff = time.Second, 30 * time.Second
	longestRetryAfter            = 5 * time.Minute
)

// failureStreak lets all gates share a failed sign-in, for longer each time.
type failureStreak struct {
	last             observe.Observation
	until            time.Time
	count, throttles int
}

// current is the last failure, while it is too soon to try again.
func (f *failureStreak) current() *observe.Observation {
	left := time.Until(f.until)
	if left <= 0 {
		return nil
	}
	seen := f.last
	seen.RetryAfter = min(seen.RetryAfter, left)
	return &seen
}

func (f *failureStreak) add(seen observe.Observation, throttled bool) *observe.Observation {
	doubled := func(first time.Duration, times int) time.Duration { return first << min(times, 10) }
	var pause time.Duration
	if f.count++; throttled || seen.RetryAfter > 0 {
		seen.RetryAfter = max(seen.RetryAfter, min(doubled(firstBackoff, f.throttles), longestBackoff))
		pause = min(seen.RetryAfter, longestRetryAfter)
		f.throttles++
	} else if f.count > freeFailures {
		pause = min(doubled(firstPause, f.count-freeFailures-1), longestPause)
	}
	f.last, f.until = seen, time.Now().Add(pause)
	return &seen
}
