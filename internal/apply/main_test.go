//go:build unix

package apply_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/cmd/faulty/cloud"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/internal/testenv/faulty"
)

func TestMain(m *testing.M) { testenv.Main(m, testenv.FindCLI, faulty.Build, buildCommand) }

func home(name string) string { return filepath.Join(os.Getenv("HOME"), name) }

// The wrapper logs each command line, and runs the script "meanwhile" once, before the first new plan.
const wrapper = `#!/bin/sh
echo "$*" >>commands
if [ "$1 $2" = "plan -json" ] && [ -f meanwhile ]; then mv meanwhile ran; sh ran >ran.log 2>&1 || exit; fi
exec "$CLI" "$@"
`

func buildCommand() error {
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", home("readiness"), "./cmd/readiness")
	build.Dir, build.Env = testenv.Repository(), append(os.Environ(), testenv.GoEnv()...)
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building the command: %w\n%s", err, output)
	}
	return os.WriteFile(home("cli"), []byte(wrapper), 0o700)
}

const lagText = "409 Conflict: AnotherOperationInProgress"

var once = cloud.Fault{Error: lagText, Calls: 1}

type project struct {
	*faulty.Project
	t    *testing.T
	temp string
}

func newProject(t *testing.T, config string) project {
	t.Parallel()
	return project{faulty.NewProject(t, config), t, t.TempDir()}
}

// from applies a configuration, and then puts the next in its place.
func from(t *testing.T, first, next string) project {
	p := newProject(t, first)
	p.Run("apply")
	p.ForgetCalls()
	p.Write("main.tf", next)
	return p
}

func thing(name string, lines ...string) string {
	return fmt.Sprintf("resource \"faulty_thing\" %q {\nname = %[1]q\n%s\n}\n", name, strings.Join(lines, "\n"))
}

const createFirst = "lifecycle { create_before_destroy = true }"

func (p project) command(args ...string) (*exec.Cmd, *bytes.Buffer) {
	var output bytes.Buffer
	cmd := exec.Command(home("readiness"), append([]string{"apply", "--cli", home("cli")}, args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.Dir, &output, &output
	cmd.Env = slices.Concat(os.Environ(), p.Env, []string{"CLI=" + p.CLI, "TMPDIR=" + p.temp})
	return cmd, &output
}

// apply runs the command, and checks its exit status.
func (p project) apply(status int, args ...string) string {
	p.t.Helper()
	cmd, output := p.command(args...)
	_ = cmd.Run()
	p.ended(cmd, status, output)
	return output.String()
}

func (p project) ended(cmd *exec.Cmd, status int, output *bytes.Buffer) {
	p.t.Helper()
	if got := cmd.ProcessState.ExitCode(); got != status {
		p.t.Fatalf("exit status %d, want %d:\n%s%s", got, status, output, p.Read("ran.log"))
	}
	left, _ := filepath.Glob(filepath.Join(p.temp, "readiness*"))
	testenv.Equal(p.t, len(left), 0)
}

// made checks the calls that took effect, given in sorted order.
func (p project) made(calls string) {
	p.t.Helper()
	testenv.Equal(p.t, strings.Join(slices.Sorted(slices.Values(p.Changes())), ", "), calls)
}
