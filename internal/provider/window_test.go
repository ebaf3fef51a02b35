package provider_test

import (
	"fmt"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestAGateThatOpensAtItsTimeoutWarns(t *testing.T) {
	a := accept(t)
	server := testenv.Started(t, sim.NewServer(nil))
	up, down := sim.Times(1, sim.Text(200, "up")), sim.Times(1, sim.Text(503, "starting"))
	server.Script("", up, down, up, down, up, down, sim.Always(up.Reply))
	const address = "readiness_endpoint_gate.this"
	a.run(step{
		Config: fmt.Sprintf(`resource "readiness_endpoint_gate" "this" {
  http = [{ url = %q }]
  timeouts { create = "10s" }
  %s
}`, server.URL, quick),
		Check: then(address, func(attributes map[string]string) {
			testenv.Contains(t, a.said(), "The gate opened at its timeout", "from 3s to 18s after 3 relapses")
			testenv.Contains(t, attributes["summary"], "18s", "3 relapses")
		}),
	})
}
