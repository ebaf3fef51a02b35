package provider_test

import (
	"testing"
	"time"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

const (
	lakeRole      = "arn:aws:iam::123456789012:role/lake"
	lakeConnector = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Databricks/accessConnectors/lake"
)

func TestSettingsAndInlineStorageLateFlappingAndNeverReady(t *testing.T) {
	t.Parallel()
	denied := sim.Text(200, `{"results":[{"operation":"LIST","result":"FAIL","message":"Access denied"}]}`)
	for name, c := range map[string]struct {
		arguments, route, sends string
		notYet                  sim.Reply
		says                    []string
	}{
		"settings": {`checks = ["settings"]`, "/settings/types/", "", sim.Text(200, "{}"), []string{"no setting for this workspace"}},
		"role": {"checks = []\n" + `storage = [{ role_arn = " ` + lakeRole + ` ", url = "s3://lake/" }]`, "/validate",
			`{"aws_iam_role":{"role_arn":"` + lakeRole + `"},"url"`, denied, []string{lakeRole, "Access denied", "external id"}},
		"connector": {"checks = []\n" + `storage = [{ access_connector_id = "` + lakeConnector + `", url = "abfss://lake/" }]`, "/validate",
			`{"azure_managed_identity":{"access_connector_id":"` + lakeConnector + `"},"url"`, denied, []string{"Access denied", "role assignment"}},
	} {
		t.Run(name+" is late and flaps", func(t *testing.T) {
			a, ws := accept(t), testenv.Workspace(t)
			ws.Script(c.route, sim.Times(1, c.notYet), sim.Times(1, nil), sim.Times(1, c.notYet))
			a.run(step{Config: withToken() + workspaceGate(ws.URL, c.arguments, `stable_for = "1s"`, `timeouts { create = "40s" }`)})
			asked := ws.Requests(c.route)
			if len(asked) < 5 || asked[len(asked)-1].At.Sub(asked[2].At) < time.Second {
				t.Errorf("opened after %d requests, with no full window since the last failure", len(asked))
			}
			testenv.Contains(t, asked[0].Body, c.sends)
			testenv.Equal(t, a.said(), "")
		})
		t.Run(name+" is never ready", func(t *testing.T) {
			a, ws := accept(t), testenv.Workspace(t)
			ws.Script(c.route, sim.Always(c.notYet))
			a.run(step{Config: withToken() + workspaceGate(ws.URL, c.arguments, `timeouts { create = "2s" }`), ExpectError: says(c.says...)})
		})
	}
}

func TestAnEmptyReadOnlyContainerWarnsBeforeItsLocationExists(t *testing.T) {
	a, ws := accept(t), testenv.Workspace(t)
	a.run(step{Config: withToken() + workspaceGate(ws.URL,
		`storage = [{ role_arn = "`+lakeRole+`", url = "s3://lake/", external_location = "lake", read_only = true }]`)})
	testenv.Contains(t, a.said(), "storage is empty", "skip_validation")
}

func TestStorageTakesOneIdentity(t *testing.T) {
	entry := func(fields string) string {
		return `host = "h.example.test"; storage = [{ url = "s3://b", ` + fields + ` }]`
	}
	wantRefusals(t, "readiness_workspace_gate", []refusal{
		{entry(`read_only = true`), "Invalid storage[0]", "role_arn or access_connector_id"},
		{entry(`credential = "c", role_arn = "` + lakeRole + `"`), "Invalid storage[0]", "credential and role_arn. Keep only one"},
		{entry(`role_arn = "` + lakeRole + `", access_connector_id = "` + lakeConnector + `"`), "Invalid storage[0]", "Keep only one"},
		{entry(`role_arn = "arn:aws:iam::1:instance-profile/p"`), "Invalid storage[0].role_arn", "instance-profile"},
		{entry(`access_connector_id = "/subscriptions/s/resourceGroups/g"`), "Invalid storage[0].access_connector_id", "accessConnectors/NAME"},
		{body: entry(`role_arn = UNKNOWN`)},
		{body: entry(`credential = "c", access_connector_id = UNKNOWN`)},
	})
}
