package report

import (
	"cmp"
	"slices"
	"strconv"

	"terraform-provider-readiness/internal/trace"
)

// Lag sums up the times that readiness apply was refused for one resource and one cause.
type Lag struct {
	Resource string `json:"resource"`
	Cause    string `json:"cause"`
	Count    int    `json:"count"`
	Cleared  int    `json:"cleared"`
	Attempts int    `json:"attempts"`
	// ClearedAfter is nil if none cleared. One that did not says nothing of how long the lag is.
	ClearedAfter *Spread `json:"cleared_after_seconds"`
	Total        float64 `json:"total_seconds"`
}

// sumLags puts first those that did not always clear, and then those that took the most time.
func sumLags(lags map[string]trace.Lag) []Lag {
	groups := map[[2]string][]trace.Lag{}
	for _, lag := range lags {
		key := [2]string{Printable(lag.Resource), Printable(lag.Cause)}
		groups[key] = append(groups[key], lag)
	}
	sums := []Lag{}
	for key, group := range groups {
		sum := Lag{Resource: key[0], Cause: key[1], Count: len(group)}
		var cleared []float64
		for _, lag := range group {
			sum.Attempts += lag.Attempts
			sum.Total += toMilliseconds(lag.Seconds)
			if lag.Cleared {
				cleared = append(cleared, lag.Seconds)
			}
		}
		sum.Cleared, sum.ClearedAfter, sum.Total = len(cleared), spreadOf(cleared), toMilliseconds(sum.Total)
		sums = append(sums, sum)
	}
	slices.SortFunc(sums, func(a, b Lag) int {
		return cmp.Or((b.Count-b.Cleared)-(a.Count-a.Cleared), cmp.Compare(b.Total, a.Total),
			cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Cause, b.Cause))
	})
	return sums
}

func lagTable(lags []Lag, quote func(string) string) string {
	rows := [][]string{{"Resource", "Cause", "Lags", "Cleared", "Cleared after", "Total time"}}
	for _, lag := range lags {
		rows = append(rows, []string{quote(shortened(lag.Resource)), quote(shortened(lag.Cause)), strconv.Itoa(lag.Count),
			strconv.Itoa(lag.Cleared), medianAndMost(lag.ClearedAfter), duration(lag.Total)})
	}
	return layOut(rows)
}
