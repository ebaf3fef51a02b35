package gate_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/all"
	"terraform-provider-readiness/internal/gate/cluster"
	"terraform-provider-readiness/internal/gate/command"
	"terraform-provider-readiness/internal/gate/drain"
	"terraform-provider-readiness/internal/gate/endpoint"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/operation"
	"terraform-provider-readiness/internal/gate/workspace"
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// faultyScript mixes faults with healthy spells. Half of the scripts end in a fault that lasts.
func faultyScript(random *rand.Rand) (steps []sim.Step) {
	faults := append(gatetest.ForeignReplies(), sim.Hang, sim.Reset, sim.After(sim.Reset), sim.Unavailable, sim.Throttled, sim.NoWorkers,
		sim.Status("Failed"), sim.Text(501, ""), sim.APIError(400, "BAD_REQUEST", "No."), sim.Text(503, "", "Retry-After", "3600"))
	fault := func() sim.Reply {
		if random.IntN(2) == 0 {
			return faults[len(faults)-1-random.IntN(10)]
		}
		return faults[random.IntN(len(faults))]
	}
	for range random.IntN(4) {
		steps = append(steps, sim.For(time.Duration(1+random.IntN(20))*time.Second, nil),
			sim.For(time.Duration(1+random.IntN(20))*time.Second, fault()))
	}
	if random.IntN(2) == 0 {
		steps = append(steps, sim.Always(fault()))
	}
	return steps
}

func TestATrialNeverOpensSoonerThanItsSleepAndNeverFails(t *testing.T) {
	tried := map[*gate.Definition]bool{command.Definition: true} // It has no server to script, so it has the next test.
	for name, w := range healthyWaits() {
		if tried[w.definition] = true; w.definition.NoTrial {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := gatetest.NewCloud(t)
			c.Workspace.AddPrincipal("Groups", "displayName", "readers")
			synctest.Test(t, func(t *testing.T) {
				outcomes := map[bool]int{}
				for seed := range uint64(14) {
					random := rand.New(rand.NewPCG(seed, uint64(len(name))))
					sleep, timeout := time.Duration(1+random.IntN(90))*time.Second, 31+random.IntN(30)
					c.Script(map[uint64][]sim.Step{0: nil, 1: {sim.Always(sim.Reset)}}[seed]...)
					if seed > 1 {
						c.Script(faultyScript(random)...)
					}
					w.prepare(c)
					began := time.Now()
					response, said := c.Run(t, w.definition, w.op, w.arguments+fmt.Sprintf(`; min_wait = %q; on_failure = "warn"
						timeouts = { create = "%ds", delete = "%[2]ds" }`, sleep, timeout))
					if took := time.Since(began); took < sleep || response.Failure != nil {
						t.Fatalf("seed %d: ended after %s of %s: %s", seed, took, sleep, said)
					}
					testenv.Equal(t, len(response.Results), len(w.definition.AllOutputs()))
					ready := gate.Ready.Get(response.Results)
					testenv.Equal(t, strings.Contains(said, "This is only a warning"), !ready)
					outcomes[ready]++
				}
				testenv.Equal(t, len(outcomes), 2)
			})
		})
	}
	testenv.Equal(t, len(tried), len(all.Definitions))
}

func TestATrialOfACommandNeverOpensSoonerAndNeverFails(t *testing.T) {
	c := gatetest.NewCloud(t)
	for program, ready := range map[string]bool{
		`["true"]`: true, `["false"]`: false, `["sh", "-c", "exit 3"]`: false, `["sh", "-c", "kill -9 $$"]`: false,
		`["no-such-program"]`: false,
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			response, said := c.Run(t, command.Definition, gate.Create, `command = `+program+`; failed_exit_codes = [3]
				min_wait = "45s"; on_failure = "warn"; timeouts = { create = "30s" }`)
			if took := time.Since(began); took < 45*time.Second || response.Failure != nil {
				t.Fatalf("%s ended after %s: %s", program, took, said)
			}
			testenv.Equal(t, gate.Ready.Get(response.Results), ready)
		})
	}
}

func TestATrialSendsItsStartOnce(t *testing.T) {
	for _, end := range []string{"Succeeded", "Failed"} {
		c := gatetest.NewCloud(t)
		c.ARM.On("POST "+gatetest.Thing, sim.Text(202, "", "Azure-AsyncOperation", "/poll"))
		c.ARM.On("GET /poll", sim.Status(end))
		synctest.Test(t, func(t *testing.T) {
			response, _ := c.Run(t, operation.Definition, gate.Create,
				gatetest.ByID+`start = { method = "POST" }; min_wait = "5m"; on_failure = "warn"`)
			testenv.Equal(t, gate.Ready.Get(response.Results), end == "Succeeded")
			testenv.Equal(t, c.ARM.Count("POST "+gatetest.Thing), 1)
		})
	}
}

