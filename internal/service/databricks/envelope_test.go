package databricks_test

import (
	"net/url"
	"testing"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/internal/service/databricks/dbtest"
	"terraform-provider-readiness/wait"
)

func TestJudgeSuccess(t *testing.T) {
	check := func(path, body string, wantRefused bool) {
		t.Helper()
		seen := databricks.Target{}.JudgeSuccess(httpcall.Reply{URL: &url.URL{Path: path}, Status: 200, Body: []byte(body)})
		if refused := seen != nil && seen.Verdict != wait.Ready; refused != wantRefused {
			t.Errorf("%s from %s: refused is %t, want %t", body, path, refused, wantRefused)
		}
	}
	for _, body := range append(dbtest.GatewayErrors, `{"error_code":"X"}`, "<html></html>") {
		check("/api/2.0/x", body, true)
	}
	for _, body := range []string{"", "[]", `{"status":"ok"}`, `{"errors":[],"error":null}`,
		`{"state":"READY","message":"m"}`} {
		check("/api/2.0/x", body, false)
	}
	check("/login.html", "<html></html>", false)
}
