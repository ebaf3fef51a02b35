package auth_test

import (
	"testing"

	"golang.org/x/text/encoding/unicode"

	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/internal/service/databricks/dbtest"
	"terraform-provider-readiness/internal/testenv"
)

func TestAGoogleKeyMayHaveAByteOrderMark(t *testing.T) {
	const key = `{"type":"service_account","client_email":"ci@example.test"}` + "\r\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(key)
	testenv.NoError(t, err)
	for _, given := range []string{"\ufeff" + key, testenv.File(t, "key", "\ufeff"+key), testenv.File(t, "key", wide)} {
		session := dbtest.Open(t, testenv.Client(), settings{"google_credentials": given},
			databricks.Target{Host: dbtest.Host(t, "1.2.gcp.databricks.com")})
		method, principal := session.SignIn() // It parses the text that the SDK is given.
		testenv.Equal(t, method+" "+principal, "google-credentials ci@example.test")
	}
}
