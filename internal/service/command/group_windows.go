package command

import (
	"os/exec"

	"golang.org/x/sys/windows"
)

// startGroup puts the program into a job, which its children join.
func startGroup(cmd *exec.Cmd) (killAll func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	killAll = func() { _, _ = windows.TerminateJobObject(job, 1), windows.CloseHandle(job) }
	if err := cmd.Start(); err != nil {
		killAll()
		return nil, err
	}
	// These fail for a program that has ended already.
	_ = cmd.Process.WithHandle(func(handle uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(handle)) })
	return killAll, nil
}
