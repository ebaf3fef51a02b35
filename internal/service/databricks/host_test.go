package databricks_test

import (
	"testing"

	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/internal/service/databricks/dbtest"
	"terraform-provider-readiness/internal/testenv"
)

func TestHostsAsPeopleTypeThem(t *testing.T) {
	const azure = "https://adb-123.4.azuredatabricks.net"
	for typed, want := range map[string][2]string{
		"adb-123.4.azuredatabricks.net":                      {azure, "123"},
		"  HTTPS://ADB-123.4.AzureDatabricks.net/ \n":        {azure, "123"},
		azure + ":443/explore/data?o=123#tab":                {azure, "123"},
		"dbc-a1.cloud.databricks.com/?o=77":                  {"https://dbc-a1.cloud.databricks.com", "77"},
		"dbc-a1.cloud.databricks.com?next=https://x.example": {"https://dbc-a1.cloud.databricks.com", ""},
		"55.5.gcp.databricks.com:8443?w=55":                  {"https://55.5.gcp.databricks.com:8443", "55"},
		"http://[::1]:8080/":                                 {"http://[::1]:8080", ""},
	} {
		parsed := dbtest.Host(t, typed)
		testenv.Equal(t, [2]string{parsed.String(), parsed.WorkspaceID()}, want)
	}
	for _, typed := range []string{"", " ", "https://", "ftp://h", "https:/h", "https//h", "a b", "h:0", "h:99999",
		"u:p@h", "a..b", "h?o=1%0d%0aX:y"} {
		if parsed, err := databricks.ParseHost(typed); err == nil {
			t.Errorf("%q was read as %s", typed, parsed)
		}
	}
}
