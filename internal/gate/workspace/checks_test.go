package workspace

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/service/databricks"
	dbchecks "terraform-provider-readiness/internal/service/databricks/checks"
)

func TestEachCheckNamesItsTarget(t *testing.T) {
	const connector = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Databricks/accessConnectors/lake"
	type fields = map[string]cty.Value
	text, s := cty.StringVal, &spec{}
	config.Read(cty.ObjectVal(fields{
		"host": text("w.example.test"),
		"storage": cty.TupleVal([]cty.Value{
			cty.ObjectVal(fields{"credential": text("c"), "url": text("s3://lake/?sig=secret")}),
			cty.ObjectVal(fields{"credential": text("c"), "external_location": text("lake")}),
			cty.ObjectVal(fields{"role_arn": text(" arn:aws:iam::1:role/lake "), "url": text("s3://lake/")}),
			cty.ObjectVal(fields{"access_connector_id": text(connector), "url": text("abfss://lake/")}),
		}),
		"identity_federation": cty.ObjectVal(fields{"account_host": text("a.example.test"), "account_id": text("a"), "workspace_id": text("1")}),
	}), s.Arguments(), new(config.Problems))

	got := map[string]string{}
	for _, check := range s.checks().Bind(&run{account: dbchecks.Account{Session: &databricks.Session{}}}) {
		got[check.Name] = check.Target
	}
	for name, want := range map[string]string{
		"identity":            "https://w.example.test",
		"storage[0]":          "credential c on s3://lake/",
		"storage[1]":          "credential c on the external location lake",
		"storage[2]":          "role arn:aws:iam::1:role/lake on s3://lake/",
		"storage[3]":          "access connector " + connector + " on abfss://lake/",
		"identity_federation": "workspace 1 at https://a.example.test",
	} {
		if got[name] != want {
			t.Errorf("%s names %q, want %q", name, got[name], want)
		}
	}
}
