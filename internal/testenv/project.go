package testenv

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// Source is the provider's address.
const Source = "readiness/readiness"

// Requirement is the block that names the built provider.
const Requirement = `terraform {
  required_providers {
    readiness = { source = "` + Source + `" }
  }
}
`

// Repository is the root of the checkout.
func Repository() string {
	if repository == "" {
		panic("these tests must start in a folder of the checkout")
	}
	return repository
}

// It is found before a test can change folders. With -trimpath, the source files' own paths are not known.
var repository = func() string {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return "" // A provisioner runs the test binary from its project.
}()

// GoEnv lets the Go tool find its caches from the cleared environment, and keeps it off the network.
var GoEnv = sync.OnceValue(func() []string {
	variables := []string{"GOPROXY=off"}
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPATH", "GOFLAGS", "CGO_ENABLED"} {
		ask := exec.Command("go", "env", name)
		ask.Env = outer
		value, _ := ask.Output() // Without Go, the build that follows says so.
		variables = append(variables, name+"="+strings.TrimSpace(string(value)))
	}
	return variables
})

// BuildProvider is a setup for Main, after FindCLI. It puts the real binary into the CLI's mirror.
func BuildProvider() error {
	binary := filepath.Join(os.Getenv("HOME"), "terraform-provider-readiness")
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, ".")
	build.Dir, build.Env = Repository(), append(os.Environ(), GoEnv()...)
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building the provider: %w\n%s", err, output)
	}
	namespace, name, _ := strings.Cut(Source, "/")
	return Mirror(namespace, name, binary)
}

// Mirror offers a provider's binary to the CLI.
func Mirror(namespace, name, binary string) error {
	var failures []error
	for _, registry := range []string{"registry.terraform.io", "registry.opentofu.org"} {
		dir := filepath.Join(mirrorDir(), registry, namespace, name, "0.2.0", runtime.GOOS+"_"+runtime.GOARCH)
		link := filepath.Join(dir, "terraform-provider-"+name)
		failures = append(failures, os.MkdirAll(dir, 0o750), os.Symlink(binary, link))
	}
	return errors.Join(failures...)
}

// Project is a folder in which the CLI runs the built provider, as a user's would.
// That binary has the machine's own dialer, so its configuration must name only 127.0.0.1.
type Project struct {
	Dir string
	// CLI is the package's, unless it is changed.
	CLI string
	// Env adds variables, as NAME=value.
	Env []string
	t   testing.TB
}

// NewProject writes the configuration and runs init.
func NewProject(t testing.TB, config string) *Project {
	t.Helper()
	p := BareProject(t, config)
	p.Run("init")
	return p
}

// BareProject only writes the configuration.
func BareProject(t testing.TB, config string) *Project {
	t.Helper()
	p := &Project{Dir: t.TempDir(), CLI: CLI, t: t}
	p.Write("versions.tf", Requirement)
	p.Write("main.tf", config)
	return p
}

// Write replaces a file.
func (p *Project) Write(name, content string) {
	p.t.Helper()
	NoError(p.t, os.WriteFile(filepath.Join(p.Dir, name), []byte(content), 0o600))
}

// Read returns a file, or nothing if it is not there.
func (p *Project) Read(name string) string {
	content, _ := os.ReadFile(filepath.Join(p.Dir, name))
	return string(content)
}

// Command prepares a run of the CLI, with both of its streams going to the buffer.
func (p *Project) Command(command string, args ...string) (*exec.Cmd, *bytes.Buffer) {
	flags := []string{command, "-no-color"}
	if command == "apply" || command == "destroy" {
		flags = append(flags, "-auto-approve")
	}
	var output bytes.Buffer
	cmd := exec.CommandContext(p.t.Context(), p.CLI, append(flags, args...)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.Dir, append(os.Environ(), p.Env...), &output, &output
	return cmd, &output
}

// Run expects a command to succeed, and returns its output.
func (p *Project) Run(command string, args ...string) string {
	p.t.Helper()
	cmd, output := p.Command(command, args...)
	if err := cmd.Run(); err != nil {
		p.t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return output.String()
}

// Fail expects a command to fail, and returns its output.
func (p *Project) Fail(command string, args ...string) string {
	p.t.Helper()
	cmd, output := p.Command(command, args...)
	if cmd.Run() == nil {
		p.t.Fatalf("%s succeeded:\n%s", command, output)
	}
	return output.String()
}

// Tool is the path of a pinned program, which make test-compat has installed.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := askTool("--installed", name)
	if err != nil {
		t.Fatalf("%s is not installed; make test-compat installs it: %v", name, err)
	}
	return path
}

// ToolEnv lets make find the pinned programs from the cleared environment.
func ToolEnv(t testing.TB) string {
	t.Helper()
	folder, err := askTool("--folder")
	NoError(t, err)
	return "READINESS_TOOLS=" + folder
}

func askTool(args ...string) (string, error) {
	ask := exec.Command(filepath.Join(Repository(), "scripts", "tool"), args...)
	ask.Env = outer
	answer, err := ask.Output()
	return strings.TrimSpace(string(answer)), err
}
