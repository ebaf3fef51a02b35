//go:build unix

package apply

import (
	"os"
	"os/exec"
	"syscall"
)

// shield keeps the terminal's signals from the CLI, and sends it one interrupt when the context ends. A second could lose state.
func shield(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
}
