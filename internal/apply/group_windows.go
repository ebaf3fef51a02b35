package apply

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// shield keeps Ctrl-C from the CLI, and sends it one Ctrl-Break when the context ends. A second could lose state.
func shield(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	cmd.Cancel = func() error {
		return windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, uint32(cmd.Process.Pid))
	}
}
