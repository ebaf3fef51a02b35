package httpcall_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/jsonpath"
	"terraform-provider-readiness/internal/testenv"
)

func FuzzRetryAfter(f *testing.F) {
	for _, seed := range []string{"", "1", "-1", "1e400", "0x1p999", "NaN", "Fri, 31 Dec 9999 23:59:59 GMT"} {
		f.Add(seed, seed)
	}
	f.Fuzz(func(t *testing.T, seconds, milliseconds string) {
		if pause := httpcall.RetryAfter(http.Header{"Retry-After": {seconds}, "Retry-After-Ms": {milliseconds}},
			time.Unix(1e9, 0)); pause < 0 || pause > 365*24*time.Hour {
			t.Errorf("a pause of %s", pause)
		}
	})
}

func TestNestingPastTheLimitIsRefused(t *testing.T) {
	nested := func(depth int) []byte { return []byte(strings.Repeat("[", depth) + strings.Repeat("]", depth)) }
	_, err := jsonpath.Decode(nested(10000))
	testenv.NoError(t, err)
	testenv.Contains(t, httpcall.Reply{Status: 200, Body: nested(10001)}.UnexpectedBody().Detail, "exceeded max depth")
}
