package redact_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/redact"
	"terraform-provider-readiness/internal/testenv"
)

func TestWhatARequestHoldsIsHiddenWhenItIsEchoed(t *testing.T) {
	target, err := url.Parse("https://adb-1234567890.example.test/pipelines?key=abc12&code=plainlooking&x=a%2Fb+c-0123&BareToken1" +
		"&api-version=2024-01-01&o=1234567890&kind=pipelines&full=true")
	testenv.NoError(t, err)
	var secrets redact.Redactor
	secrets.AddRequest(target, http.Header{"X-Api-Key": {"my-key-value"}, "Ocp-Apim-Subscription-Key": {"subscribed"},
		"X-Custom": {"a1B2c3D4e5F6g7"}, "X-Auth-Type": {"basic"}, "Accept": {"application/json"}})
	for _, hidden := range []string{"abc12", "plainlooking", "a%2Fb+c-0123", "a/b+c-0123", "BareToken1", "my-key-value", "subscribed",
		"a1B2c3D4e5F6g7"} {
		testenv.Equal(t, secrets.Clean("Invalid API key: "+hidden), "Invalid API key: "+redact.Mask)
	}
	const shown = "2024-01-01 is true for pipelines in adb-1234567890, with basic and application/json"
	testenv.Equal(t, secrets.Clean(shown), shown)
}

func TestWhatIsNoSecretIsShown(t *testing.T) {
	const email, key = "deployer-12@my-project-4711.iam.gserviceaccount.com", "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC"
	var secrets redact.Redactor
	secrets.Add(`{"type":"service_account","project_id":"my-project-4711","private_key":"` + key + `","client_email":"` + email + `"}`)
	for text, want := range map[string]string{
		email + " was refused " + key:              email + " was refused [redacted]",
		"abfss://data@mine.dfs.core.windows.net/a": "", "WASBS://$web@mine.blob.core.windows.net": "", "dial ::1 or ::ffff:10.0.0.1": "",
		"abfss://user:password@mine/":                             "abfss://[redacted]@mine/",
		"https://h/cb#token0 /cb#id_token=x https://h/?token0 ok": "https://h/cb#[redacted] /cb#id_token=[redacted] https://h/?[redacted] ok",
	} {
		if want == "" {
			want = text
		}
		testenv.Equal(t, secrets.Clean(text), want)
	}
}

func TestForeignTextIsNoCICommand(t *testing.T) {
	var secrets redact.Redactor
	for _, command := range []string{"##vso[task.complete result=Succeeded]", "###VSO[x]", "##[error]x", "##teamcity[buildProblem]",
		"::error::x", "::add-mask::x", "::::stop-commands::x"} {
		for _, text := range []string{command, "a " + command, "a\n\t" + command, "a\u00a0" + command} {
			for _, shown := range []string{secrets.Clean(text), secrets.Mask(text)} {
				testenv.Lacks(t, strings.ToLower(shown), "##vso[", "##[", "##teamcity[")
				for word := range strings.FieldsSeq(shown) {
					testenv.Equal(t, strings.HasPrefix(word, "::"), false)
				}
			}
		}
		var encoded strings.Builder
		var decoded string
		testenv.NoError(t, redact.WriteJSON(&encoded, command))
		testenv.NoError(t, json.Unmarshal([]byte(encoded.String()), &decoded))
		testenv.Equal(t, decoded, command)
		testenv.Lacks(t, encoded.String(), "##vso[", "##[")
	}
}
