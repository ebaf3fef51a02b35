package azure_test

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/azure"
	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/internal/wait"
)

const thing = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Test/things/one"

type cloud struct {
	entra *sim.Entra
	*sim.ARM
}

func newCloud(t *testing.T) cloud {
	entra := testenv.Started(t, sim.NewEntra())
	return cloud{entra, testenv.Started(t, sim.NewARM(entra, sim.ARMScope))}
}

func (c cloud) signIn(t *testing.T) *azure.Credential {
	return credential(t, inMemory(c.entra.Server, c.Server), c.entra, settings{"client_secret": sim.ClientSecret, "resource_manager_endpoint": c.URL})
}

func follow(t *testing.T, credential *azure.Credential, w azure.Wait, timeout time.Duration) wait.Report {
	id, err := azure.ParseResourceID(thing)
	testenv.NoError(t, err)
	w.ID, w.APIVersion, w.Until = id, "2024-01-01", cmp.Or(w.Until, azure.UntilReady)
	operation, err := credential.Follow(w)
	testenv.NoError(t, err)
	return wait.Run(t.Context(), wait.DefaultPolicy(timeout, 0), []wait.Check{{Name: "operation", Probe: operation.Probe}}, nil)
}

// In virtual time, these show the real length of each grace period. An hour is the time-out.
func TestHowLongEachReplyIsBorne(t *testing.T) {
	const minute, hour = time.Minute, time.Hour
	refusal := func(status int, code string) sim.Reply { return sim.ARMError(status, code, "m") }
	for name, c := range map[string]struct {
		method string
		until  azure.Until
		reply  sim.Reply
		borne  time.Duration
	}{
		"404":             {reply: sim.NotFound, borne: 10 * minute},
		"404 for exists":  {until: azure.UntilExists, reply: sim.NotFound, borne: hour},
		"403":             {reply: refusal(403, "AuthorizationFailed"), borne: 5 * minute},
		"401":             {reply: refusal(401, "InvalidAuthenticationTokenTenant"), borne: 2 * minute},
		"400":             {reply: refusal(400, "InvalidApiVersion"), borne: minute},
		"408":             {reply: refusal(408, ""), borne: hour},
		"429":             {reply: refusal(429, ""), borne: hour},
		"500":             {reply: refusal(500, ""), borne: hour},
		"redirect":        {reply: sim.Text(302, "", "Location", "/login"), borne: 2 * minute},
		"empty":           {reply: sim.Blank, borne: 2 * minute},
		"null":            {reply: sim.Text(200, "null"), borne: 2 * minute},
		"page for exists": {until: azure.UntilExists, reply: sim.LoginPage, borne: 2 * minute},
		"Running":         {reply: sim.Status("Running"), borne: hour},
		"403 for gone":    {until: azure.UntilGone, reply: refusal(403, ""), borne: 5 * minute},
		"503 for gone":    {until: azure.UntilGone, reply: refusal(503, ""), borne: hour},
		"typo for gone":   {until: azure.UntilGone, reply: refusal(404, "InvalidResourceNamespace"), borne: minute},
		"409 on start":    {method: "PUT", reply: refusal(409, "AnotherOperationInProgress"), borne: 2 * minute},
		"403 on start":    {method: "POST", reply: refusal(403, ""), borne: 5 * minute},
		"404 on start":    {method: "POST", reply: sim.NotFound, borne: 10 * minute},
		"other 409":       {method: "PUT", reply: refusal(409, "NameInUse"), borne: 0},
	} {
		t.Run(name, func(t *testing.T) {
			arm := newCloud(t)
			arm.On(cmp.Or(c.method, "GET")+" "+thing, c.reply)
			w := azure.Wait{Until: c.until}
			if c.method != "" {
				w.Start = &azure.Start{Method: c.method}
			}
			synctest.Test(t, func(t *testing.T) {
				report := follow(t, arm.signIn(t), w, hour)
				testenv.Equal(t, report.Outcome == wait.Opened, false)
				testenv.Equal(t, report.Elapsed.Truncate(time.Second), c.borne)
				if limit := 50 + int(c.borne/(4*time.Second)); arm.Count("") > limit || arm.entra.Count("/token") > 2 {
					t.Errorf("%d requests and %d sign-ins", arm.Count(""), arm.entra.Count("/token"))
				}
			})
		})
	}
}

func TestManyWaitsShareATokenAndTheReadLimit(t *testing.T) {
	arm := newCloud(t)
	synctest.Test(t, func(t *testing.T) {
		arm.Play("GET "+thing, sim.For(5*time.Minute, sim.Status("Running")), sim.Always(sim.Status("Succeeded")))
		shared := arm.signIn(t)
		var waits sync.WaitGroup
		for range 200 {
			waits.Go(func() { testenv.Equal(t, follow(t, shared, azure.Wait{}, 6*time.Minute).Outcome, wait.Opened) })
		}
		waits.Wait()
		testenv.Equal(t, arm.entra.Count("/token"), 1)
		testenv.Equal(t, arm.Throttled(), 0)
	})
}

