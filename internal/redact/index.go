package redact

import (
	"slices"
	"strings"
)

const (
	shortestPiece = 12
	// A match is found by one anchor, a few bytes of the secret, and then grown in both directions.
	anchorBytes = 8
	longSecret  = 256
	// The index's fixed cost for each secret, expressed as a length of text.
	secretOverhead = 64
)

// matchMode says which echoes of a secret are masked. Each allows for escapes, base64 and wrapped lines.
type matchMode int

const (
	whenQuoted matchMode = iota // in its own case, as a quoted value
	asWritten                   // in its own case, not inside a word
	asWord                      // in any case, not inside a word
	whenWhole                   // in any case, anywhere
	inPieces                    // also a long enough piece
)

type secret struct {
	text string
	mode matchMode
}

// pattern is a secret as it appears in a reading.
type pattern struct {
	exact, folded string
	mode          matchMode
	hasSpace      bool
}

// anchor is a place in a pattern. Those with the same bytes form a list, in which 0 is the end.
type anchor struct{ pattern, offset, next int32 }

// secretIndex finds secrets at a cost that depends on the text, and hardly on how many there are.
type secretIndex struct {
	known    map[secret]bool
	patterns []pattern
	first    map[string]int32
	anchors  []anchor
	bytes    int
}

func (x *secretIndex) add(s secret) {
	if len(s.text) < shortestSecret || x.known[s] {
		return
	}
	if x.known == nil {
		x.known, x.first, x.anchors = map[secret]bool{}, map[string]int32{}, make([]anchor, 1)
	}
	x.known[s] = true
	x.bytes += len(s.text) + secretOverhead

	// A server may decode what it was sent, and a form writes a space as a plus. A shell that traces a command escapes its quotes.
	written := literal(s.text)
	decoded, _ := written.unescaped(`%\&`)
	var seen []string
	for _, form := range []reading{written, decoded, literal(strings.ReplaceAll(s.text, " ", "+")),
		literal(strings.ReplaceAll(s.text, "'", `'\''`))} {
		if exact := string(form.text); len(exact) >= shortestSecret && !slices.Contains(seen, exact) {
			seen = append(seen, exact)
			x.addPattern(pattern{exact, fold(form.text), s.mode, len(written.text) < len(s.text)})
		}
	}
}

func (x *secretIndex) addPattern(p pattern) {
	x.patterns = append(x.patterns, p)
	link := func(offset, size int) {
		key := p.folded[offset : offset+size]
		x.anchors = append(x.anchors, anchor{int32(len(x.patterns) - 1), int32(offset), x.first[key]}) //nolint:gosec // Secrets are far below 2 GiB.
		x.first[key] = int32(len(x.anchors) - 1)                                                       //nolint:gosec // As above.
	}
	if len(p.folded) < anchorBytes {
		link(0, shortestSecret)
		return
	}
	step := shortestPiece - anchorBytes
	if p.mode != inPieces {
		step = len(p.folded)
	} else if len(p.folded) > longSecret {
		step = anchorBytes
	}
	last := len(p.folded) - anchorBytes
	for offset := 0; offset < last; offset += step {
		link(offset, anchorBytes)
	}
	link(last, anchorBytes)
}

// find returns where the secrets are in the original text. The spans may overlap.
func (x *secretIndex) find(r reading, folded string) (found []span) {
	if len(x.patterns) == 0 {
		return nil
	}
	covered := 0
	for at := range len(folded) {
		for _, size := range [...]int{shortestSecret, anchorBytes} {
			// What lies within a long match is skipped, or it would be compared once for each anchor.
			if at+size > len(folded) || at+anchorBytes <= covered {
				continue
			}
			for i := x.first[folded[at:at+size]]; i != 0; i = x.anchors[i].next {
				p := &x.patterns[x.anchors[i].pattern]
				if start, end := p.grow(folded, at, int(x.anchors[i].offset)); p.accepts(r, start, end) {
					found = append(found, span{int(r.origins[start].start), int(r.origins[end-1].end)})
					if end-start > longSecret {
						covered = max(covered, end)
					}
				}
			}
		}
	}
	return found
}

// grow returns the range around at in which the text agrees with the pattern around offset.
func (p *pattern) grow(folded string, at, offset int) (start, end int) {
	start, end = at, at
	shift := offset - at
	for start > 0 && start+shift > 0 && folded[start-1] == p.folded[start-1+shift] {
		start--
	}
	for end < len(folded) && end+shift < len(p.folded) && folded[end] == p.folded[end+shift] {
		end++
	}
	return start, end
}

func (p *pattern) accepts(r reading, start, end int) bool {
	if end-start < len(p.folded) {
		return p.mode == inPieces && end-start >= shortestPiece
	}
	sameCase := string(r.text[start:end]) == p.exact
	alone := !r.splitsWord(start) && !r.splitsWord(end)
	switch p.mode {
	case whenQuoted:
		return sameCase && alone && start > 0 && strings.IndexByte(`"'=>`, r.text[start-1]) >= 0 && !r.origins[start].afterSpace
	case asWritten:
		return sameCase && alone
	case asWord:
		return alone
	default:
		// A short secret turns up by chance, as "test" does in "create state".
		spansWords := !p.hasSpace && slices.ContainsFunc(r.origins[start+1:end], func(o origin) bool { return o.afterSpace })
		return alone || end-start >= anchorBytes || (sameCase && !spansWords)
	}
}
