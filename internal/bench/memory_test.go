//go:build bench && linux

package bench_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// largeJSON is just under 8 MiB of small objects, which cost the most to decode. Its state comes last.
func largeJSON() []byte {
	body := []byte(`{"properties":{"items":[`)
	for i := 0; len(body) < 8<<20-200; i++ {
		body = fmt.Appendf(body, `{"id":%d,"name":"item-%[1]d","zone":"a","state":"up"},`, i)
	}
	return append(body, `{"name":"last","state":"up"}],"provisioningState":"Succeeded"}}`...)
}

func largeReply(chunked bool) sim.Reply {
	body := largeJSON()
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		if !chunked {
			w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		}
		_, _ = w.Write(body) // The client may have gone.
	}
}

// largeEndpoints reads over HTTP/2, whose client buffers the most, with no Content-Length.
func largeEndpoints(t *testing.T, gates int, path string) (string, *sim.Server) {
	server := testenv.Started(t, sim.NewServer(sim.HTTP2()))
	server.Script("", sim.Always(largeReply(true)))
	return fmt.Sprintf(`provider "readiness" {
  ca_file = %q
}
resource "readiness_endpoint_gate" "many" {
  count = %d
  http {
    url = %q
    state_path = %q
    states { ready = ["Succeeded", "up"] }
  }
}`, testenv.RootFile, gates, server.URL, path), server
}

func largeOperations(t *testing.T, gates int) (string, *sim.Server) {
	const id = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Test/things/one"
	entra := testenv.Started(t, sim.NewEntra())
	arm := testenv.Started(t, sim.NewARM(entra, sim.ARMScope))
	arm.On("GET "+id, largeReply(false))
	return fmt.Sprintf(`provider "readiness" {
  ca_file = %q
  azure {
    tenant_id = %q
    client_id = %q
    client_secret = %q
    active_directory_authority_host = %q
    resource_manager_endpoint = %q
    disable_instance_discovery = true
  }
}
resource "readiness_lro_wait" "many" {
  count       = %d
  resource_id = %q
  api_version = "2024-01-01"
}`, testenv.RootFile, sim.TenantID, sim.ClientID, sim.ClientSecret, entra.URL, arm.URL, gates, id), arm.Server
}

// interrupt presses Ctrl-C half a second after the first ten requests, which are as many as are sent at once, and times the CLI's exit.
func interrupt(t *testing.T, project *testenv.Project, server *sim.Server, gates int) float64 {
	var busySince, pressed time.Time
	_, output, err := watchApply(t, project, gates, func(cli *exec.Cmd) {
		switch {
		case busySince.IsZero() && server.Count("") >= 10:
			busySince = time.Now()
		case !busySince.IsZero() && pressed.IsZero() && time.Since(busySince) >= time.Second/2:
			pressed = time.Now()
			testenv.NoError(t, cli.Process.Signal(os.Interrupt))
		}
	})
	took := time.Since(pressed).Seconds()
	if err == nil || pressed.IsZero() || strings.Count(output, "Creation complete") > gates/2 {
		t.Fatalf("Ctrl-C did not come in the middle: %v\n%s", err, output[max(len(output)-3000, 0):])
	}
	return took
}

// largeReplies measures gates with default settings whose every reply is as large as a reply may be.
func largeReplies(t *testing.T, r *report) {
	endpoints := func(path string) func(*testing.T, int) (string, *sim.Server) {
		return func(t *testing.T, gates int) (string, *sim.Server) { return largeEndpoints(t, gates, path) }
	}
	targets := &report{t: t}
	r.WriteString("\n" + usageHeading("Each reply is 8 MiB of JSON"))
	for _, c := range []struct {
		what  string
		start func(*testing.T, int) (string, *sim.Server)
	}{
		{"lro_waits", largeOperations},
		{"endpoints, one field", endpoints("properties.provisioningState")},
		{"endpoints, a filter", endpoints("properties.items[?name=='last'].state")},
	} {
		t.Run(c.what, func(t *testing.T) {
			config, server := c.start(t, 30)
			stopped := interrupt(t, testenv.NewProject(t, config), server, 30)
			few := applyAtOnce(t, testenv.NewProject(t, config), 30)
			config, _ = c.start(t, 100)
			many := applyAtOnce(t, testenv.NewProject(t, config), 100)
			r.WriteString(few.row(30, c.what) + many.row(100, c.what))
			targets.target("memory in MB, 30 "+c.what, few.peakMB, 500)
			targets.target("memory, 100 against 30 "+c.what, many.peakMB/few.peakMB, 1.5)
			targets.target("Ctrl-C in seconds, "+c.what, stopped, 1)
			targets.target("CPU, 100 against 30 "+c.what, many.providerCPU/few.providerCPU, 5.5)
		})
	}
	r.WriteString("\nTargets\n" + targets.String())
}
