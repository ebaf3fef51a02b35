package redact_test

import (
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/redact"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func inBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func issuedToken(n int) string {
	sum := sha512.Sum512(fmt.Append(nil, n))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

func TestEveryEchoOfASecretIsMasked(t *testing.T) {
	each := func(format string) func(string) string {
		return func(text string) (out string) {
			for _, c := range text {
				out += fmt.Sprintf(format, c)
			}
			return out
		}
	}
	encodings := []func(string) string{
		strings.Clone, strings.ToUpper, url.QueryEscape, url.PathEscape, html.EscapeString, inBase64,
		each(`\u%04X`), each("&#%d;"), each("&#x%x;"),
		func(s string) string { return url.QueryEscape(url.QueryEscape(s)) },
		func(s string) string { return url.QueryEscape(inBase64(s)) },
		func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) },
		func(s string) string {
			quoted, _ := json.Marshal(s)
			return strings.ReplaceAll(string(quoted[1:len(quoted)-1]), "/", `\/`)
		},
	}
	// Padding may stay, and a neighboring character may go.
	masked := regexp.MustCompile(`^got \.*(\[redacted\])+[=%3D]{0,6}\.* here$`)
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`Q[a-zA-Z0-9+/=~<>&"%\\é]{14,60}Z`).Draw(t, "secret")
		var secrets redact.Redactor
		secrets.Add(secret)
		runes := []rune(secret)
		start := rapid.IntRange(0, len(runes)-12).Draw(t, "start")
		piece := string(runes[start:rapid.IntRange(start+12, len(runes)).Draw(t, "end")])
		echo := []rune(rapid.SampledFrom(encodings).Draw(t, "encoding")(piece))
		wrap := rapid.IntRange(1, len(echo)-1).Draw(t, "wrap")
		got := secrets.Mask("got ..." + string(echo[:wrap]) + "\r\n " + string(echo[wrap:]) + "... here")
		if !masked.MatchString(strings.ReplaceAll(got, "\r\n ", "")) {
			t.Fatalf("%q became %q", string(echo), got)
		}
	})
}

func TestASecretInsideLongerBase64(t *testing.T) {
	var secrets redact.Redactor
	secrets.Add("hunter2")
	for before, want := range map[string]string{"pw=": "cHc9[redacted]BlbmQ=", "pwd=": "cHdkP[redacted]gZW5k",
		"pass=": "cGFzcz[redacted]IGVuZA=="} {
		testenv.Equal(t, secrets.Mask(inBase64(before+"hunter2 end")), want)
	}
}

func TestPartsOfASecretAreMasked(t *testing.T) {
	var secrets redact.Redactor
	secrets.AddCredential("Basic " + inBase64("me:basic-pw"))
	secrets.AddCredential("theme=dark; sid=cookie-1; other=cookie-2")
	secrets.AddBody(`<?xml version="1.0" encoding="utf-16"?><a token="in-attribute"><Password>x&amp;ml-pw</Password></a>`)
	secrets.AddBody(`user=me&password=form+p%40ss`)
	secrets.AddBody(`{"db":"Server=h;Pwd=inner-pw","pin":123456,"blob":"` + issuedToken(0) + `"}`)
	for _, part := range []string{"basic-pw", "cookie-1", "cookie-2", "in-attribute", "X&ML-PW", "form p@ss", "inner-pw",
		"123456", issuedToken(0)[9:30]} {
		testenv.Equal(t, secrets.Clean("the dark ("+part+")"), "the dark ([redacted])")
	}
}

func TestABodyDoesNotHideTheCause(t *testing.T) {
	var secrets redact.Redactor
	secrets.Add("test", "https://login.microsoftonline.com/tenant/oauth2/token")
	secrets.AddBody(`{"sku":"Available","state":"available","size":"Standard_D2","password":"quota"}`)
	for text, want := range map[string]string{
		"SkuNotAvailable: The size Standard_D2 is not available": "SkuNotAvailable: The size [redacted] is not available",
		"QuotaExceeded: Standard_D2s_v3, password QUOTA":         "QuotaExceeded: Standard_D2s_v3, password [redacted]",
		"“quota”":               "“[redacted]”",
		`bad "sku":"Available"`: `bad "sku":"[redacted]"`,
		"create state at https://login.microsoftonline.com/other": "create state at https://login.microsoftonline.com/other",
	} {
		testenv.Equal(t, secrets.Clean(text), want)
	}
}

