//go:build unix

package provider_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os/exec"
	"syscall"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// startAsJob gives the command a process group, as a shell does, and returns a way to signal all of it, as a terminal does.
func startAsJob(t *testing.T, cmd *exec.Cmd) (send func(syscall.Signal)) {
	t.Helper()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	testenv.NoError(t, cmd.Start())
	return func(signal syscall.Signal) { testenv.NoError(t, syscall.Kill(-cmd.Process.Pid, signal)) }
}

func TestCtrlCStopsEphemeralGatesWhileApplyPlans(t *testing.T) {
	t.Parallel()
	ws := testenv.Workspace(t)
	ws.Script("/Me", sim.Always(sim.Unavailable))
	var gates bytes.Buffer
	for _, name := range []string{"one", "other"} { // One of them starts only after the signal.
		fmt.Fprintf(&gates, `
ephemeral "readiness_workspace_gate" %q {
  host   = %q
  checks = ["identity"]
  timeouts { open = "15s" }
}
resource "terraform_data" %[1]q { depends_on = [ephemeral.readiness_workspace_gate.%[1]s] }
`, name, ws.URL)
	}
	cmd, output := testenv.NewProject(t, withToken()+gates.String()).Command("apply", "-parallelism=1")
	send := startAsJob(t, cmd)
	testenv.Eventually(t, "the first attempt", func() bool { return ws.Count("/Me") > 0 })
	send(syscall.SIGINT)
	testenv.Equal(t, cmd.Wait() != nil, true)
	testenv.Contains(t, output.String(), "Workspace not ready: canceled after")
	testenv.Lacks(t, output.String(), "not ready after")
}

// heldCanary is a workspace that makes a canary, and holds its reply back until it is released.
func heldCanary(t *testing.T) (ws *sim.Workspace, project *testenv.Project, release chan struct{}) {
	ws, release = testenv.Workspace(t), make(chan struct{})
	ws.Script("POST /api/2.0/global-init-scripts", sim.Times(1, sim.After(func(w http.ResponseWriter, r *http.Request, s http.Handler) {
		select {
		case <-release:
		case <-t.Context().Done():
		}
		sim.Text(502, "")(w, r, s)
	})))
	return ws, testenv.NewProject(t, withToken()+workspaceGate(ws.URL, `canaries = ["global_init_script"]`)), release
}

func TestSIGHUPRemovesTheCanaryThoughItKillsTerraform(t *testing.T) {
	testenv.SkipUnderNohup(t)
	t.Parallel()
	ws, project, release := heldCanary(t)
	ws.Script("DELETE /", sim.Times(3, sim.Unavailable)) // The provider must stay for the retries.
	cmd, _ := project.Command("apply")
	send := startAsJob(t, cmd)
	testenv.Eventually(t, "the canary", func() bool { return len(ws.Written()) > 0 })
	send(syscall.SIGHUP)
	_ = cmd.Wait() // It died of the signal.
	close(release)
	testenv.Eventually(t, "the removal", func() bool { return len(ws.Written()) == 0 })
	_ = cmd.Cancel() // The provider would stay for some seconds more.
}

func TestAnApplyUnderNohupOutlivesSIGHUP(t *testing.T) {
	t.Parallel()
	ws, project, release := heldCanary(t)
	cmd, output := project.Command("apply")
	nohup, err := exec.LookPath("nohup")
	testenv.NoError(t, err)
	cmd.Path, cmd.Args = nohup, append([]string{nohup}, cmd.Args...)
	send := startAsJob(t, cmd)
	testenv.Eventually(t, "the canary", func() bool { return len(ws.Written()) > 0 })
	send(syscall.SIGHUP)
	close(release)
	if err := cmd.Wait(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
