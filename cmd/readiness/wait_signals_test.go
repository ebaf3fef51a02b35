//go:build unix

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestTheBuiltCommand(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "readiness")
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, ".")
	build.Env = append(os.Environ(), testenv.GoEnv()...)
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	start := func(t *testing.T, ws *sim.Workspace, more ...string) (*exec.Cmd, *bytes.Buffer) {
		var said bytes.Buffer
		cmd := exec.CommandContext(t.Context(), binary,
			append([]string{"wait", "workspace", "--host", ws.URL, "--ca-file", testenv.RootFile, "--stable-for=0s"}, more...)...)
		cmd.Env, cmd.Stderr = append(os.Environ(), "DATABRICKS_TOKEN="+sim.Token), &said
		testenv.NoError(t, cmd.Start())
		return cmd, &said
	}
	status := func(cmd *exec.Cmd) int {
		_ = cmd.Wait() // The status says it all.
		return cmd.ProcessState.ExitCode()
	}
	// withCanary leaves the command waiting for the reply to a write that has happened.
	withCanary := func(t *testing.T, ws *sim.Workspace) (*exec.Cmd, *bytes.Buffer) {
		ws.Script("POST /api/2.0/global-init-scripts", sim.Always(sim.After(sim.Hang)))
		cmd, said := start(t, ws, "--canaries=global_init_script")
		testenv.Eventually(t, "the canary", func() bool { return len(ws.Written()) > 0 })
		return cmd, said
	}

	t.Run("exit status", func(t *testing.T) {
		for flag, want := range map[string]int{"--json": 0, "--checks=jbos": 2} {
			cmd, _ := start(t, testenv.Workspace(t), flag)
			testenv.Equal(t, status(cmd), want)
		}
	})
	t.Run("a program keeps its arguments, gets signals and gives its status", func(t *testing.T) {
		t.Parallel()
		file := filepath.Join(t.TempDir(), "words")
		cmd, _ := start(t, testenv.Workspace(t), "--", "sh", "-c",
			`trap 'exit 7' TERM; printf '<%s>' "$@" >"$0.part"; mv "$0.part" "$0"; while :; do sleep 0.05; done`,
			file, "", "a b", "--timeout", "--", "$HOME,*", "e\u0301\xff")
		var words []byte
		testenv.Eventually(t, "the program", func() bool { words, _ = os.ReadFile(file); return len(words) > 0 })
		testenv.Equal(t, string(words), "<><a b><--timeout><--><$HOME,*><e\u0301\xff>")
		testenv.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
		testenv.Equal(t, status(cmd), 7)
	})
	t.Run("a program runs only where the status would be 0", func(t *testing.T) {
		t.Parallel()
		for choice, want := range map[string]int{"fail": 1, "warn": 7} {
			ws := testenv.Workspace(t)
			ws.Script("", sim.Always(sim.Unavailable))
			cmd, _ := start(t, ws, "-t", "0.1", "--on-failure", choice, "--", "sh", "-c", "exit 7")
			testenv.Equal(t, status(cmd), want)
		}
	})
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String()+" removes the canary", func(t *testing.T) {
			if signal == syscall.SIGHUP {
				testenv.SkipUnderNohup(t)
			}
			t.Parallel()
			ws := testenv.Workspace(t)
			cmd, said := withCanary(t, ws)
			testenv.NoError(t, cmd.Process.Signal(signal))
			testenv.Equal(t, status(cmd), 1)
			testenv.Contains(t, said.String(), "Workspace not ready: canceled after")
			testenv.Equal(t, len(ws.Written()), 0)
		})
	}
	t.Run("under nohup, a hangup changes nothing", func(t *testing.T) {
		t.Parallel()
		ws := testenv.Workspace(t)
		cmd := exec.CommandContext(t.Context(), "nohup", binary, "wait", "workspace", "--host", ws.URL,
			"--ca-file", testenv.RootFile, "--stable-for=2s")
		cmd.Env = append(os.Environ(), "DATABRICKS_TOKEN="+sim.Token)
		testenv.NoError(t, cmd.Start())
		testenv.Eventually(t, "the first attempt", func() bool { return ws.Count("") > 0 })
		testenv.NoError(t, cmd.Process.Signal(syscall.SIGHUP))
		testenv.Equal(t, status(cmd), 0)
	})
	t.Run("a second signal does not wait for the cleanup", func(t *testing.T) {
		t.Parallel()
		ws := testenv.Workspace(t)
		cmd, said := withCanary(t, ws)
		ws.Script("DELETE /", sim.Always(sim.Hang))
		testenv.NoError(t, cmd.Process.Signal(os.Interrupt))
		time.Sleep(min(time.Second, observe.CleanupTimeout/2))
		testenv.NoError(t, cmd.Process.Signal(os.Interrupt))
		testenv.Equal(t, status(cmd), 1)
		testenv.Lacks(t, said.String(), "canceled after")
		testenv.Equal(t, len(ws.Written()), 1)
	})
}