func TestTheProxysPasswordIsMasked(t *testing.T) {
	proxy, client := testenv.Started(t, sim.NewServer(nil)), testenv.Client()
	proxy.Script("", sim.Always(sim.Echo(http.StatusProxyAuthRequired)))
	client.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: proxy.Address(), User: url.UserPassword("me", "p@ss-word")})
	reply := client.Do(t.Context(), httpcall.Request{Method: http.MethodGet, URL: parseURL(t, proxy.URL)})
	testenv.Contains(t, string(reply.Body), inBase64("me:p@ss-word"))
	testenv.Contains(t, client.Secrets.Clean(string(reply.Body)), "Proxy-Authorization:[[redacted]]")
	testenv.Equal(t, client.Secrets.Clean("p%40ss-word"), "[redacted]")
}

func TestOnlyUnusedIssuedSecretsAreForgotten(t *testing.T) {
	var secrets redact.Redactor
	secrets.Add("configured")
	for n := range 60_000 {
		secrets.AddIssued(issuedToken(n))
		if n%20_000 == 0 {
			secrets.AddIssued("still-in-use")
		}
	}
	testenv.Equal(t, secrets.Mask("configured, still-in-use, "+issuedToken(59_999)), "[redacted], [redacted], [redacted]")
	testenv.Equal(t, secrets.Mask(issuedToken(0)), issuedToken(0))
}

func BenchmarkClean(b *testing.B) {
	for _, count := range []int{1, 5000} {
		b.Run(fmt.Sprint(count, " secrets"), func(b *testing.B) {
			var secrets redact.Redactor
			for n := range count {
				secrets.Add(issuedToken(n))
			}
			for b.Loop() {
				secrets.Clean("HTTP 403 PERMISSION_DENIED: the principal is not yet a member of workspace " +
					"1234567890, try again later")
			}
		})
	}
}

func TestRedaction(t *testing.T) {
	var secrets redact.Redactor
	secrets.Add("s3cr/et+<1>", "s3cr/et+<1>-longer", "ab")
	secrets.AddBody(`{"a":[{"key":"from-the-body"}]}`)
	for text, want := range map[string]string{
		"x s3cr/et+<1>-longer y":                     "x [redacted] y",
		`s3cr%2Fet%2B%3C1%3E s3cr/et+\u003c1\u003e`:  "[redacted] [redacted]",
		"about from-the-body":                        "about [redacted]",
		"GET https://u:p@w@h/p?sig=abc&t=1 failed":   "GET https://[redacted]@h/p?sig=[redacted]&t=[redacted] failed",
		"Bearer 0123456789abcdefgh, eyJabcdefgh.b.c": "Bearer [redacted], [redacted]",
		"a\x1b[31m\r\n\u202eb\xff":                   "a [31m b?",
		strings.Repeat("x", 995) + "s3cr/et+<1>":     strings.Repeat("x", 995) + "[reda...",
	} {
		testenv.Equal(t, secrets.Clean(text), want)
	}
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
		var secrets redact.Redactor
		secrets.Add(secret)
		clean := secrets.Clean(before + secret + after)
		if strings.Contains(clean, "Q") || !utf8.ValidString(clean) || strings.ContainsFunc(clean, unicode.IsControl) ||
			utf8.RuneCountInString(clean) > 1003 {
			t.Errorf("%q", clean)
		}
	})
}

func parseURL(t *testing.T, text string) *url.URL {
	t.Helper()
	parsed, err := httpcall.ParseURL(text)
	testenv.NoError(t, err)
	return parsed
}
