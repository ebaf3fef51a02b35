//go:build unix

package provider_test

import (
	"syscall"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestSIGTERMToTheProcessGroupSavesTheCluster(t *testing.T) {
	t.Parallel()
	ws := testenv.Workspace(t)
	ws.Script("/commands/status", sim.Always(sim.Hang))
	project := testenv.NewProject(t, mountCluster(ws.URL))
	cmd, output := project.Command("apply")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	testenv.NoError(t, cmd.Start())
	testenv.Eventually(t, "the test command", func() bool { return ws.Count("/commands/status") > 0 })
	testenv.NoError(t, syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM))

	if cmd.Wait() == nil {
		t.Errorf("a terminated apply succeeded:\n%s", output)
	}
	testenv.Contains(t, output.String(), "canceled after")
	testenv.Contains(t, project.Read("terraform.tfstate"), firstCluster, "tainted")
	project.Run("destroy")
	testenv.Equal(t, len(ws.Clusters()), 0)
}

func TestTheWayOutOfADeletedWorkspace(t *testing.T) {
	t.Parallel()
	ws := testenv.Workspace(t)
	project := testenv.NewProject(t, mountCluster(ws.URL, `timeouts { delete = "1s" }`))
	project.Run("apply")
	ws.Close()

	const wayOut = "READINESS_FORGET_CLUSTERS=" + firstCluster
	project.Env = []string{"READINESS_FORGET_CLUSTERS=another"}
	testenv.Contains(t, project.Fail("destroy"), "Mount cluster not deleted", wayOut)
	project.Env = []string{wayOut}
	testenv.Contains(t, project.Run("plan"), "The mount cluster was forgotten", "will be created")
	testenv.Contains(t, project.Run("destroy", "-refresh=false"), "The mount cluster was forgotten")
	testenv.Lacks(t, project.Read("terraform.tfstate"), firstCluster)
}
