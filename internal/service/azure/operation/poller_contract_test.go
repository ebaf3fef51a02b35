package operation_test

import (
	"context"
	"encoding/json"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"terraform-provider-readiness/internal/service/azure/azuretest"
	"terraform-provider-readiness/internal/service/azure/operation"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

type withToken string

func (token withToken) Do(request *policy.Request) (*http.Response, error) {
	request.Raw().Header.Set("Authorization", "Bearer "+string(token))
	return request.Next()
}

// azcoreOutcome runs Microsoft's own poller.
func azcoreOutcome(t *testing.T, arm azuretest.Cloud, method string, others ...*sim.Server) wait.Outcome {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Minute)
	defer cancel()
	token, _ := arm.Connect(t).Tokens.Token(ctx, sim.ARMScope)
	pipeline := runtime.NewPipeline("contract", "v1.0.0",
		runtime.PipelineOptions{PerCall: []policy.Policy{withToken(token.Value)}},
		&policy.ClientOptions{Transport: &http.Client{Transport: append(sim.Hosts(others), arm.Server)}})
	request, err := runtime.NewRequest(ctx, method, arm.URL+thing+"?api-version=2024-01-01")
	testenv.NoError(t, err)
	first, err := pipeline.Do(request) //nolint:bodyclose // The poller owns it.
	testenv.NoError(t, err)
	poller, err := runtime.NewPoller[json.RawMessage](first, pipeline, nil)
	if err == nil {
		_, err = poller.PollUntilDone(ctx, &runtime.PollUntilDoneOptions{Frequency: time.Second})
	}
	switch {
	case err == nil:
		return wait.Opened
	case ctx.Err() != nil:
		return wait.TimedOut
	}
	return wait.CheckFailed
}

func TestAgainstAzcoresPoller(t *testing.T) {
	type replies = []sim.Reply
	const opened, refused, timedOut = wait.Opened, wait.CheckFailed, wait.TimedOut
	via := func(header string) sim.Reply { return sim.Provisioning(202, "Accepted", header, "{origin}/poll") }
	async, location, accepted := via("Azure-AsyncOperation"), via("Location"), sim.Text(202, "")
	running, succeeded, outage := sim.Status("InProgress"), sim.Status("Succeeded"), sim.Text(503, "")
	elsewhere := testenv.Started(t, sim.NewServer(sim.TLS()))
	elsewhere.Script("", sim.Always(succeeded))

	for name, c := range map[string]struct {
		method         string
		first          sim.Reply
		poll, resource replies
		ours, theirs   wait.Outcome
	}{
		"agree: async succeeds":      {"PUT", async, replies{running, succeeded}, nil, opened, opened},
		"agree: async fails":         {"PUT", async, replies{running, sim.Status("Failed")}, nil, refused, refused},
		"agree: async is cancelled":  {"DELETE", async, replies{sim.Status("Canceled")}, nil, refused, refused},
		"agree: async never ends":    {"POST", async, replies{running}, nil, timedOut, timedOut},
		"agree: async has no status": {"PUT", async, replies{sim.Text(200, "{}")}, nil, refused, refused},
		"agree: Operation-Location": {"POST", sim.Text(202, "", "Operation-Location", "{origin}/poll"),
			replies{running, succeeded}, nil, opened, opened},
		"agree: Location ends in 200": {"POST", location, replies{accepted, sim.Text(200, "{}")}, nil, opened, opened},
		"agree: Location ends in 204": {"DELETE", location, replies{accepted, sim.Text(204, "")}, nil, opened, opened},
		"agree: Location ends in 400": {"PUT", location, replies{accepted, sim.ARMError(400, "Bad", "m")}, nil, refused,
			refused},
		"agree: Location says Failed": {"PUT", location, replies{sim.Provisioning(200, "Failed")}, nil, refused, refused},
		"agree: resource succeeds":    {"PUT", sim.Provisioning(201, "Creating"), nil, nil, opened, opened},
		"agree: resource fails": {"PATCH", sim.Provisioning(200, "Updating"), nil,
			replies{sim.Provisioning(200, "Failed")}, refused, refused},
		"agree: 200 with no state":    {"PUT", sim.Text(200, "{}"), nil, replies{outage}, opened, opened},
		"agree: POST is done at once": {"POST", sim.Text(204, ""), nil, nil, opened, opened},
		"agree: POST 202, no header":  {"POST", accepted, nil, nil, refused, refused},
		"agree: start is refused":     {"PUT", sim.ARMError(400, "Bad", "m"), nil, nil, refused, refused},

		"differ: a stale Succeeded is not trusted": {"PUT",
			sim.Provisioning(200, "Succeeded", "Azure-AsyncOperation", "{origin}/poll"),
			replies{sim.Status("Failed")}, nil, refused, opened},
		"differ: a long outage is not the result": {"PUT", async,
			replies{outage, outage, outage, outage, outage, succeeded}, nil, opened, refused},
		"differ: a new resource may lag": {"PUT", sim.Provisioning(201, "Creating"), nil,
			replies{sim.NotFound, sim.Provisioning(200, "Succeeded")}, opened, refused},
		"differ: a bare 202 to DELETE is followed": {"DELETE", accepted, nil,
			replies{sim.Provisioning(200, "Deleting"), sim.NotFound}, opened, refused},
		"differ: Location's status is read": {"POST", location, replies{sim.Status("Failed")}, nil, refused, opened},
		"differ: a relative URL is resolved": {"PUT", sim.Text(202, "", "Location", "/poll"),
			replies{sim.Text(200, "{}")}, nil, opened, refused},
		"differ: another origin gets no token": {"POST",
			sim.Text(202, "", "Azure-AsyncOperation", elsewhere.URL+"/poll"), nil, nil, refused, opened},
	} {
		t.Run(name, func(t *testing.T) {
			arm := azuretest.NewCloud(t)
			script := func() {
				arm.On(c.method+" "+thing, c.first)
				arm.On("GET "+thing, sim.Provisioning(200, "Succeeded"))
				for route, replies := range map[string]replies{"GET /poll": c.poll, "GET " + thing: c.resource} {
					if replies != nil {
						arm.On(route, replies...)
					}
				}
			}
			synctest.Test(t, func(t *testing.T) {
				script()
				testenv.Equal(t, follow(t, arm.Connect(t), operation.Wait{Start: &operation.Start{Method: c.method}},
					20*time.Minute).Outcome, c.ours)
				script()
				testenv.Equal(t, azcoreOutcome(t, arm, c.method, elsewhere), c.theirs)
			})
		})
	}
}
