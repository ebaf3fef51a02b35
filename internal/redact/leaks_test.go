package redact_test

import (
	"testing"

	"terraform-provider-readiness/internal/redact"
	"terraform-provider-readiness/internal/testenv"
)

func TestKeysInAPathAreHiddenAndFiltersAreNot(t *testing.T) {
	var secrets redact.Redactor
	for text, want := range map[string]string{
		"https://h/bot123:abc/getMe":                   "https://h/[redacted]/getMe",
		"https://h/hooks/x7Kq2mZp9Lw4Rt8vB3nY6cHd now": "https://h/hooks/[redacted] now",
		"redirect to /login;jsessionid=ABC?a=b":        "redirect to /login;jsessionid=[redacted]?a=[redacted]",
	} {
		testenv.Equal(t, secrets.Clean(text), want)
	}
	for _, text := range []string{"items[?id=='7']", "items[?a==`1`&&b==c].state", "https://h/v1/models/m1:predict",
		"https://h/data/readiness-canary-p3tu7u4i4w2bpmk4ayhys3cvlt", "https://h/subscriptions/s/resourceGroups/rg1a2b3c4d5e6f7g8h"} {
		testenv.Equal(t, secrets.Clean(text), text)
	}
}

func TestPartsOfAVariableAreHidden(t *testing.T) {
	for value, printed := range map[string]string{
		`{"user":"app","password":"hunter2"}`: "hunter2", "app:hunter2": "hunter2", "Server=db;Pwd=hunter2": "hunter2",
		"it's2": `it'\''s2`, "a$b1 hunter2": "hunter2",
	} {
		var secrets redact.Redactor
		secrets.AddSecretVariable(value)
		testenv.Equal(t, secrets.Clean("+ login '"+printed+"'"), "+ login '[redacted]'")
	}
	for name, want := range map[string]bool{"SSHPASS": true, "DBPASS": true, "CI_JOB_JWT": true, "CI_JOB_JWT_V2": true,
		"PWD": false, "OLDPWD": false, "PROXY_BYPASS": false} {
		testenv.Equal(t, redact.IsSecretVariable(name, "x"), want)
	}
}

func TestAPlainBodyLosesOnlyItsSecrets(t *testing.T) {
	var secrets redact.Redactor
	secrets.AddPlainBody([]byte(`{"sku":"Standard_D2s_v3","adminPassword":"hunter2","disableLocalAuth":"Enabled","tokenStore":"Disabled",
		"env":[{"name":"DB_PASS","value":"hunter3"}],"link":"AccountName=logs;AccountKey=hunter4"}`))
	testenv.Equal(t, secrets.Clean("Standard_D2s_v3 Enabled Disabled logs hunter2 hunter3 hunter4"),
		"Standard_D2s_v3 Enabled Disabled logs [redacted] [redacted] [redacted]")
}