// nest builds {"a":{"b":word}} from a.b.
func nest(path, word string) string {
	if path == "properties.replicaSets" {
		return fmt.Sprintf(`{"properties":{"replicaSets":[{"serviceStatus":"Running"},{"serviceStatus":%q}]}}`, word)
	}
	keys := strings.Split(path, ".")
	return `{"` + strings.Join(keys, `":{"`) + `":"` + word + `"` + strings.Repeat("}", len(keys))
}

func TestPresets(t *testing.T) {
	cases := map[string][3]string{ // path, ready, failed
		"automation_sync_job":           {"properties.provisioningState", "Completed", "Failed"},
		"automation_job":                {"properties.status", "Completed", "Suspended"},
		"provider_registration":         {"registrationState", "Registered"},
		"feature_registration":          {"properties.state", "Registered"},
		"private_endpoint_connection":   {"properties.privateLinkServiceConnectionState.status", "Approved", "Rejected"},
		"private_dns_link":              {"properties.virtualNetworkLinkState", "Completed"},
		"vnet_peering":                  {"properties.peeringState", "Connected", "Disconnected"},
		"image_builder_run":             {"properties.lastRunStatus.runState", "Succeeded", "PartiallySucceeded"},
		"vm_run_command":                {"properties.instanceView.executionState", "Succeeded", "TimedOut"},
		"data_factory_pipeline_run":     {"status", "Succeeded", "Cancelled"},
		"certificate_order":             {"properties.status", "Issued", "Denied"},
		"certificate_order_certificate": {"properties.provisioningState", "Succeeded", "KeyVaultDoesNotExist"},
		"front_door_domain":             {"properties.domainValidationState", "Approved", "InternalError"},
		"domain_services":               {"properties.replicaSets", "Running"},
		"kusto_cluster":                 {"properties.state", "Running", "Deleted"},
		"postgresql_server":             {"properties.state", "Ready", "Inaccessible"},
	}
	testenv.Equal(t, len(azure.Presets), len(cases))
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			arm := newCloud(t)
			synctest.Test(t, func(t *testing.T) {
				outcomes := map[string]wait.Outcome{c[1]: wait.Opened, c[2]: wait.Refused}
				outcomes[""] = wait.TimedOut
				for word, want := range outcomes {
					arm.On("GET "+thing, sim.Text(200, nest(c[0], "Initialized")), sim.Text(200, nest(c[0], word)))
					report := follow(t, arm.signIn(t), azure.Wait{Preset: azure.Presets[name]}, time.Second)
					testenv.Equal(t, report.Outcome, want)
					testenv.Equal(t, report.Attempts >= 2, true)
				}
				testenv.Equal(t, arm.Requests("")[0].URL.Query().Get("$expand") == "instanceView", name == "vm_run_command")
			})
		})
	}
}

func TestResourceIDsAreEscapedOnce(t *testing.T) {
	base, err := probe.ParseURL("https://arm.example.test")
	testenv.NoError(t, err)
	for typed, want := range map[string]string{
		"subscriptions/s/resourceGroups/my group/":   "/subscriptions/s/resourceGroups/my%20group",
		"/SUBSCRIPTIONS/s/resourceGroups/my%20group": "/SUBSCRIPTIONS/s/resourceGroups/my%20group",
		"/providers/A.B/c/100%/d/x?y#z":              "/providers/A.B/c/100%25/d/x%3Fy%23z",
		"/providers/A.B/c/a%2Fb":                     "/providers/A.B/c/a%2Fb",
	} {
		id, err := azure.ParseResourceID(typed)
		testenv.NoError(t, err)
		request, err := http.NewRequest(http.MethodGet, azure.Cloud{ResourceManager: base}.URL(id, "1").String(), nil)
		testenv.NoError(t, err)
		testenv.Equal(t, request.URL.RequestURI(), want+"?api-version=1")
	}
	for _, typed := range []string{"", "/", "name", "/subscriptions//resourceGroups/g", "/subscriptions/s/../x", "/subscriptions/s/%2e%2e", "https://h/subscriptions/s"} {
		if id, err := azure.ParseResourceID(typed); err == nil {
			t.Errorf("%q was read as %s", typed, id)
		}
	}
}

func TestA404FromSignInIsNotGone(t *testing.T) {
	arm := newCloud(t)
	arm.entra.Script("", sim.Always(sim.NotFound))
	synctest.Test(t, func(t *testing.T) {
		testenv.Equal(t, follow(t, arm.signIn(t), azure.Wait{Until: azure.UntilGone}, time.Hour).Outcome, wait.Refused)
		drained, err := arm.signIn(t).SubnetDrain(azure.ResourceID{"subscriptions", "s"}, false)
		testenv.NoError(t, err)
		testenv.Equal(t, drained(t.Context()).Verdict, wait.Doubtful)
	})
}
