package probe

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

const (
	mask = "[redacted]"
	// Masking anything shorter would shred the message and give the secret away by its gaps.
	shortestSecret = 4
	maxScanBytes   = 16 << 10
	maxLineRunes   = 1000
)

// Shapes that are secret whether or not we have seen the value.
var secretShapes = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile(`(://)[^/\s?#]+@`), "${1}" + mask + "@"},
	{regexp.MustCompile(`((?:[?&]|\\u0026)[\w.$%;~-]+=)[^\s&"'<>]+`), "${1}" + mask},
	{regexp.MustCompile(`(?i)\b(bearer\s+)[\w.~+/=-]{16,}`), "${1}" + mask},
	{regexp.MustCompile(`\beyJ[\w-]{8,}\.[\w-]+\.[\w-]*|\b(?:dapi|dose)[0-9a-f]{32}(?:-\d+)?`), mask},
}

// Redactor makes text safe to show. It learns each credential as it is read or obtained. The zero value is ready.
type Redactor struct {
	mu      sync.RWMutex
	secrets map[string]struct{}
}

// Add registers secrets, also in the escaped forms in which a server might echo them.
func (r *Redactor) Add(secrets ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.secrets == nil {
		r.secrets = map[string]struct{}{}
	}
	for _, secret := range secrets {
		secret = strings.TrimSpace(secret)
		if _, known := r.secrets[secret]; known || len(secret) < shortestSecret {
			continue
		}
		inJSON, _ := json.Marshal(secret) // A string always encodes.
		quoted := strconv.Quote(secret)
		for _, form := range []string{
			secret, url.QueryEscape(secret), url.PathEscape(secret), strings.ReplaceAll(secret, "/", `\/`),
			string(inJSON[1 : len(inJSON)-1]), quoted[1 : len(quoted)-1],
		} {
			r.secrets[form] = struct{}{}
		}
	}
}

// AddCredential registers a header value such as "Bearer x", and what follows its scheme.
func (r *Redactor) AddCredential(value string) {
	_, credential, _ := strings.Cut(strings.TrimSpace(value), " ")
	r.Add(value, credential)
}

// AddBody registers a secret request body and, if it is JSON or a form, each text in it.
func (r *Redactor) AddBody(body string) {
	r.Add(body)
	if document, err := DecodeJSON([]byte(body)); err == nil {
		r.addTexts(document)
	} else if form, err := url.ParseQuery(body); err == nil {
		for _, values := range form {
			r.Add(values...)
		}
	}
}

func (r *Redactor) addTexts(value any) {
	switch value := value.(type) {
	case string:
		r.Add(value)
	case []any:
		for _, element := range value {
			r.addTexts(element)
		}
	case map[string]any:
		for _, member := range value {
			r.addTexts(member)
		}
	}
}

// Mask hides the registered secrets and changes nothing else.
func (r *Redactor) Mask(text string) string {
	var found []string
	r.mu.RLock()
	for secret := range r.secrets {
		if strings.Contains(text, secret) {
			found = append(found, secret)
		}
	}
	r.mu.RUnlock()
	if len(found) == 0 {
		return text
	}
	// Longest first, or a secret that begins another would leave the other's tail.
	slices.SortFunc(found, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, secret := range found {
		pairs = append(pairs, secret, mask)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// Clean turns foreign text into one bounded line, with no secret, query value or control character.
func (r *Redactor) Clean(text string) string {
	text = r.Mask(text) // before any cut, which could split a secret
	text = strings.ToValidUTF8(text[:min(len(text), maxScanBytes)], "?")
	text = strings.Join(strings.FieldsFunc(text, func(c rune) bool { return unicode.IsSpace(c) || !unicode.IsGraphic(c) }), " ")
	for _, shape := range secretShapes {
		text = shape.pattern.ReplaceAllString(text, shape.replacement)
	}
	if runes := []rune(text); len(runes) > maxLineRunes {
		return string(runes[:maxLineRunes]) + "..."
	}
	return text
}
