package provider_test

import (
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

const onDestroy = `when = "destroy"; `

func TestWhenChangesInPlace(t *testing.T) {
	t.Parallel()
	arm := newAzure(t)
	arm.On("GET "+thing, sim.Provisioning(200, "Succeeded"))
	project := testenv.NewProject(t, arm.wait(byID, onDestroy))
	const inPlace, later = "0 added, 1 changed, 0 destroyed", "when = terraform_data.when.output; "
	decided := func(when string) string { return "resource \"terraform_data\" \"when\" { input = \"" + when + "\" }\n" }
	for _, change := range []struct {
		config, says string
		requests     int
	}{
		{arm.wait(byID, onDestroy), "1 added", 0},
		{arm.wait(byID, onDestroy, `triggers = { id = "a" }; until = "exists"`), inPlace, 0},
		{arm.wait(byID, onDestroy, `triggers = { id = "b" }`), "1 added, 0 changed, 1 destroyed", 1},
		{arm.wait(byID), inPlace, 2},
		{arm.wait(byID, `when = "create"`), inPlace, 2},
		{arm.wait(byID, later) + decided("destroy"), "1 added, 1 changed, 0 destroyed", 2},
		{arm.wait(byID, later, `triggers = { id = "a" }`) + decided("create"), "0 added, 2 changed, 0 destroyed", 3},
	} {
		project.Write("main.tf", change.config)
		testenv.Contains(t, project.Run("apply"), change.says)
		testenv.Equal(t, arm.Count(""), change.requests)
	}
}

func TestWhenRefusalsOfAnOperation(t *testing.T) {
	const locks = `preset = "no_locks"; resource_id = "/subscriptions/s`
	wantRefusals(t, "readiness_lro_wait", []refusal{
		{byID + onDestroy + block("start", `method = "PUT"; body_wo = "{}"`), "start", "only watches"},
		{byID + onDestroy + `export = { id = "id" }`, "export", "Remove it"},
		{byID + `when = "delete"`, "when", "create, destroy"},
		{byID + onDestroy + `stable_for = "2m"; timeouts { delete = "1m" }`, "stable_for", "timeouts.delete"},
		{byID + onDestroy + `stable_for = "2m"; timeouts { create = "1m" }`, "has no effect", "timeouts.delete, which is 60m"},
		{byID + onDestroy + `timeouts {; create = "1m"; delete = "2m"; }`, "", ""},
		{byID + `when = UNKNOWN; stable_for = "2m"; timeouts { create = "1m" }`, "", ""},
		{locks + `"`, "", ""},
		{`preset = UNKNOWN; resource_id = "/subscriptions/s"`, "", ""},
		{locks + `/providers/Microsoft.Authorization/locks/keep"`, "resource_id", "names one lock"},
		{locks + `"; start { method = "DELETE" }`, "start", "only lists"},
	})
}

func TestWhenRefusalsOfAnEndpoint(t *testing.T) {
	check := func(more string) string { return onDestroy + httpEntry("https://a.test", more) }
	wantRefusals(t, "readiness_endpoint_gate", []refusal{
		{check(""), "", ""},
		{check("") + `headers_wo = { Key = "k" }`, "headers_wo", "sign in with auth"},
		{check(`headers_wo = { Key = "k" }`), "http[0].headers_wo", "never saved"},
		{check(`body_wo = "b"`), "http[0].body_wo", "never saved"},
		{check(`client_cert_pem = UNKNOWN; client_key_pem_wo = "k"`), "http[0].client_key_pem_wo", "never saved"},
	})
}
