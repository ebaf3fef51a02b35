package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

const (
	theWait = "readiness_lro_wait.this"
	thing   = "/subscriptions/s/resourceGroups/my group/providers/Microsoft.Test/things/one"
	byID    = `resource_id = "` + thing + `"` + "\napi_version = \"2024-01-01\"\n"
)

type azureCloud struct {
	entra *sim.Entra
	*sim.ARM
}

func newAzure(t *testing.T) azureCloud {
	entra := testenv.Started(t, sim.NewEntra())
	return azureCloud{entra, testenv.Started(t, sim.NewARM(entra, sim.ARMScope))}
}

func (c azureCloud) signingIn(credential string) string {
	return providerBlock(azureSettings(c.entra, fmt.Sprintf("resource_manager_endpoint = %q\n%s", c.URL, credential)))
}

func (c azureCloud) wait(arguments ...string) string {
	return c.signingIn(bySecret) + lroWait(arguments...)
}

func lroWait(arguments ...string) string {
	return "resource \"readiness_lro_wait\" \"this\" {\n" + quick +
		strings.ReplaceAll(strings.Join(arguments, "\n"), "; ", "\n") + "\n}\n"
}

// trace is the requests so far, as "PUT one, GET poll".
func (c azureCloud) trace() string {
	var calls []string
	for _, request := range c.Requests("") {
		calls = append(calls, request.Method+" "+request.URL.Path[strings.LastIndex(request.URL.Path, "/")+1:])
	}
	return strings.Join(calls, ", ")
}

func TestTheSyncJobIsSentOnlyWhenItShouldBe(t *testing.T) {
	a, arm := accept(t), newAzure(t)
	job := func(word string) sim.Reply {
		return sim.Text(200, `{"properties":{"provisioningState":"`+word+
			`","sourceControlSyncJobId":"j1","key":"never-stored"}}`)
	}
	arm.On("PUT "+thing, sim.Provisioning(201, "New"))
	arm.On("GET "+thing, job("Running"), job("Completed"))
	const preset, start = `preset = "automation_sync_job"`,
		`start {
  method = "PUT"
  body = jsonencode({ commitId = "" })
}`
	puts := func(count int) func(map[string]string) {
		return func(got map[string]string) {
			testenv.Equal(t, arm.Count("PUT /"), count)
			testenv.Equal(t, got["state"], "Completed")
			testenv.Lacks(t, fmt.Sprint(got), "never-stored")
		}
	}
	respelled := fmt.Sprintf("resource_id = %q; api_version = \"2025-01-01\"",
		strings.ToUpper(strings.ReplaceAll(thing[1:], " ", "%20")))
	a.run(
		step{Config: arm.wait(byID, preset, start), Check: then(theWait, puts(1))},
		step{Config: arm.wait(byID, preset, start, `export = { job = "properties.sourceControlSyncJobId" }`),
			Check: then(theWait, func(got map[string]string) { puts(1)(got); testenv.Equal(t, got["output.job"], "j1") })},
		step{Config: arm.wait(respelled, preset, `start {
  method = "put"
  body = "{ \"commitId\": \"\" }"
}`),
			Check: then(theWait, puts(1))},
		step{Config: arm.wait(byID, preset, `start {
  method = "PUT"
  body = jsonencode({ commitId = "2" })
}`),
			ConfigPlanChecks: plans(theWait, plancheck.ResourceActionUpdate), Check: then(theWait, puts(2))},
		step{Config: arm.wait(byID, preset, `start {
  method = "PUT"
  body = jsonencode({ commitId = "2" })
}`,
			`triggers = { run = "2" }`), Check: then(theWait, puts(3))},
	)
	testenv.Equal(t, arm.Count("PUT /"), 3)
	testenv.Equal(t, arm.Requests("PUT /")[0].Body, `{"commitId":""}`)
}

func TestAfterAPostAChangeOfTableKeepsTheResults(t *testing.T) {
	a, arm := accept(t), newAzure(t)
	arm.On("POST "+thing, sim.Status("Succeeded"))
	kept := then(theWait, func(got map[string]string) {
		testenv.Equal(t, got["output.name"]+got["state"],
			"op-1Succeeded")
	})
	a.run(
		step{Config: arm.wait(byID, `start { method = "POST" }; export = { name = "name" }`), Check: kept},
		step{Config: arm.wait(byID, `start { method = "POST" }; export = { other = "x" }; states { failed = ["Succeeded"] }`),
			Check: kept},
	)
	testenv.Equal(t, arm.trace(), "POST one")
}

