// Package redact hides secrets in text that is shown, however a server has echoed them.
package redact

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

const (
	// Mask stands in for what is hidden.
	Mask = "[redacted]"
	// Masking anything shorter would shred the message and give the secret away by what is missing.
	shortestSecret = 4
	maxScanBytes   = 16 << 10
	maxLineRunes   = 1000
	// Enough for 1,000 gates that each use two tokens of their own.
	generationBytes = 4 << 20
)

// Shapes that are secret whether or not we have seen the value.
var secretShapes = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile(`(://[^\s#"'<>]*#)[^\s"'<>]+`), "${1}" + Mask},
	{regexp.MustCompile(`(://[^\s?"'<>]*\?)[^\s=&"'<>]+([\s&"'<>]|$)`), "${1}" + Mask + "${2}"},
	{regexp.MustCompile(`((?:[?&#]|\\u0026)[\w.$%;~-]+=)[^\s=&"'<>][^\s&"'<>]*`), "${1}" + Mask}, // not a filter's ==
	{regexp.MustCompile(`(/[^\s;?"'<>]*;[\w.-]+=)[^\s/?#"'<>]+`), "${1}" + Mask},                 // such as ;jsessionid=
	{regexp.MustCompile(`(?i)\b(bearer\s+)[\w.~+/=-]{16,}`), "${1}" + Mask},
	{regexp.MustCompile(`\beyJ[\w-]{8,}\.[\w-]+\.[\w-]*|\b(?:dapi|dose)[0-9a-f]{32}(?:-\d+)?`), Mask},
}

var (
	userInfo = regexp.MustCompile(`(\w*://)[^/\s?#]+@`)
	// In Azure Storage's addresses, what stands before the @ is the container.
	containerName = regexp.MustCompile(`(?i)^(abfs|wasb)s?://[\w$-]+@$`)
)

func hideUserInfo(found string) string {
	if containerName.MatchString(found) {
		return found
	}
	return userInfo.ReplaceAllString(found, "${1}"+Mask+"@")
}

// Redactor makes text safe to show. It learns each credential as it is read or obtained. The zero value is ready.
type Redactor struct {
	mu         sync.RWMutex
	configured secretIndex
	// Issued secrets live in two generations. Registering one again moves it to the recent one.
	recent, older secretIndex
}

// Add registers secrets for good. See AddIssued for those that are replaced during a run.
func (r *Redactor) Add(secrets ...string) { r.keep(plainSecrets(secrets)) }

// AddIssued registers tokens or signatures that come and go. One is forgotten only after
// generationBytes of others have been registered since it was last given.
func (r *Redactor) AddIssued(secrets ...string) { r.keepWhileUsed(plainSecrets(secrets)) }

// AddCredential registers a header value such as "Bearer x" for good, and its parts, such as a Basic password or a cookie.
func (r *Redactor) AddCredential(value string) { r.keep(credentialSecrets(value)) }

// AddIssuedCredential is AddCredential for one that is replaced during a run.
func (r *Redactor) AddIssuedCredential(value string) { r.keepWhileUsed(credentialSecrets(value)) }

// AddBody registers a secret request body for good and, if it is JSON, XML or a form, the values in it.
func (r *Redactor) AddBody(body string) { r.keep(bodySecrets(body)) }

// AddRequest registers what a user may have put into a request with no mark on it: the values of its query,
// the keys in its path, and the values of its headers that look like credentials.
func (r *Redactor) AddRequest(target *url.URL, header http.Header) {
	r.keepWhileUsed(slices.Concat(querySecrets(target), pathSecrets(target.EscapedPath()), headerSecrets(header)))
}

func (r *Redactor) keep(secrets []secret) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range secrets {
		r.configured.add(s)
	}
}

func (r *Redactor) keepWhileUsed(secrets []secret) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range secrets {
		if r.configured.known[s] {
			continue
		}
		if r.recent.bytes > generationBytes {
			r.older, r.recent = r.recent, secretIndex{}
		}
		r.recent.add(s)
	}
}

// Mask hides the registered secrets, and makes the text Inert. It neither joins lines nor cuts them.
func (r *Redactor) Mask(text string) string { return Inert(r.maskUpTo(text, len(text))) }

// maskUpTo returns the text's first bytes, masked. It reads past the limit, since the cut could split a secret.
func (r *Redactor) maskUpTo(text string, limit int) string {
	text = text[:min(len(text), 2*limit)]
	limit = min(limit, len(text))
	found := r.find(text)
	if len(found) == 0 {
		return text[:limit]
	}
	slices.SortFunc(found, func(a, b span) int { return a.start - b.start })
	var out strings.Builder
	done := 0
	for _, s := range found {
		if s.start >= limit {
			break
		}
		if s.start >= done {
			out.WriteString(text[done:s.start])
			out.WriteString(Mask)
		}
		done = max(done, s.end)
	}
	out.WriteString(text[min(done, limit):limit])
	return out.String()
}

func (r *Redactor) find(text string) (found []span) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if len(text) < shortestSecret || r.configured.bytes+r.recent.bytes+r.older.bytes == 0 {
		return nil
	}
	for reading := range readings(text) {
		folded := fold(reading.text)
		for _, index := range []*secretIndex{&r.configured, &r.recent, &r.older} {
			found = append(found, index.find(reading, folded)...)
		}
	}
	return found
}

// Clean turns foreign text into one bounded line, with no secret, query value, control character or CI command.
func (r *Redactor) Clean(text string) string {
	text = strings.ToValidUTF8(r.maskUpTo(text, maxScanBytes), "?")
	text = strings.Join(strings.FieldsFunc(text, func(c rune) bool { return unicode.IsSpace(c) || !unicode.IsGraphic(c) }), " ")
	text = userInfo.ReplaceAllStringFunc(Inert(text), hideUserInfo)
	for _, shape := range secretShapes {
		text = shape.pattern.ReplaceAllString(text, shape.replacement)
	}
	text = urlPath.ReplaceAllStringFunc(text, hidePathKeys)
	if runes := []rune(text); len(runes) > maxLineRunes {
		return string(runes[:maxLineRunes]) + "..."
	}
	return text
}
