package databricks_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/wait"
)

func FuzzHost(f *testing.F) {
	for _, seed := range []string{"h", " HTTPS://H:443/p?o=1#f", "http://[::1]:1", "bücher.example", "h:", "//h",
		"h\\@other", "[fe80::1%25eth0]", "xn--"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := databricks.ParseHost(text)
		if err != nil {
			return
		}
		again, err := databricks.ParseHost(parsed.String())
		if _, address, _ := strings.Cut(parsed.String(), "://"); err != nil || again.String() != parsed.String() ||
			strings.ContainsAny(address, "/?#@ \\") {
			t.Errorf("%q became %q, and then %q, %v", text, parsed, again, err)
		}
	})
}

func FuzzErrorBody(f *testing.F) {
	for _, seed := range []string{"", "{}", "null", `{"error_code":1e9}`, `{"error_code":{}}`, `{"detail":"null"}`,
		"A: b", "<pre>x</pre>", `{"details":[{"@type":1}]}`} {
		f.Add(uint8(0), []byte(seed))
	}
	f.Fuzz(func(t *testing.T, offset uint8, body []byte) {
		reply := httpcall.Reply{URL: &url.URL{Path: "/api/2.1/clusters/get"}, Status: 400 + int(offset)%200,
			Header: http.Header{}, Body: body}
		if seen := (databricks.Target{}).JudgeError(reply); seen.Verdict == wait.Ready ||
			!strings.HasPrefix(seen.State, "HTTP ") {
			t.Errorf("%+v", seen)
		}
	})
}
