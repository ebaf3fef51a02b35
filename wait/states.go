package wait

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// States gives a verdict to each word that a service reports. Words match without regard to case or surrounding space.
type States map[string]Verdict

// Lookup returns the word's verdict, which is Pending if it is not listed.
func (s States) Lookup(word string) (verdict Verdict, listed bool) {
	for known, verdict := range s {
		if strings.EqualFold(strings.TrimSpace(known), strings.TrimSpace(word)) {
			return verdict, true
		}
	}
	return Pending, false
}

// Judge observes the word that was found at the named place. Only a listed word can be ready.
func (s States) Judge(place, word string) Observation {
	seen := Observation{State: fmt.Sprintf("%s is %q", place, word)}
	if seen.Verdict, _ = s.Lookup(word); seen.Verdict == Pending {
		seen.Detail = s.String()
	}
	return seen
}

// String says which words are ready.
func (s States) String() string {
	var ready []string
	for word, verdict := range s {
		if verdict == Ready {
			ready = append(ready, strconv.Quote(word))
		}
	}
	if len(ready) == 0 {
		return "no word is listed as ready"
	}
	slices.Sort(ready)
	return "expected " + strings.Join(ready, " or ")
}
