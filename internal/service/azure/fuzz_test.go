package azure_test

import (
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/redact"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

func FuzzResourceID(f *testing.F) {
	for _, seed := range []string{"/subscriptions/s", "providers/a b/%20x/", "/tenants/%2F..%2F", "/subscriptions/100%", "/subscriptions/a?b#c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		id, err := azure.ParseResourceID(text)
		if err != nil {
			return
		}
		sent, err := url.Parse(azure.Cloud{ResourceManager: &url.URL{Scheme: "https", Host: "arm"}}.URL(id, "1").String())
		testenv.NoError(t, err)
		if sent.Host != "arm" || sent.RawQuery != "api-version=1" || sent.Path != id.String() || strings.Count(sent.EscapedPath(), "/") != len(id) {
			t.Errorf("%q was sent as %s", text, sent)
		}
	})
}

type answering func(*http.Request) (status int, header http.Header, body string)

func (answer answering) RoundTrip(r *http.Request) (*http.Response, error) {
	status, header, body := answer(r)
	return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(strings.NewReader(body))}, nil
}

// followInMemory takes three steps of an operation whose every request goes to the function.
func followInMemory(t *testing.T, start *azure.Start, answer answering) (verdicts []wait.Verdict) {
	client := probe.Client{Network: probe.Network{Transport: answer}, Secrets: &redact.Redactor{}}
	arm, err := azure.NewCredential(client, settings{"resource_manager_endpoint": "https://arm.example.test"})
	testenv.NoError(t, err)
	operation, err := arm.Follow(azure.Wait{ID: azure.ResourceID{"subscriptions", "s"}, Anonymous: true, Until: azure.UntilReady, Start: start})
	testenv.NoError(t, err)
	for range 3 {
		verdicts = append(verdicts, operation.Advance(t.Context()).Verdict)
	}
	return verdicts
}

func FuzzPollingHeader(f *testing.F) {
	for _, seed := range []string{"/poll", "//other", "https://west.arm.example.test/", "https://arm.example.test@other/", "https://otherarm.example.test",
		"http://arm.example.test", "https://arm.example.test:8443", "https://[::1%25.arm.example.test]", "mailto:x", "%zz", "?a=b c"} {
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, address string, isLocation bool) {
		header := map[bool]string{true: "Location", false: "Azure-Asyncoperation"}[isLocation]
		verdicts := followInMemory(t, &azure.Start{Method: http.MethodPut}, func(r *http.Request) (int, http.Header, string) {
			host := "." + strings.ToLower(r.URL.Hostname())
			if r.URL.Scheme != "https" || !strings.HasSuffix(host, ".arm.example.test") || strings.Contains(host, ":") || (r.URL.Port() != "" && r.URL.Port() != "443") {
				t.Errorf("%q led to %s", address, r.URL)
			}
			return http.StatusAccepted, http.Header{header: {address}}, ""
		})
		testenv.Equal(t, slices.Contains(verdicts, wait.Ready), false)
	})
}

func FuzzErrorBody(f *testing.F) {
	for _, seed := range []string{"", `{"error":"text"}`, `{"error":{"code":1,"details":[{"details":[null]}]}}`, `{"status":"Succeeded"}`, "<title>"} {
		f.Add(uint8(4), seed)
	}
	f.Fuzz(func(t *testing.T, offset uint8, body string) {
		verdicts := followInMemory(t, nil, func(*http.Request) (int, http.Header, string) { return 400 + int(offset)%200, http.Header{}, body })
		testenv.Equal(t, slices.Contains(verdicts, wait.Ready), false)
	})
}
