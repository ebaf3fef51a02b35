package gate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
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

// offered matches a value that needs no quotes in a shell, at the end of an error.
var offered = regexp.MustCompile(`\n  READINESS_SKIP=([\w@%+=:./-]+)$`)

// offer fails the wait, and returns the value that its error ends with.
func offer(t *testing.T, c *gatetest.Cloud, definition *gate.Definition, op gate.Operation, arguments string) string {
	t.Helper()
	response, _ := c.Run(t, definition, op, arguments)
	if response.Failure == nil {
		t.Fatalf("%s did not fail", arguments)
	}
	if found := offered.FindStringSubmatch(response.Failure.Detail); found != nil {
		return found[1]
	}
	return ""
}

const briefly = `; stable_for = "0s"; timeouts = { create = "2s", delete = "2s" }`

func TestEveryFailureEndsWithAValueThatSkipsIt(t *testing.T) {
	c := gatetest.NewCloud(t)
	c.Script(sim.Always(sim.Text(400, "")))
	for name, w := range healthyWaits() {
		synctest.Test(t, func(t *testing.T) {
			t.Setenv("READINESS_SKIP", "")
			value := offer(t, c, w.definition, w.op, w.arguments+briefly)
			if gatetest.Read(t, w.definition, w.arguments).MustRun() {
				t.Setenv("READINESS_SKIP", "all")
				testenv.Equal(t, value+offer(t, c, w.definition, w.op, w.arguments+briefly), "")
				return
			}
			testenv.Contains(t, value, w.definition.Name+":")
			t.Setenv("READINESS_SKIP", value)
			before := c.Requests()
			response, said := c.Run(t, w.definition, w.op, w.arguments)
			if response.Failure != nil || c.Requests() != before || gate.Ready.Get(response.Results) {
				t.Errorf("%s was not skipped by %s: %s", name, value, said)
			}
			testenv.Contains(t, said, "Skipped "+w.definition.Type(), "nothing was checked")
		})
	}
}

func TestWhatASkipNames(t *testing.T) {
	const arguments = `http = [{ url = "https://One.cloud.databricks.com:8443/a,b c/?key=secret" }]; tcp = [{ address = "db:5432" }]`
	for value, skips := range map[string]bool{
		"all": true, " other , ALL\r\n": true, "endpoint": true, "endpoint_gate": true, "Readiness_Endpoint_Gate": true,
		"one.cloud.databricks.com": true, "one.cloud.databricks.com:8443": true, "db": true, "db:5432": true, "tcp://db:5432": true,
		"https://one.cloud.databricks.com:8443/a%2Cb%20c": true, "one.cloud.databricks.com:8443/a%2cb c/": true, "endpoint:db": true,

		"": false, ",": false, "true": false, "workspace": false, "workspace_gate:db": false, "endpoint_gate:": false,
		"db:5433": false, "cloud.databricks.com": false, "https://one.cloud.databricks.com:8443": false,
		"https://one.cloud.databricks.com:8443/a": false,
	} {
		t.Setenv("READINESS_SKIP", value)
		// The wait cannot start, so nothing is dialed.
		settings, _ := gate.ReadSettings(gatetest.Object(t, `ca_file = "absent.pem"`))
		request := gate.Request{Env: gate.NewEnvironment(settings, testenv.Network(), "test")}
		response := gatetest.Read(t, endpoint.Definition, arguments).Run(t.Context(), gate.Update, request, nil)
		if (response.Failure == nil) != skips {
			t.Errorf("%q gave %v", value, response.Failure)
		}
	}
}

func TestTheOfferIsNarrowAndHoldsNoSecret(t *testing.T) {
	const site = "https://one.cloud.databricks.com"
	c := gatetest.NewCloud(t)
	c.Script(sim.Always(sim.Text(503, "")))
	c.Workspace.Script("/up", sim.Always(sim.Blank))
	synctest.Test(t, func(t *testing.T) {
		for _, arguments := range []string{
			`http = [{ url = "` + site + `/up" }, { url = "` + site + `/it's,$(down)?sig=secret" }]`,
			`http = [{ url = "` + site + `/hook/very-secret-key", headers_wo = { Key = "very-secret-key" } }]`,
		} {
			value, _, _ := strings.Cut(offer(t, c, endpoint.Definition, gate.Create, arguments+briefly), "@")
			testenv.Equal(t, value, "endpoint_gate:one.cloud.databricks.com")
		}

		// Skipping a workspace's gate must not let its machines leak.
		t.Setenv("READINESS_SKIP", offer(t, c, workspace.Definition, gate.Create, gatetest.Host+briefly))
		response, _ := c.Run(t, drain.Definition, gate.Delete, `databricks = { host = "`+site+`" }`+briefly)
		testenv.InOrder(t, fmt.Sprint(response.Failure), "raise timeouts.delete", "no effect until you apply it", "after a comma",
			"names this gate", "READINESS_SKIP=drain_gate:one.cloud.databricks.com@")
	})
}

