//go:build unix

package command

import (
	"bytes"
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
)

// startGroup gives the program a session of its own. It then has no terminal to prompt on, and its children can be found.
func startGroup(cmd *exec.Cmd) (killAll func(), err error) {
	mark := "READINESS_ATTEMPT_" + rand.Text() + "=1"
	cmd.Env, cmd.SysProcAttr = append(cmd.Env, mark), &syscall.SysProcAttr{Setsid: true}
	dieWithParent(cmd.SysProcAttr)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	return func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // It fails if none is left.
		for range 5 {
			if !killMarked(mark) {
				return
			}
		}
	}, cmd.Start()
}

// killMarked finds the children that left the group, as timeout and setsid make them do, by a variable that they inherited.
// It needs Linux's /proc, and says whether it found any.
func killMarked(mark string) (found bool) {
	processes, _ := os.ReadDir("/proc")
	for _, process := range processes {
		id, err := strconv.Atoi(process.Name())
		if err != nil {
			continue
		}
		if variables, _ := os.ReadFile(filepath.Join("/proc", process.Name(), "environ")); bytes.Contains(variables, []byte(mark)) {
			found = syscall.Kill(id, syscall.SIGKILL) == nil || found
		}
	}
	return found
}
