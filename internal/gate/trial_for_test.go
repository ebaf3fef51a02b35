package gate_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/drain"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/operation"
	"terraform-provider-readiness/internal/gate/workspace"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestATrialEndsWithItsSleepWhateverItSees(t *testing.T) {
	for name, w := range healthyWaits() {
		if w.definition.NoTrial || gatetest.Read(t, w.definition, w.arguments).MustRun() {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := gatetest.NewCloud(t)
			c.Workspace.AddPrincipal("Groups", "displayName", "readers")
			synctest.Test(t, func(t *testing.T) {
				for seed := range uint64(8) {
					random := rand.New(rand.NewPCG(seed, uint64(len(name))))
					sleep := time.Duration(1+random.IntN(90)) * time.Second
					c.Script(faultyScript(random)...)
					w.prepare(c)
					began := time.Now()
					response, said := c.Run(t, w.definition, w.op, w.arguments+fmt.Sprintf(`; trial_for = %q; on_failure = "fail"`, sleep))
					var cleanup time.Duration
					if len(gatetest.Read(t, w.definition, w.arguments).Writes()) > 0 || strings.Contains(w.arguments, "role_arn") ||
						strings.Contains(w.arguments, "write") {
						cleanup = observe.CleanupTimeout
					}
					if took := time.Since(began); took < sleep || took > sleep+cleanup || response.Failure != nil {
						t.Fatalf("seed %d: ended after %s of %s: %s", seed, took, sleep, said)
					}
					testenv.Equal(t, len(response.Results), len(w.definition.AllOutputs()))
				}
			})
		})
	}
}

func TestWhatATrialCosts(t *testing.T) {
	const subnet = `aws = { subnet_ids = ["` + sim.Subnet + `"] }; `
	c := gatetest.NewCloud(t)
	c.Script(sim.Always(sim.Hang))
	synctest.Test(t, func(t *testing.T) {
		for _, row := range []struct {
			definition *gate.Definition
			op         gate.Operation
			arguments  string
			takes      time.Duration
			asks       bool
		}{
			{workspace.Definition, gate.Create, gatetest.Host + `trial_for = "7s"; min_wait = "1h"`, 7 * time.Second, true},
			{workspace.Definition, gate.Create, gatetest.Host + `trial_for = "0s"`, 0, false},
			{workspace.Definition, gate.Create, gatetest.Host + `trial_for = ""`, 0, false},
			{workspace.Definition, gate.Update, gatetest.Host + `trial_for = "1m"`, 0, false},
			{workspace.Definition, gate.Create, `host = ""; trial_for = "1m"`, time.Minute, false},
			{drain.Definition, gate.Create, subnet + `trial_for = "5m"`, 10 * time.Second, true},
			{drain.Definition, gate.Delete, subnet + `trial_for = "5m"`, 5 * time.Minute, true},
			{drain.Definition, gate.Delete, `aws = { subnet_ids = [""] }; trial_for = "5m"`, 5 * time.Minute, false},
		} {
			began, before, parsed := time.Now(), c.Requests(), row.definition.Read(gatetest.Object(t, row.arguments), gate.AsResource)
			testenv.NoError(t, parsed.ShownProblems().Err())
			response := parsed.Run(t.Context(), row.op, gate.Request{Env: c.Environment(t)}, nil)
			if took := time.Since(began); took != row.takes || response.Failure != nil || (c.Requests() > before) != row.asks {
				t.Errorf("%s of %s took %s and %d requests: %v", row.op, row.arguments, took, c.Requests()-before, response.Failure)
			}
			testenv.Equal(t, gate.Ready.Get(response.Results), false)
		}

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		interrupted := gatetest.Read(t, workspace.Definition, gatetest.Host+`trial_for = "1m"`).Run(ctx, gate.Create, gate.Request{Env: c.Environment(t)}, nil)
		testenv.Contains(t, fmt.Sprint(interrupted.Failure), "canceled after 1s")
	})
	starts := operation.Definition.Read(gatetest.Object(t, gatetest.ByID+`start = { method = "POST" }; trial_for = "1m"`), gate.AsResource)
	testenv.Contains(t, fmt.Sprint(starts.ShownProblems().Err()), "trial_for is not valid")
}

func TestWhatATrialTraces(t *testing.T) {
	c := gatetest.NewCloud(t)
	c.Workspace.AddPrincipal("Groups", "displayName", "readers")
	text, _ := traced(t, func(t *testing.T) {
		c.Run(t, workspace.Definition, gate.Create, gatetest.Host+`checks = ["identity"]; principals = { groups = ["readers"] }; trial_for = "5s"`)
	})
	testenv.InOrder(t, text, `"process":"`, `"trial_for_seconds":5,"direct":{"identity":true,"principals":false}`,
		`"outcome":"timed_out","waited_seconds":5,"ready_after_seconds":null,"misses_after_ready":0,"passing_since_seconds":0`)

	traced(t, func(t *testing.T) {
		c.Workspace.Script("/Me", sim.For(20*time.Second, nil), sim.Always(sim.Unavailable))
		time.AfterFunc(27*time.Second, func() { // A kill now would leave this.
			soFar, _ := os.ReadFile(os.Getenv("READINESS_TRACE_FILE"))
			testenv.InOrder(t, string(soFar), `"verdict":"ready"`, `"verdict":"pending"`)
		})
		c.Run(t, workspace.Definition, gate.Create, gatetest.Host+`checks = ["identity"]; trial_for = "1m"`)
	})
}
