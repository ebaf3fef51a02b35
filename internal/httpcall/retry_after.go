package httpcall

import (
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// No server means a pause this long, so a larger number in Retry-After is a time since 1970.
const (
	leastEpochSeconds = 5e8
	leastEpochMillis  = 1000 * leastEpochSeconds
)

// RetryAfter reads the wait that a server asks for. Zero, the past and nonsense count as absent.
// A date is measured against the reply's Date, if it has one, because the two clocks may differ.
func RetryAfter(header http.Header, now time.Time) time.Duration {
	const year = 365 * 24 * time.Hour // keeps a huge value from overflowing
	if sent, err := http.ParseTime(strings.TrimSpace(header.Get("Date"))); err == nil {
		now = sent
	}
	for _, form := range []struct {
		name string
		unit time.Duration
	}{{"Retry-After-Ms", time.Millisecond}, {"X-Ms-Retry-After-Ms", time.Millisecond}, {"Retry-After", time.Second}} {
		text := strings.TrimSpace(header.Get(form.name))
		if count, err := strconv.ParseFloat(text, 64); err == nil && count > 0 && !math.IsInf(count, 0) {
			millis := count * float64(form.unit.Milliseconds())
			if count >= leastEpochMillis {
				millis = count
			}
			if millis >= leastEpochMillis {
				millis = max(millis-float64(now.UnixMilli()), 0)
			}
			return time.Duration(min(millis*float64(time.Millisecond), float64(year)))
		}
	}
	if date, err := http.ParseTime(strings.TrimSpace(header.Get("Retry-After"))); err == nil {
		return min(max(date.Sub(now), 0), year)
	}
	return 0
}
