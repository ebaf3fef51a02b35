package gate_test

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/endpoint"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/workspace"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// limitedBy refuses the requests for which the bucket has no token.
func limitedBy(bucket *rate.Limiter, refusal sim.Reply, refused *atomic.Int64) sim.Step {
	return sim.Always(func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		allowed := bucket.Allow()
		time.Sleep(20 * time.Millisecond)
		if allowed {
			service.ServeHTTP(w, r)
		} else {
			refused.Add(1)
			refusal(w, r, service)
		}
	})
}

// together runs gates of one provider at once, and returns how long the last took to open.
func together(t *testing.T, env *gate.Environment, gates int, definition *gate.Definition, arguments string) time.Duration {
	began := time.Now()
	var running sync.WaitGroup
	for range gates {
		parsed := gatetest.Read(t, definition, arguments)
		running.Go(func() {
			testenv.Equal(t, parsed.Run(t.Context(), gate.Create, gate.Request{Env: env}, nil).Failure, nil)
		})
	}
	running.Wait()
	return time.Since(began)
}

func TestGatesSlowDownTogetherHoweverAWorkspaceThrottles(t *testing.T) {
	for _, refusal := range []sim.Reply{
		sim.Throttled, sim.Text(429, "<html>Slow down</html>"), sim.APIError(503, "REQUEST_LIMIT_EXCEEDED", "Too many."),
	} {
		c := gatetest.NewCloud(t)
		var refused atomic.Int64
		c.Workspace.Script("/api/", limitedBy(rate.NewLimiter(15, 15), refusal, &refused))
		synctest.Test(t, func(t *testing.T) {
			env := c.Environment(t)
			if took := together(t, env, 10, workspace.Definition, gatetest.Host); took > 70*time.Second || refused.Load() > 50 {
				t.Errorf("they took %s, and %d requests were refused", took, refused.Load())
			}
			testenv.AtLeast(t, c.Workspace.Count("/api/")-int(refused.Load()), 10*3*10)

			c.Workspace.Script("/api/")
			time.Sleep(time.Minute)
			testenv.Equal(t, together(t, env, 10, workspace.Definition, gatetest.Host).Round(time.Millisecond), 10*time.Second)
		})
	}
}

func TestOneThrottledAddressDoesNotStarveItsNeighbors(t *testing.T) {
	c := gatetest.NewCloud(t)
	c.ARM.Script("/health", sim.Always(gatetest.Healthy))
	c.ARM.Script("/busy", sim.For(5*time.Minute, sim.Throttled), sim.Always(gatetest.Healthy))
	synctest.Test(t, func(t *testing.T) {
		env := c.Environment(t)
		var running sync.WaitGroup
		running.Go(func() {
			together(t, env, 1, endpoint.Definition, `http = [{ url = "https://management.azure.com/busy" }]`)
		})
		time.Sleep(30 * time.Second)
		if took := together(t, env, 50, endpoint.Definition, gatetest.BalancedURL); took > 30*time.Second {
			t.Errorf("the others took %s", took)
		}
		running.Wait()
	})
}

func TestWhichChecksAreCheap(t *testing.T) {
	const site = `url = "https://management.azure.com/health"`
	waits := healthyWaits()
	for name, arguments := range map[string]string{
		"GET": `http = [{ ` + site + ` }]`, "HEAD": `http = [{ ` + site + `, method = "HEAD" }]`,
		"POST": `http = [{ ` + site + `, method = "POST" }]`, "set": `http = [{ ` + site + ` }]; stable_for = "3s"`,
		"paced": `http = [{ ` + site + ` }]; polling = { min_interval = "500ms" }`,
		"SCIM":  `http = [{ url = "https://management.azure.com/scim/v2/health" }]`,
	} {
		waits[name] = healthyWait{definition: endpoint.Definition, arguments: arguments}
	}
	for name, cheap := range map[string]bool{
		"GET": true, "HEAD": true, "jobs": true, "vault": true, "blob list": true, "assignment": true,
		"POST": false, "set": true, "paced": false, "SCIM": false, "identity": false, "principals": false,
		"system schemas": false, "canary dbfs": false, "Azure role": false, "workspace drain": false,
	} {
		c, w := gatetest.NewCloud(t), waits[name]
		c.Workspace.AddPrincipal("Groups", "displayName", "readers")
		c.ARM.Script("/health", sim.Always(gatetest.Healthy))
		w.prepare(c)
		synctest.Test(t, func(t *testing.T) {
			response, said := c.Run(t, w.definition, w.op, w.arguments)
			attempts := 0
			for _, timeline := range response.Account.Timelines {
				attempts = max(attempts, timeline.Attempts)
			}
			if response.Failure != nil || (attempts > 20) != cheap {
				t.Errorf("%s made %d attempts: %s", name, attempts, said)
			}
		})
	}
}

func TestAWorkspaceThatNeverTakesCallsAtOnceOpensWithAdvice(t *testing.T) {
	c := gatetest.NewCloud(t)
	var inFlight atomic.Int64
	c.Workspace.Script("/spark-versions", sim.Always(func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		defer inFlight.Add(-1)
		crowded := inFlight.Add(1) > 1
		if time.Sleep(20 * time.Millisecond); crowded {
			sim.NoWorkers(w, r, service)
		} else {
			service.ServeHTTP(w, r)
		}
	}))
	synctest.Test(t, func(t *testing.T) {
		response, said := c.Run(t, workspace.Definition, gate.Create, gatetest.Host+`timeouts = { create = "2m" }`)
		testenv.Contains(t, fmt.Sprint(response.Failure, said), "<nil>", "-parallelism=1")
		testenv.AtLeast(t, gate.WaitedSeconds.Get(response.Results), 120)
	})
}

func TestAHealthyWorkspaceGetsFewRequests(t *testing.T) {
	c := gatetest.NewCloud(t)
	synctest.Test(t, func(t *testing.T) {
		if response, said := c.Run(t, workspace.Definition, gate.Create, gatetest.Host); response.Failure != nil || c.Workspace.Count("/api/") > 93 {
			t.Errorf("%d requests: %s", c.Workspace.Count("/api/"), said)
		}
	})
}
