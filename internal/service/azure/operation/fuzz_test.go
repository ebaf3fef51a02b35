package operation_test

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/redact"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/internal/service/azure/auth"
	"terraform-provider-readiness/internal/service/azure/operation"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

type answering func(*http.Request) (status int, header http.Header, body string)

func (answer answering) RoundTrip(r *http.Request) (*http.Response, error) {
	status, header, body := answer(r)
	return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(strings.NewReader(body))}, nil
}

// followInMemory takes three steps of an operation whose every request goes to the function.
func followInMemory(t *testing.T, start *operation.Start, answer answering) (verdicts []wait.Verdict) {
	client := httpcall.Client{Network: httpcall.Network{Transport: answer}, Secrets: &redact.Redactor{}}
	arm, err := auth.NewCredential(client, auth.Settings{"resource_manager_endpoint": "https://arm.example.test"})
	testenv.NoError(t, err)
	poller, err := operation.Follow(arm.Client, operation.Wait{ID: azure.ResourceID{"subscriptions", "s"},
		Anonymous: true, Until: operation.UntilReady, Start: start})
	testenv.NoError(t, err)
	for range 3 {
		verdicts = append(verdicts, poller.Advance(t.Context()).Verdict)
	}
	return verdicts
}

func FuzzPollingHeader(f *testing.F) {
	for _, seed := range []string{"/poll", "//other", "https://west.arm.example.test/",
		"https://arm.example.test@other/", "https://otherarm.example.test",
		"http://arm.example.test", "https://arm.example.test:8443", "https://[::1%25.arm.example.test]", "mailto:x",
		"%zz", "?a=b c"} {
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, address string, isLocation bool) {
		header := map[bool]string{true: "Location", false: "Azure-Asyncoperation"}[isLocation]
		put := &operation.Start{Method: http.MethodPut}
		verdicts := followInMemory(t, put, func(r *http.Request) (int, http.Header, string) {
			host := "." + strings.ToLower(r.URL.Hostname())
			if r.URL.Scheme != "https" || !strings.HasSuffix(host, ".arm.example.test") || strings.Contains(host, ":") ||
				(r.URL.Port() != "" && r.URL.Port() != "443") {
				t.Errorf("%q led to %s", address, r.URL)
			}
			return http.StatusAccepted, http.Header{header: {address}}, ""
		})
		if slices.Contains(verdicts, wait.Ready) {
			t.Errorf("a step was ready: %v", verdicts)
		}
	})
}

func FuzzErrorBody(f *testing.F) {
	for _, seed := range []string{"", `{"error":"text"}`, `{"error":{"code":1,"details":[{"details":[null]}]}}`,
		`{"status":"Succeeded"}`, "<title>"} {
		f.Add(uint8(4), seed)
	}
	f.Fuzz(func(t *testing.T, offset uint8, body string) {
		verdicts := followInMemory(t, nil,
			func(*http.Request) (int, http.Header, string) { return 400 + int(offset)%200, http.Header{}, body })
		if slices.Contains(verdicts, wait.Ready) {
			t.Errorf("a step was ready: %v", verdicts)
		}
	})
}
