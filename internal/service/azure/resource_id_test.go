package azure_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/internal/testenv"
)

func TestResourceIDsAreEscapedOnce(t *testing.T) {
	base, err := httpcall.ParseURL("https://arm.example.test")
	testenv.NoError(t, err)
	for typed, want := range map[string]string{
		"subscriptions/s/resourceGroups/my group/":   "/subscriptions/s/resourceGroups/my%20group",
		"/SUBSCRIPTIONS/s/resourceGroups/my%20group": "/SUBSCRIPTIONS/s/resourceGroups/my%20group",
		"/providers/A.B/c/100%/d/x?y#z":              "/providers/A.B/c/100%25/d/x%3Fy%23z",
		"/providers/A.B/c/a%2Fb":                     "/providers/A.B/c/a%2Fb",
	} {
		id, err := azure.ParseResourceID(typed)
		testenv.NoError(t, err)
		request, err := http.NewRequest(http.MethodGet, azure.Cloud{ResourceManager: base}.URL(id, "1").String(), nil)
		testenv.NoError(t, err)
		testenv.Equal(t, request.URL.RequestURI(), want+"?api-version=1")
	}
	for _, typed := range []string{"", "/", "name", "/subscriptions//resourceGroups/g", "/subscriptions/s/../x",
		"/subscriptions/s/%2e%2e", "https://h/subscriptions/s"} {
		if id, err := azure.ParseResourceID(typed); err == nil {
			t.Errorf("%q was read as %s", typed, id)
		}
	}
}

func FuzzResourceID(f *testing.F) {
	for _, seed := range []string{"/subscriptions/s", "providers/a b/%20x/", "/tenants/%2F..%2F", "/subscriptions/100%",
		"/subscriptions/a?b#c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		id, err := azure.ParseResourceID(text)
		if err != nil {
			return
		}
		sent, err := url.Parse(azure.Cloud{ResourceManager: &url.URL{Scheme: "https", Host: "arm"}}.URL(id, "1").String())
		testenv.NoError(t, err)
		if sent.Host != "arm" || sent.RawQuery != "api-version=1" || sent.Path != id.String() ||
			strings.Count(sent.EscapedPath(), "/") != len(id) {
			t.Errorf("%q was sent as %s", text, sent)
		}
	})
}
