package main

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
)

// run waits for the program, since Windows cannot replace a process.
func (p *program) run() error {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // The console sends Ctrl-C to the program too, which decides what it means.
	child := exec.Cmd{Path: p.path, Args: p.words, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	err := child.Run()
	if ended, ran := errors.AsType[*exec.ExitError](err); ran {
		return exitCode(ended.ExitCode())
	} else if err != nil {
		return cannotRun(err)
	}
	return nil
}
