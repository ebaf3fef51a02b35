package probe_test

import (
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/testenv"
)

func FuzzRetryAfter(f *testing.F) {
	for _, seed := range []string{"", "1", "-1", "1e400", "0x1p999", "NaN", "Fri, 31 Dec 9999 23:59:59 GMT"} {
		f.Add(seed, seed)
	}
	f.Fuzz(func(t *testing.T, seconds, milliseconds string) {
		if pause := probe.RetryAfter(http.Header{"Retry-After": {seconds}, "Retry-After-Ms": {milliseconds}}, time.Unix(1e9, 0)); pause < 0 || pause > 365*24*time.Hour {
			t.Errorf("a pause of %s", pause)
		}
	})
}

func FuzzRedaction(f *testing.F) {
	f.Add("token ", "s3cret-value", " refused")
	f.Add("https://u:", "p@ss/w0rd+", "@h/?a=b\x1b[0m")
	f.Add(strings.Repeat(" ", 16380), "split-by-the-cut", "\xff")
	f.Fuzz(func(t *testing.T, before, middle, after string) {
		secret := "QZ" + middle + "ZQ"
		if strings.Contains(before+" "+middle+" "+after, "Q") {
			return // The marks must be the secret's alone.
		}
		var secrets probe.Redactor
		secrets.Add(secret)
		clean := secrets.Clean(before + secret + after)
		if strings.Contains(clean, "Q") || !utf8.ValidString(clean) || strings.ContainsFunc(clean, unicode.IsControl) || utf8.RuneCountInString(clean) > 1003 {
			t.Errorf("%q", clean)
		}
	})
}

func TestNestingPastTheLimitIsRefused(t *testing.T) {
	nested := func(depth int) []byte { return []byte(strings.Repeat("[", depth) + strings.Repeat("]", depth)) }
	_, err := probe.DecodeJSON(nested(10000))
	testenv.NoError(t, err)
	testenv.Contains(t, probe.Reply{Status: 200, Body: nested(10001)}.UnexpectedBody().Detail, "exceeded max depth")
}
