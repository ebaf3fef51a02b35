package operation_test

import (
	"cmp"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/internal/service/azure/azuretest"
	"terraform-provider-readiness/internal/service/azure/operation"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const thing = azuretest.Resource

func follow(t *testing.T, client *azure.Client, w operation.Wait, timeout time.Duration) wait.Report {
	id, err := azure.ParseResourceID(thing)
	testenv.NoError(t, err)
	w.ID, w.APIVersion, w.Until = id, "2024-01-01", cmp.Or(w.Until, operation.UntilReady)
	poller, err := operation.Follow(client, w)
	testenv.NoError(t, err)
	return testenv.Wait(t.Context(), wait.DefaultPolicy(timeout, 0), observe.Check{Name: "operation", Probe: poller.Advance})
}

// In virtual time, these show the real length of each grace period. An hour is the timeout.
func TestHowLongEachReplyIsTolerated(t *testing.T) {
	const minute, hour = time.Minute, time.Hour
	refusal := func(status int, code string) sim.Reply { return sim.ARMError(status, code, "m") }
	for name, c := range map[string]struct {
		method    string
		until     operation.Until
		reply     sim.Reply
		tolerated time.Duration
	}{
		"404":             {reply: sim.NotFound, tolerated: 10 * minute},
		"404 for exists":  {until: operation.UntilExists, reply: sim.NotFound, tolerated: hour},
		"403":             {reply: refusal(403, "AuthorizationFailed"), tolerated: 15 * minute},
		"401":             {reply: refusal(401, "InvalidAuthenticationTokenTenant"), tolerated: 2 * minute},
		"400":             {reply: refusal(400, "InvalidApiVersion"), tolerated: minute},
		"408":             {reply: refusal(408, ""), tolerated: hour},
		"429":             {reply: refusal(429, ""), tolerated: hour},
		"500":             {reply: refusal(500, ""), tolerated: hour},
		"redirect":        {reply: sim.Text(302, "", "Location", "/login"), tolerated: 2 * minute},
		"empty":           {reply: sim.Blank, tolerated: 2 * minute},
		"null":            {reply: sim.Text(200, "null"), tolerated: 2 * minute},
		"page for exists": {until: operation.UntilExists, reply: sim.LoginPage, tolerated: 2 * minute},
		"Running":         {reply: sim.Status("Running"), tolerated: hour},
		"403 for gone":    {until: operation.UntilGone, reply: refusal(403, ""), tolerated: 15 * minute},
		"503 for gone":    {until: operation.UntilGone, reply: refusal(503, ""), tolerated: hour},
		"typo for gone":   {until: operation.UntilGone, reply: refusal(404, "InvalidResourceNamespace"), tolerated: minute},
		"409 on start":    {method: "PUT", reply: refusal(409, "AnotherOperationInProgress"), tolerated: 10 * minute},
		"not terminal": {method: "PUT",
			reply: sim.ARMError(409, "RequestConflict", "The provisioning state is not terminal."), tolerated: 10 * minute},
		"Cosmos DB's 412": {method: "PUT", reply: sim.ARMError(412, "PreconditionFailed",
			"There is already an operation in progress"), tolerated: 10 * minute},
		"a stale ETag":  {method: "PUT", reply: refusal(412, "PreconditionFailed"), tolerated: 0},
		"new principal": {method: "PUT", reply: refusal(400, "PrincipalNotFound"), tolerated: 10 * minute},
		"403 on start":  {method: "POST", reply: refusal(403, ""), tolerated: 15 * minute},
		"404 on start":  {method: "POST", reply: sim.NotFound, tolerated: 10 * minute},
		"other 409":     {method: "PUT", reply: refusal(409, "NameInUse"), tolerated: 0},
	} {
		t.Run(name, func(t *testing.T) {
			arm := azuretest.NewCloud(t)
			arm.On(cmp.Or(c.method, "GET")+" "+thing, c.reply)
			w := operation.Wait{Until: c.until}
			if c.method != "" {
				w.Start = &operation.Start{Method: c.method}
			}
			synctest.Test(t, func(t *testing.T) {
				report := follow(t, arm.Connect(t), w, hour)
				if report.Outcome == wait.Opened {
					t.Errorf("the gate opened after %s", report.Elapsed)
				}
				testenv.Equal(t, report.Elapsed.Truncate(time.Second), c.tolerated)
				if limit := 50 + int(c.tolerated/(4*time.Second)); arm.Count("") > limit ||
					arm.Entra.Count("/token") > 2+int(c.tolerated/(30*time.Second)) {
					t.Errorf("%d requests and %d sign-ins", arm.Count(""), arm.Entra.Count("/token"))
				}
			})
		})
	}
}

func TestManyWaitsShareATokenAndTheReadLimit(t *testing.T) {
	arm := azuretest.NewCloud(t)
	synctest.Test(t, func(t *testing.T) {
		arm.Play("GET "+thing, sim.For(5*time.Minute, sim.Status("Running")), sim.Always(sim.Status("Succeeded")))
		shared := arm.Connect(t)
		var waits sync.WaitGroup
		for range 200 {
			waits.Go(func() { testenv.Equal(t, follow(t, shared, operation.Wait{}, 6*time.Minute).Outcome, wait.Opened) })
		}
		waits.Wait()
		testenv.Equal(t, arm.Entra.Count("/token"), 1)
		testenv.Equal(t, arm.Throttled(), 0)
	})
}

func TestA404FromSignInIsNotGone(t *testing.T) {
	arm := azuretest.NewCloud(t)
	arm.Entra.Script("", sim.Always(sim.NotFound))
	synctest.Test(t, func(t *testing.T) {
		testenv.Equal(t, follow(t, arm.Connect(t), operation.Wait{Until: operation.UntilGone}, time.Hour).Outcome,
			wait.CheckFailed)
	})
}

func TestNoRequestIsStartedAtTheDeadline(t *testing.T) {
	arm := azuretest.NewCloud(t)
	synctest.Test(t, func(t *testing.T) {
		arm.Play("POST "+thing, sim.For(time.Minute, sim.Text(429, "", "Retry-After", "600")),
			sim.Always(sim.Text(202, "", "Location", "/poll")))
		report := follow(t, arm.Connect(t), operation.Wait{Start: &operation.Start{Method: "POST"}}, time.Minute)
		testenv.Contains(t, report.Detail(), "POST: HTTP 429")
		testenv.Lacks(t, report.Detail(), "accepted")
	})
}

func TestAStatusURLThatStaysMissingGivesWayToTheResource(t *testing.T) {
	for name, c := range map[string]struct {
		method   string
		resource sim.Reply
		outcome  wait.Outcome
		elapsed  time.Duration
		says     string
	}{
		"succeeded":  {"PUT", sim.Provisioning(200, "Succeeded"), wait.Opened, 10 * time.Minute, ""},
		"failed":     {"PUT", sim.Provisioning(200, "Failed"), wait.CheckFailed, 10 * time.Minute, `is "Failed"`},
		"never made": {"PUT", sim.NotFound, wait.CheckFailed, 20 * time.Minute, "read the resource"},
		"deleted":    {"DELETE", sim.NotFound, wait.Opened, 10 * time.Minute, ""},
		"an action":  {"POST", sim.Provisioning(200, "Succeeded"), wait.CheckFailed, 10 * time.Minute, "read the resource"},
	} {
		t.Run(name, func(t *testing.T) {
			arm := azuretest.NewCloud(t)
			arm.On(c.method+" "+thing, sim.Text(202, "", "Azure-AsyncOperation", "/poll"))
			arm.On("GET "+thing, c.resource)
			synctest.Test(t, func(t *testing.T) {
				report := follow(t, arm.Connect(t), operation.Wait{Start: &operation.Start{Method: c.method}}, time.Hour)
				testenv.Equal(t, report.Outcome, c.outcome)
				testenv.Equal(t, report.Elapsed.Truncate(time.Minute), c.elapsed)
				testenv.Contains(t, report.Detail(), c.says)
				testenv.Lacks(t, report.Detail(), `until = "exists"`)
			})
		})
	}
}