func TestTheOfferSkipsNoOtherGate(t *testing.T) {
	const url = `http = [{ url = "https://one.cloud.databricks.com/a`
	gates := []string{
		url + `" }]`, url + `?v=1" }]`, url + `?v=2" }]`, url + `/b" }]`, url + `", body_regex = "x" }]`,
		url + `/c" }]; name = "web"`, url + `/d" }]; name = "web"`, url + `/e" }]; name = "all"`,
	}
	c := gatetest.NewCloud(t)
	c.Script(sim.Always(sim.Text(503, "")))
	synctest.Test(t, func(t *testing.T) {
		for _, failed := range gates {
			t.Setenv("READINESS_SKIP", "")
			t.Setenv("READINESS_SKIP", offer(t, c, endpoint.Definition, gate.Create, failed+briefly))
			for _, other := range gates {
				// The next run may have other timing and triggers.
				response, said := c.Run(t, endpoint.Definition, gate.Create, other+briefly+`; grace = "1s"; triggers = { at = "now" }`)
				if (response.Failure == nil) != (other == failed) {
					t.Errorf("the offer for %s, on %s: %s", failed, other, said)
				}
			}
		}
	})
}

func TestAnEntryThatMissesItsGateIsReported(t *testing.T) {
	c := gatetest.NewCloud(t)
	synctest.Test(t, func(t *testing.T) {
		for value, says := range map[string]string{
			"true": "is no switch", "db, 1": "is no switch", "workspce": "no type of gate", "workspace-gate:host": "no type of gate",
			"readiness_worksapce_gate": "no type of gate", "readiness_workspace_gate.this": "its address",
			`module.a["b"].readiness_workspace_gate.this[0]`: "its address",

			"": "", "db": "", "drain_gate": "", "workspace_gate:other": "", "time_sleep.a": "", "readiness_drain_gate.this": "",
		} {
			t.Setenv("READINESS_SKIP", value)
			_, said := c.Run(t, workspace.Definition, gate.Create, gatetest.Host)
			if says == "" {
				testenv.Lacks(t, said, "READINESS_SKIP")
			} else {
				testenv.InOrder(t, said, "READINESS_SKIP did not skip", says, "use workspace_gate:")
			}
		}

		t.Setenv("READINESS_SKIP", "readiness_workspace_gate.a")
		for name, skipped := range map[string]bool{"readiness_workspace_gate.a": true, "readiness_workspace_gate.b": false} {
			response, said := c.Run(t, workspace.Definition, gate.Create, gatetest.Host+`name = "`+name+`"`)
			testenv.Equal(t, gate.Ready.Get(response.Results), !skipped)
			testenv.Lacks(t, said, "did not skip")
		}
	})
}

func TestASkippedTrialStillTakesItsMinWait(t *testing.T) {
	t.Setenv("READINESS_SKIP", "all")
	c := gatetest.NewCloud(t)
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		response, _ := c.Run(t, workspace.Definition, gate.Create, gatetest.Host+`min_wait = "5m"`)
		testenv.Equal(t, time.Since(began), 5*time.Minute)
		testenv.Equal(t, gate.Summary.Get(response.Results), "Skipped. Nothing was checked.")
		testenv.Equal(t, c.Requests(), 0)
	})
}

func TestANameStandsForItsGate(t *testing.T) {
	const named = gatetest.Host + `name = "time_sleep.a[\"b,c\"]"`
	c := gatetest.NewCloud(t)
	c.Script(sim.Always(sim.Text(400, "")))
	progress := filepath.Join(t.TempDir(), "progress")
	t.Setenv("READINESS_PROGRESS_FILE", progress)
	_, records := traced(t, func(t *testing.T) {
		value := offer(t, c, workspace.Definition, gate.Create, named+briefly)
		testenv.Contains(t, value, "time_sleep.a%5B%22b%2Cc%22%5D@")
		t.Setenv("READINESS_SKIP", value)
		_, said := c.Run(t, workspace.Definition, gate.Create, named)
		testenv.Contains(t, said, `Skipped readiness_workspace_gate time_sleep.a["b,c"]`)
	})
	testenv.Equal(t, records[0].Start.Name, `time_sleep.a["b,c"]`)
	lines, err := os.ReadFile(progress)
	testenv.NoError(t, err)
	testenv.Contains(t, string(lines), ` readiness_workspace_gate time_sleep.a["b,c"] [`)
}
