package command_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/testenv"
)

func TestTheProgramDiesWithUs(t *testing.T) {
	const asParent = "as-parent"
	if os.Args[len(os.Args)-1] == asParent {
		shell("echo $$ >pid; exec sleep 60").Probe(t.Context())
		return
	}
	self, err := os.Executable()
	testenv.NoError(t, err)
	parent := exec.CommandContext(t.Context(), self, "-test.run=^"+t.Name()+"$", asParent)
	parent.Dir = t.TempDir()
	parent.Env = append(os.Environ(), "TMPDIR="+parent.Dir)
	testenv.NoError(t, parent.Start())
	var id []byte
	testenv.Eventually(t, "the program", func() bool { id, _ = os.ReadFile(parent.Dir + "/pid"); return len(id) > 0 })
	testenv.NoError(t, parent.Process.Kill())
	_ = parent.Wait() // It reports the kill.
	testenv.Eventually(t, "the program's end", func() bool {
		status, err := os.ReadFile("/proc/" + strings.TrimSpace(string(id)) + "/stat")
		return err != nil || strings.Contains(string(status), ") Z ")
	})
}