func TestWhereTheTokenGoes(t *testing.T) {
	a, arm, other := accept(t), newAzure(t), testenv.Started(t, sim.NewServer(sim.TLS()))
	vault := testenv.Started(t, sim.NewARM(arm.entra, "https://vault.azure.net/.default"))
	vault.On("GET /certificates/c", sim.Status("completed"))
	other.Script("", sim.Always(sim.Status("Succeeded")))
	signature := "c2lnbmF0dXJl" + strings.Repeat("Ab%2B", 800)
	query := "?z=1&sig=" + signature + "&a=%7e"
	replies := func(first sim.Reply) func() { return func() { arm.On("PUT "+thing, first) } }
	put := func(run string) string {
		return arm.wait(byID, `start { method = "PUT" }; grace = "0s"; triggers = { run = "`+run+`" }`)
	}

	testenv.DNS.Set("arm.example.test", "A 127.0.0.1")
	testenv.DNS.Set("west.arm.example.test", "A 127.0.0.1")
	arm.On("GET /poll", sim.Echo(400), sim.Status("Succeeded"))
	a.run(step{
		PreConfig: replies(sim.Text(202, "", "Location", other.URL+"/poll"+query)), Config: put("1"),
		ExpectError: says("Location points at another origin: " + other.URL),
	}, step{
		PreConfig: replies(sim.Provisioning(200, "Succeeded", "Location", other.URL+"/poll"+query)), Config: put("2"),
	}, step{
		PreConfig: replies(sim.Text(202, "", "Azure-AsyncOperation", "/poll"+query)), Config: put("3"),
		ExpectError: says("HTTP 400"),
	}, step{
		PreConfig: replies(sim.Text(202, "", "Azure-AsyncOperation", arm.Named("west.arm.example.test")+"/poll"+query)),
		Config:    strings.Replace(put("4"), arm.URL, arm.Named("arm.example.test"), 1),
	}, step{
		Config: arm.wait(`url = "` + other.URL + `/x"`), ExpectError: says("is not ARM", "Set scope"),
	}, step{
		Config: arm.wait(`url = "`+vault.URL+`/certificates/c?api-version=7.4"`,
			`api_version = "1"; scope = "https://vault.azure.net"`),
	}, step{
		PreConfig: func() { testenv.Equal(t, other.Count(""), 0) },
		Config:    arm.wait(`url = "` + other.URL + `/x"; anonymous = true`),
	})
	testenv.Lacks(t, a.said(), "c2lnbmF0dXJl")
	testenv.Equal(t, "?"+arm.Requests("/poll")[1].URL.RawQuery, query)
	testenv.Equal(t, vault.Requests("")[0].URL.RawQuery, "api-version=7.4")
	testenv.Equal(t, other.Requests("")[0].Header.Get("Authorization"), "")
}

func TestASecretBodyStaysSecret(t *testing.T) {
	t.Parallel()
	arm := newAzure(t)
	arm.On("PUT "+thing, sim.ARMError(400, "BadPassword", "The password hunter2-value is weak"),
		sim.Provisioning(200, "Succeeded"))
	project := testenv.NewProject(t, arm.wait(byID,
		`start {
  method = "PUT"
  body_wo = jsonencode({ password = var.password })
}`)+
		"variable \"password\" { ephemeral = true }")
	project.Env = []string{"TF_VAR_password=hunter2-value", "TF_LOG=TRACE"}
	refused := project.Fail("apply")
	testenv.Contains(t, refused, "The password [redacted] is weak")
	testenv.Lacks(t, refused+project.Run("apply")+project.Read("terraform.tfstate"), "hunter2")
	testenv.Contains(t, arm.Requests("PUT /")[1].Body, "hunter2-value")

	project.Env = []string{"TF_VAR_password=rotated"}
	project.Run("plan", "-detailed-exitcode")
}

func TestOperationValidation(t *testing.T) {
	const id = `resource_id = "/subscriptions/s"; api_version = "1"; `
	wantRefusals(t, "readiness_lro_wait", []refusal{
		{``, "Invalid resource_id", "nothing to wait for"},
		{id + `url = "https://h"`, "Invalid url", "together with resource_id"},
		{`resource_id = "/subscriptions/s"`, "Invalid api_version", "resource_id needs it"},
		{`resource_id = "/subscriptions/s"; api_version = "1&x=2"`, "Invalid api_version", "only the version"},
		{`url = "management.azure.com/x"`, "Invalid url", "https://"},
		{`url = "http://h.example.test"`, "Invalid url", "plain HTTP"},
		{id + block("states", `ready = ["Done"]; failed = [" done"]`), "Invalid states.ready[0]", "in failed too"},
		{id + `state_path = "properties..x"`, "Invalid state_path", "JMESPath"},
		{id + `export = { a = "[" }`, `Invalid export["a"]`, "JMESPath"},
		{id + block("start", `method = "PUT"; body = "a=b"`), "Invalid start.body", "jsonencode"},
		{id + block("start", `method = "PUT"; body = "1"; body_wo = "1"`), "Invalid start.body_wo", "together with body"},
		{id + `start { method = "GET" }`, "Invalid start.method", "PUT, PATCH"},
		{id + `start { method = "PUT" }; until = "gone"`, "Invalid until", "does not lead to"},
		{id + `until = "exists"; preset = "vnet_peering"`, "Invalid preset", "does not read it"},
		{id + `preset = "vnet_peer"`, "Invalid preset", `"vnet_peering"?`},
		{id + `headers = { a = "1\nb: 2" }`, `Invalid headers["a"]`, "line break"},
		{id + `scope = "https://vault.azure.net"`, "Invalid scope", "together with resource_id"},
		{id + `headers = { authorization = "x" }; anonymous = true`, "saved in state", "headers_wo"},
		{body: `resource_id = UNKNOWN; url = UNKNOWN; export = UNKNOWN; headers = { a = UNKNOWN }; ` +
			unknownBlock("start", `method = "PUT"`) + unknownBlock("states", "")},
		{body: id + `states {}`},
	})
}