func TestMinWaitAppliesWhereASleepWouldWait(t *testing.T) {
	const health = `http = [{ url = "https://one.cloud.databricks.com/health", status = [401, 404] }]; `
	c := gatetest.NewCloud(t)
	synctest.Test(t, func(t *testing.T) {
		for _, row := range []struct {
			definition *gate.Definition
			arguments  string
			holds      gate.Operation
		}{
			{endpoint.Definition, health, gate.Create},
			{endpoint.Definition, health + `when = "destroy"; `, gate.Delete},
			{drain.Definition, `aws = { subnet_ids = ["` + sim.Subnet + `"] }; `, gate.Delete},
		} {
			for _, op := range []gate.Operation{gate.Create, gate.Update, gate.Delete} {
				began := time.Now()
				response, said := c.Run(t, row.definition, op, row.arguments+`min_wait = "1h"`)
				if took := time.Since(began); response.Failure != nil || (took >= time.Hour) != (op == row.holds) {
					t.Errorf("%s of %s took %s: %s", op, row.arguments, took, said)
				}
			}
		}
	})
}

func TestChangingATrialSendsNoRequest(t *testing.T) {
	before, after := gatetest.Read(t, workspace.Definition, gatetest.Host), gatetest.Read(t, workspace.Definition, gatetest.Host+`min_wait = "1m"; on_failure = "warn"`)
	gate.Attempts.Set(before.Results, 1)
	var changed []config.Argument
	for _, argument := range workspace.Definition.Arguments(gate.AsResource) {
		if argument.Name == "min_wait" || argument.Name == "on_failure" {
			changed = append(changed, argument)
		}
	}
	testenv.Equal(t, len(changed), 2)
	testenv.Equal(t, fmt.Sprint(after.Decide(before, changed)), fmt.Sprint(gate.Change{}))
}

func TestWhatOnFailureExcuses(t *testing.T) {
	const trial = gatetest.Host + `min_wait = "1m"; on_failure = "warn"`
	c := gatetest.NewCloud(t)
	c.Script(sim.Always(sim.APIError(400, "BAD_REQUEST", "The reason.")))
	synctest.Test(t, func(t *testing.T) {
		response, said := c.Run(t, workspace.Definition, gate.Create, trial)
		testenv.InOrder(t, said, "Workspace not ready after 1m", "(https://one.cloud.databricks.com)", "The reason.",
			`because of on_failure = "warn"`)
		testenv.Contains(t, gate.Summary.Get(response.Results), "Not ready.", "HTTP 400")
		testenv.Equal(t, gate.ReadyAfter.IsSet(response.Results), false)

		settings, _ := gate.ReadSettings(gatetest.Object(t, ""))
		request := gate.Request{Env: gate.NewEnvironment(settings, httpcall.Network{Transport: c}, "test")}
		response = gatetest.Read(t, workspace.Definition, trial).Run(t.Context(), gate.Create, request, nil)
		testenv.Contains(t, fmt.Sprint(response.Failure, response.Warnings), "<nil>", "cannot start waiting", "credentials")
		testenv.Equal(t, gate.WaitedSeconds.Get(response.Results), 60)

		for _, env := range []*gate.Environment{request.Env, c.Environment(t)} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			response = gatetest.Read(t, workspace.Definition, trial).Run(ctx, gate.Create, gate.Request{Env: env}, nil)
			cancel()
			testenv.NotEqual(t, response.Failure, nil)
			testenv.Equal(t, len(response.Results), 0)
		}

		invalid := workspace.Definition.Read(gatetest.Object(t, trial+`; checks = ["jbos"]`), gate.AsResource)
		testenv.Contains(t, fmt.Sprint(invalid.Run(t.Context(), gate.Create, request, nil).Failure), "checks[0] is not valid")
	})
}

func TestTheProvidersOnFailureNeverFakesWhatIsMadeOrReturned(t *testing.T) {
	t.Setenv("READINESS_ON_FAILURE", " Warn\n")
	c := gatetest.NewCloud(t)
	c.Script(sim.Always(sim.Text(400, "")))
	synctest.Test(t, func(t *testing.T) {
		for _, row := range []struct {
			definition *gate.Definition
			arguments  string
			fails      bool
		}{
			{workspace.Definition, gatetest.Host, false},
			{workspace.Definition, gatetest.Host + `on_failure = "fail"`, true},
			{operation.Definition, gatetest.ByID, false},
			{operation.Definition, gatetest.ByID + `export = { id = "id" }`, true},
			{operation.Definition, gatetest.ByID + `start = { method = "PUT" }`, true},
			{operation.Definition, gatetest.ByID + `start = { method = "PUT" }; on_failure = "warn"`, false},
			{cluster.Definition, gatetest.Host, true},
		} {
			if response, said := c.Run(t, row.definition, gate.Create, row.arguments); (response.Failure != nil) != row.fails {
				t.Errorf("%s: %s", row.arguments, said)
			}
		}
		t.Setenv("READINESS_ON_FAILURE", "wran")
		response, _ := c.Run(t, workspace.Definition, gate.Create, gatetest.Host)
		testenv.Contains(t, fmt.Sprint(response.Failure), "READINESS_ON_FAILURE is not valid", `Did you mean "warn"`)
	})
}
