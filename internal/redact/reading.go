package redact

import (
	"html"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Escapes nest, as in a URL within JSON within JSON.
const maxEscapeDepth = 3

// span is a range of bytes in the original text.
type span struct{ start, end int }

// origin says where one byte of a reading came from.
type origin struct {
	start, end int32
	afterSpace bool
}

// reading is one way to decode a text. It has no white space, so that wrapped lines do not matter.
type reading struct {
	text    []byte
	origins []origin
	base64  bool
}

// readings yields the text as it stands, after each round of unescaping, and each of those read as base64.
// Every round counts, since a secret may itself hold what looks like an escape.
func readings(text string) iter.Seq[reading] {
	return func(yield func(reading) bool) {
		for outer := range literal(text).unescapings {
			if !yield(outer) {
				return
			}
			for phase := range 4 {
				for inner := range outer.fromBase64(phase).unescapings {
					if !yield(inner) {
						return
					}
				}
			}
		}
	}
}

func literal(text string) reading {
	r := reading{text: []byte(text), origins: make([]origin, len(text))}
	for i := range r.origins {
		r.origins[i] = origin{start: int32(i), end: int32(i + 1)}
	}
	return r.withoutSpace()
}

// withoutSpace reuses the reading's memory.
func (r reading) withoutSpace() reading {
	kept, spaced := 0, false
	for i := 0; i < len(r.text); {
		c, size := utf8.DecodeRune(r.text[i:])
		if c <= ' ' || (c >= utf8.RuneSelf && unicode.IsSpace(c)) {
			i, spaced = i+size, true
			continue
		}
		for range size {
			r.text[kept], r.origins[kept] = r.text[i], r.origins[i]
			r.origins[kept].afterSpace = r.origins[kept].afterSpace || spaced
			kept, i, spaced = kept+1, i+1, false
		}
	}
	r.text, r.origins = r.text[:kept], r.origins[:kept]
	return r
}

// unescapings yields the reading, and what each further round makes of it. A round undoes one kind of escape.
func (r reading) unescapings(yield func(reading) bool) { r.unescapeTo(maxEscapeDepth, yield) }

func (r reading) unescapeTo(depth int, yield func(reading) bool) bool {
	if !yield(r) {
		return false
	}
	if depth == 0 {
		return true
	}
	// The first round tries each kind alone, which leaves look-alikes of the other kinds in a secret as they are.
	kinds := []string{`%\&`}
	if depth == maxEscapeDepth && !r.base64 {
		kinds = []string{`%`, `\`, `&`}
	}
	for _, leads := range kinds {
		if next, changed := r.unescaped(leads); changed && !next.unescapeTo(depth-1, yield) {
			return false
		}
	}
	return true
}

// unescaped undoes the escapes that begin with one of the leads.
func (r reading) unescaped(leads string) (out reading, changed bool) {
	out.base64 = r.base64
	done := 0
	for i := 0; i < len(r.text); i++ {
		if c := r.text[i]; (c != '%' && c != '\\' && c != '&') || strings.IndexByte(leads, c) < 0 {
			continue
		}
		decoded, size := decodeEscape(r.text[i:])
		if size == 0 {
			continue
		}
		out.text = append(append(out.text, r.text[done:i]...), decoded...)
		out.origins = append(out.origins, r.origins[done:i]...)
		from := origin{r.origins[i].start, r.origins[i+size-1].end, r.origins[i].afterSpace}
		for range len(decoded) {
			out.origins = append(out.origins, from)
		}
		done = i + size
		i = done - 1
	}
	if done == 0 {
		return r, false
	}
	out.text, out.origins = append(out.text, r.text[done:]...), append(out.origins, r.origins[done:]...)
	return out.withoutSpace(), true
}

var htmlEntity = regexp.MustCompile(`^&#?[0-9A-Za-z]{1,24};`)

// decodeEscape decodes the escape at the start of the text. Its size is 0 if there is none.
func decodeEscape(text []byte) (decoded string, size int) {
	if len(text) < 2 {
		return "", 0
	}
	switch lead, next := text[0], text[1]; {
	case lead == '&':
		entity := string(htmlEntity.Find(text))
		if decoded = html.UnescapeString(entity); decoded != entity {
			return decoded, len(entity)
		}
	case lead == '%':
		if c, ok := hexAt(text, 1, 2); ok {
			return string([]byte{byte(c & 0xff)}), 3
		}
	case next == 'x':
		if c, ok := hexAt(text, 2, 2); ok {
			return string([]byte{byte(c & 0xff)}), 4
		}
	case next == 'u':
		c, ok := hexAt(text, 2, 4)
		if low, paired := hexAt(text, 8, 4); ok && paired && utf16.IsSurrogate(c) {
			return string(utf16.DecodeRune(c, low)), 12
		} else if ok {
			return string(c), 6
		}
	case strings.IndexByte("abfnrtv", next) >= 0:
		return " ", 2
	case strings.IndexByte(`\/"'`, next) >= 0:
		return string(rune(next)), 2
	}
	return "", 0
}

func hexAt(text []byte, at, digits int) (rune, bool) {
	if at+digits > len(text) {
		return 0, false
	}
	value, err := strconv.ParseUint(string(text[at:at+digits]), 16, 16)
	return rune(value), err == nil
}

// sextets serves both alphabets. Other characters count as zero.
var sextets = func() (table [256]byte) {
	for i, c := range []byte("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/") {
		table[c] = byte(i)
	}
	table['-'], table['_'] = table['+'], table['/']
	return table
}()

// fromBase64 decodes all of the text, as if a group of four began at phase. What was not base64 becomes
// noise that matches nothing, so there is no need to know where the encoded part begins or ends.
func (r reading) fromBase64(phase int) reading {
	out := reading{text: make([]byte, 0, len(r.text)), origins: make([]origin, 0, len(r.text)), base64: true}
	for i := 1; i < len(r.text); i++ {
		if place := (i + 4 - phase) % 4; place > 0 {
			out.text = append(out.text, sextets[r.text[i-1]]<<(2*place)|sextets[r.text[i]]>>(6-2*place))
			out.origins = append(out.origins, origin{start: r.origins[i-1].start, end: r.origins[i].end})
		}
	}
	return out.withoutSpace()
}

// fold lowers the case and keeps each byte's offset.
func fold(text []byte) string {
	out := make([]byte, len(text))
	copy(out, text)
	for i := 0; i < len(out); {
		c, size := utf8.DecodeRune(out[i:])
		if lower := unicode.ToLower(c); lower != c && utf8.RuneLen(lower) == size {
			utf8.EncodeRune(out[i:], lower)
		}
		i += size
	}
	return string(out)
}

// splitsWord says whether a cut before this byte would fall inside a word or an error code.
func (r reading) splitsWord(at int) bool {
	// Only ASCII counts: other scripts may put no space around a quoted value.
	inWord := func(c byte) bool {
		return c == '_' || (c < utf8.RuneSelf && (unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c))))
	}
	return !r.base64 && at > 0 && at < len(r.text) && !r.origins[at].afterSpace && inWord(r.text[at-1]) && inWord(r.text[at])
}
