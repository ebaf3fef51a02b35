package auth_test

import (
	"context"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/service/azure/azuretest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

// Fifty gates sign a request every second for 170 seconds.
func TestNoSignInStorm(t *testing.T) {
	for name, c := range map[string]struct {
		entra            []sim.Step
		status, requests int
		signs            bool
	}{
		"accepted":  {nil, 200, 1, true},
		"401":       {nil, 401, 7, true},
		"403":       {nil, 403, 3, true},
		"outage":    {[]sim.Step{sim.Always(sim.Text(503, ""))}, 200, 16, false},
		"throttled": {[]sim.Step{sim.Always(sim.Text(429, "", "Retry-After", "60"))}, 200, 3, false},
		"403, and renewal fails": {[]sim.Step{sim.Times(1, issued("kept-token")),
			sim.Always(sim.Text(429, "", "Retry-After", "60"))}, 403, 3, true},
	} {
		t.Run(name, func(t *testing.T) {
			entra := testenv.Started(t, sim.NewEntra())
			entra.Script("/token", c.entra...)
			synctest.Test(t, func(t *testing.T) {
				shared := azuretest.Credential(t, azuretest.InMemory(entra.Server), entra,
					settings{"client_secret": sim.ClientSecret})
				for range 170 {
					var gates sync.WaitGroup
					for range 50 {
						gates.Go(func() {
							signer, header := shared.Client.Signer(sim.ARMScope), http.Header{}
							if signed := signer.Sign(t.Context(), header) == nil; signed != c.signs {
								t.Errorf("signed: %v", signed)
							}
							signer.Answered(header, httpcall.Reply{Status: c.status})
						})
					}
					gates.Wait()
					time.Sleep(time.Second)
				}
			})
			testenv.Equal(t, entra.Count("/token"), c.requests)
		})
	}
}

func TestRetryAfterHoldsForEveryScope(t *testing.T) {
	entra := testenv.Started(t, sim.NewEntra())
	entra.Script("/token", sim.Times(1, sim.Text(429, "", "Retry-After", "60")))
	synctest.Test(t, func(t *testing.T) {
		shared := azuretest.Credential(t, azuretest.InMemory(entra.Server), entra,
			settings{"client_secret": sim.ClientSecret})
		shared.Token(t.Context(), sim.ARMScope)
		time.Sleep(45 * time.Second)
		_, failure := shared.Token(t.Context(), sim.DatabricksScope)
		testenv.Equal(t, failure.RetryAfter, 15*time.Second)
		time.Sleep(failure.RetryAfter)
		token, _ := shared.Token(t.Context(), sim.DatabricksScope)
		assertAccepted(t, entra, token, sim.DatabricksScope)
	})
}

func TestAHungCLILeavesNoGoroutine(t *testing.T) {
	fakeCLI(t, "exec /bin/sleep 2")
	cli := azuretest.Credential(t, testenv.Client(), testenv.Started(t, sim.NewEntra()), settings{"use_cli": "true"})
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	for range 8 {
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
		_, failure := cli.Token(ctx, sim.ARMScope)
		cancel()
		testenv.Equal(t, failure.Verdict, wait.Pending)
	}
}
