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
// Of keys that differ only in case, the exact one wins. With no exact one they must agree, or the word is Pending.
func (s States) Lookup(word string) (verdict Verdict, listed bool) {
	word = strings.TrimSpace(word)
	if exact, found := s[word]; found {
		return exact, true
	}
	for known, theirs := range s {
		if !strings.EqualFold(strings.TrimSpace(known), word) {
			continue
		}
		if listed && theirs != verdict {
			return Pending, true
		}
		verdict, listed = theirs, true
	}
	return verdict, listed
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
