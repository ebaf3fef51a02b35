package provider_test

import (
	"testing"

	"terraform-provider-readiness/internal/testenv"
)

const (
	lakeRole      = "arn:aws:iam::123456789012:role/lake"
	lakeConnector = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Databricks/accessConnectors/lake"
)

func TestAnEmptyReadOnlyContainerWarnsBeforeItsLocationExists(t *testing.T) {
	a, ws := accept(t), testenv.Workspace(t)
	a.run(step{Config: withToken() + workspaceGate(ws.URL,
		`storage {
  role_arn = "`+lakeRole+`"
  url = "s3://lake/"
  external_location = "lake"
  read_only = true
}`)})
	testenv.Contains(t, a.said(), "storage is empty", "skip_validation")
}

func TestStorageTakesOneIdentity(t *testing.T) {
	entry := func(fields string) string {
		return `host = "h.example.test"; storage {
  url = "s3://b"
  ` + fields + `
}`
	}
	wantRefusals(t, "readiness_workspace_gate", []refusal{
		{entry(`read_only = true`), "Invalid storage[0]", "role_arn or access_connector_id"},
		{entry(`credential = "c"; role_arn = "` + lakeRole + `"`), "Invalid storage[0]",
			"credential and role_arn. Keep only one"},
		{entry(`role_arn = "` + lakeRole + `"; access_connector_id = "` + lakeConnector + `"`), "Invalid storage[0]",
			"Keep only one"},
		{entry(`role_arn = "arn:aws:iam::1:instance-profile/p"`), "Invalid storage[0].role_arn", "instance-profile"},
		{entry(`access_connector_id = "/subscriptions/s/resourceGroups/g"`), "Invalid storage[0].access_connector_id",
			"accessConnectors/NAME"},
		{body: entry(`role_arn = UNKNOWN`)},
		{body: entry(`credential = "c"; access_connector_id = UNKNOWN`)},
	})
}
