package gate_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/drain"
	"terraform-provider-readiness/internal/gate/endpoint"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestADefaultGivesWayOnlyWhereItCannotFit(t *testing.T) {
	const terminate = `databricks = { host = "one.cloud.databricks.com" }; ` +
		`aws = { subnet_ids = ["subnet-0a"], terminate = { after = %q, tags = { Team = "a" } } }`
	for _, c := range []struct {
		op                    gate.Operation
		arguments, want, says string
	}{
		{gate.Create, ``, "3s in 20m0s", ""},
		{gate.Create, `timeouts = { create = "3001ms" }`, "3s in 3.001s", ""},
		{gate.Create, `timeouts = { create = "3s" }`, "1.5s in 3s", "only 1.5s, since the default of 3s does not fit in 3s"},
		{gate.Create, `timeouts = { update = "2s" }`, "3s in 20m0s", "timeouts.update"},
		{gate.Update, `timeouts = { update = "2s" }`, "1s in 2s", "timeouts.update"},
		{gate.Create, `timeouts = { delete = "2s" }`, "3s in 20m0s", ""},
		{gate.Create, `timeouts = { create = "2s" }; stable_for = "1900ms"`, "1.9s in 2s", ""},
		{gate.Create, `stable_for = "19m"`, "19m0s in 20m0s", ""},
		{gate.Create, `stable_for = "20m"`, "20m0s in 40m0s", ""},
		{gate.Delete, fmt.Sprintf(terminate, "29m"), "10s in 30m0s", ""},
		{gate.Delete, fmt.Sprintf(terminate, "45m"), "10s in 1h15m0s", ""},
	} {
		t.Run(c.arguments, func(t *testing.T) {
			definition, arguments := endpoint.Definition, gatetest.BalancedURL+c.arguments
			if c.op == gate.Delete {
				definition, arguments = drain.Definition, c.arguments
			}
			parsed := definition.Read(gatetest.Object(t, arguments), gate.AsResource)
			testenv.NoError(t, parsed.Problems.Err())
			policy := parsed.Policy(c.op)
			testenv.Equal(t, fmt.Sprint(policy.StableFor, " in ", policy.Timeout), c.want)
			testenv.Equal(t, len(parsed.Problems) > 0, c.says != "")
			testenv.Contains(t, fmt.Sprint(parsed.Problems), c.says)
		})
	}
}

func TestAShortenedWindowMustStillPassInFull(t *testing.T) {
	for misses, opens := range map[int]bool{0: true, 1: true, 3: false} {
		cloud := gatetest.NewCloud(t)
		script := []sim.Step{sim.Always(gatetest.Healthy)}
		if misses > 0 {
			script = append([]sim.Step{sim.Times(misses, gatetest.Unhealthy)}, script...)
		}
		cloud.ARM.Script("", script...)
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			outcome, _ := cloud.Run(t, endpoint.Definition, gate.Create, gatetest.BalancedURL+`timeouts = { create = "2s" }`)
			testenv.Equal(t, outcome.Failure == nil, opens)
			testenv.AtLeast(t, time.Since(began), time.Second)
		})
	}
}
