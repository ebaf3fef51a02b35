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

const largeGates = 100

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
func largeEndpoints(t *testing.T, path string) (string, *sim.Server) {
	server := testenv.Started(t, sim.NewServer(sim.HTTP2()))
	server.Script("", sim.Always(largeReply(true)))
	return fmt.Sprintf(`provider "readiness" {
  ca_file = %q
}
resource "readiness_endpoint_gate" "many" {
  count = %d
  http  = [{ url = %q, state_path = %q, states = { ready = ["Succeeded", "up"] } }]
}`, testenv.RootFile, largeGates, server.URL, path), server
}

func largeOperations(t *testing.T) (string, *sim.Server) {
	const id = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Test/things/one"
	entra := testenv.Started(t, sim.NewEntra())
	arm := testenv.Started(t, sim.NewARM(entra, sim.ARMScope))
	arm.On("GET "+id, largeReply(false))
	return fmt.Sprintf(`provider "readiness" {
  ca_file = %q
  azure = {
    tenant_id = %q, client_id = %q, client_secret = %q
    active_directory_authority_host = %q, resource_manager_endpoint = %q, disable_instance_discovery = true
  }
}
resource "readiness_lro_wait" "many" {
  count       = %d
  resource_id = %q
  api_version = "2024-01-01"
}`, testenv.RootFile, sim.TenantID, sim.ClientID, sim.ClientSecret, entra.URL, arm.URL, largeGates, id), arm.Server
}

// interrupt presses Ctrl-C a second after every gate has sent a request, and times the CLI's exit.
func interrupt(t *testing.T, project *testenv.Project, server *sim.Server) float64 {
	var allAsked, pressed time.Time
	_, output, err := watchApply(t, project, largeGates, func(cli *exec.Cmd) {
		switch {
		case allAsked.IsZero() && server.Count("") >= largeGates:
			allAsked = time.Now()
		case !allAsked.IsZero() && pressed.IsZero() && time.Since(allAsked) >= time.Second:
			pressed = time.Now()
			testenv.NoError(t, cli.Process.Signal(os.Interrupt))
		}
	})
	took := time.Since(pressed).Seconds()
	if err == nil || pressed.IsZero() || strings.Count(output, "Creation complete") > largeGates/2 {
		t.Fatalf("Ctrl-C did not come in the middle: %v\n%s", err, output[max(len(output)-3000, 0):])
	}
	return took
}

// largeReplies measures gates with default settings whose every reply is as large as a reply may be.
func largeReplies(t *testing.T, r *report) {
	endpoints := func(path string) func(*testing.T) (string, *sim.Server) {
		return func(t *testing.T) (string, *sim.Server) { return largeEndpoints(t, path) }
	}
	targets := &report{t: t}
	r.WriteString("\n" + usageHeading("Each reply is 8 MiB of JSON"))
	for _, c := range []struct {
		what  string
		start func(*testing.T) (string, *sim.Server)
	}{
		{"lro_waits", largeOperations},
		{"endpoints, one field", endpoints("properties.provisioningState")},
		{"endpoints, a filter", endpoints("properties.items[?name=='last'].state")},
	} {
		config, server := c.start(t)
		project := testenv.NewProject(t, config)
		stopped := interrupt(t, project, server)
		u := applyAtOnce(t, testenv.NewProject(t, config), largeGates)
		r.WriteString(u.row(largeGates, c.what))
		targets.target("memory in MB, "+c.what, u.peakMB, 500)
		targets.target("Ctrl-C in seconds, "+c.what, stopped, 1)
	}
	r.WriteString("\nTargets\n" + targets.String())
}
