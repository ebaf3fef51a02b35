package gate_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/endpoint"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/operation"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestAWaitOnDestroy(t *testing.T) {
	for definition, target := range map[*gate.Definition]string{
		operation.Definition: gatetest.ByID,
		endpoint.Definition:  `http = [{ url = "https://management.azure.com/x" }]; `,
	} {
		arguments := target + `when = "destroy"; stable_for = "30s"; timeouts = { create = "1s", delete = "2m" }; `
		for name, c := range map[string]struct {
			op          gate.Operation
			reply       sim.Reply
			rules, skip string
			lasts       time.Duration
			says        string
		}{
			"create": {op: gate.Create, reply: sim.Text(503, ""), says: "[] <nil>"},
			"update": {op: gate.Update, reply: sim.Text(503, ""), says: "[] <nil>"},
			"ready":  {op: gate.Delete, reply: sim.Status("Succeeded"), lasts: 30 * time.Second, says: "[] <nil>"},
			"never": {op: gate.Delete, reply: sim.Text(503, ""), lasts: 2 * time.Minute,
				says: "not ready for the destroy|HTTP 503|READINESS_SKIP_DRAIN=true"},
			"a rule": {op: gate.Delete, reply: sim.Text(503, ""),
				rules: `rules = [{ status = [503], verdict = "ready" }]`, lasts: 30 * time.Second, says: "<nil>"},
			"skipped": {op: gate.Delete, reply: sim.Text(503, ""), skip: "true", says: "The wait on destroy was skipped|<nil>"},
		} {
			t.Run(definition.Name+" "+name, func(t *testing.T) {
				t.Setenv("READINESS_SKIP_DRAIN", c.skip)
				cloud := gatetest.NewCloud(t)
				cloud.ARM.Script("", sim.Always(c.reply))
				synctest.Test(t, func(t *testing.T) {
					began := time.Now()
					_, said := cloud.Run(t, definition, c.op, arguments+c.rules)
					testenv.Contains(t, said, strings.Split(c.says, "|")...)
					testenv.Lacks(t, said, "machines")
					testenv.Equal(t, time.Since(began).Truncate(10*time.Second), c.lasts)
					testenv.Equal(t, cloud.ARM.Count("")+cloud.Entra.Count("") > 0, c.lasts > 0)
				})
			})
		}
	}
}
