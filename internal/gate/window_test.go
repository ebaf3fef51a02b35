package gate_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/drain"
	"terraform-provider-readiness/internal/gate/endpoint"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/workspace"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestOneBackendInFourIsNeverReady(t *testing.T) {
	const gates = 50
	openedSoon := func(arguments string) (count int) {
		cloud := gatetest.NewCloud(t)
		for seed := range uint64(gates) {
			balancer := rand.New(rand.NewPCG(seed, 0))
			cloud.ARM.Script("", sim.Always(func(w http.ResponseWriter, r *http.Request, service http.Handler) {
				[]sim.Reply{gatetest.Healthy, gatetest.Healthy, gatetest.Healthy, gatetest.Unhealthy}[balancer.IntN(4)](w, r, service)
			}))
			synctest.Test(t, func(t *testing.T) {
				began := time.Now()
				// The timeout is past the 30s that count, so that no gate opens for having reached it.
				outcome, _ := cloud.Run(t, endpoint.Definition, gate.Create,
					gatetest.BalancedURL+`timeouts = { create = "32s" }; `+arguments)
				if outcome.Failure == nil && time.Since(began) <= 30*time.Second {
					count++
				}
			})
		}
		return count
	}
	usual, set := openedSoon(""), openedSoon(`stable_for = "3s"`)
	if usual > 1 || set > 1 {
		t.Errorf("of %d gates, %d with the default window and %d with the same one set opened within 30s", gates, usual, set)
	}
}

func TestARelapseInEachKindOfWait(t *testing.T) {
	const warning = "may still be flapping"
	for name, c := range map[string]struct {
		definition *gate.Definition
		form       gate.Form
		op         gate.Operation
		arguments  string
		// lasts is the time from the relapse to the end, to within two seconds.
		lasts time.Duration
		says  string
		fails bool
	}{
		"create": {definition: endpoint.Definition, arguments: gatetest.BalancedURL, lasts: 6 * time.Second},
		"update": {definition: endpoint.Definition, op: gate.Update, arguments: gatetest.BalancedURL, lasts: 6 * time.Second},
		"set":    {definition: endpoint.Definition, arguments: gatetest.BalancedURL + `stable_for = "3s"`, lasts: 6 * time.Second},
		"on destroy": {definition: endpoint.Definition, op: gate.Delete, arguments: gatetest.BalancedURL + `when = "destroy"`,
			lasts: 6 * time.Second},
		"ephemeral": {definition: endpoint.Definition, form: gate.AsEphemeral, op: gate.Invoke,
			arguments: gatetest.BalancedURL, lasts: 6 * time.Second},
		"a short timeout": {definition: endpoint.Definition, form: gate.AsCommand, op: gate.Invoke,
			arguments: gatetest.BalancedURL + `timeout = "6s"`, lasts: 5 * time.Second, says: warning},
		"a shorter one": {definition: endpoint.Definition, arguments: gatetest.BalancedURL + `timeouts = { create = "3500ms" }`,
			lasts: 3 * time.Second, says: "from 3s to 6s", fails: true},
		"a canary": {definition: workspace.Definition, arguments: gatetest.Host + `checks = []; canaries = ["dbfs"]`,
			lasts: 22 * time.Second},
		"a drain": {definition: drain.Definition, op: gate.Delete,
			arguments: `databricks = { host = "one.cloud.databricks.com" }`, lasts: 20 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			cloud := gatetest.NewCloud(t)
			var relapsed time.Time
			relapse := sim.Times(1, func(w http.ResponseWriter, r *http.Request, service http.Handler) {
				relapsed = time.Now()
				sim.Unavailable(w, r, service)
			})
			cloud.ARM.Script("", sim.Times(2, gatetest.Healthy), relapse, sim.Always(gatetest.Healthy))
			cloud.Workspace.Script("/dbfs/put", sim.Times(2, nil), relapse)
			cloud.Workspace.Script("/clusters/list", sim.Times(2, nil), relapse)
			synctest.Test(t, func(t *testing.T) {
				parsed := c.definition.Read(gatetest.Object(t, c.arguments), c.form)
				outcome := parsed.Run(t.Context(), c.op, gate.Request{Env: cloud.Environment(t)}, nil)
				said := fmt.Sprint(outcome.Warnings, outcome.Failure)
				if took := time.Since(relapsed); took < c.lasts || took > c.lasts+2*time.Second ||
					(outcome.Failure != nil) != c.fails {
					t.Errorf("it ended %s after the relapse, want %s: %s", took, c.lasts, said)
				}
				testenv.Contains(t, said, c.says)
				testenv.Equal(t, strings.Contains(said, warning), c.says == warning)
			})
		})
	}
}
