package endpoint_test

import (
	"testing"

	"terraform-provider-readiness/internal/gate/endpoint"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestADisabledGoogleAPIIsNamed(t *testing.T) {
	gatetest.InVirtualTime(t, "http", func(t *testing.T, c *gatetest.Cloud) {
		c.Data.Script("", sim.Always(sim.GoogleAPIDisabled))
		ending := c.Wait(t, endpoint.Definition, `http = [{ url = "https://mine.example.test/v1" }]`).Fails("not enabled in the Google project")
		testenv.Contains(t, ending.Said, "HTTP 403, expected 2xx")
		testenv.Lacks(t, ending.Said, "caller's permissions")
	})
}
