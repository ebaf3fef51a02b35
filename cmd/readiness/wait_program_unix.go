//go:build unix

package main

import (
	"os"
	"syscall"
)

// run replaces this process, so the program gets its signals and gives its exit status.
func (p *program) run() error {
	return cannotRun(syscall.Exec(p.path, p.words, os.Environ())) //nolint:gosec // The user named it.
}
