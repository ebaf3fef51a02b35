// Package faulty runs Terraform with the provider in internal/cmd/faulty, and drives its cloud:
//
//	func TestMain(m *testing.M) { testenv.Main(m, testenv.FindCLI, faulty.Build) }
//
//	p := faulty.NewProject(t, `resource "faulty_thing" "a" { name = "a" }`)
//	p.Inject(cloud.Create, "a", cloud.Fault{Error: "403 Forbidden", Calls: 1})
//	p.Fail("apply")
//	p.Run("apply")
//	p.Changes() // ["create a"]
//
// Any other program that runs the CLI needs p.Dir and p.Env.
package faulty

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/cmd/faulty/cloud"
	"terraform-provider-readiness/internal/testenv"
)

// Requirement is the block that names the provider. Each child module needs it too.
const Requirement = `terraform {
  required_providers {
    faulty = { source = "readiness/faulty" }
  }
}
`

// Build is a setup for testenv.Main, after FindCLI. It puts the provider into the CLI's mirror.
func Build() error {
	binary := filepath.Join(os.Getenv("HOME"), "terraform-provider-faulty")
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, "./internal/cmd/faulty")
	build.Dir, build.Env = testenv.Repository(), append(os.Environ(), testenv.GoEnv()...)
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building the faulty provider: %w\n%s", err, output)
	}
	return testenv.Mirror("readiness", "faulty", binary)
}

// Project is a project with a cloud of its own.
type Project struct {
	*testenv.Project
	Cloud cloud.Folder
	t     testing.TB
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
	p := &Project{Project: testenv.BareProject(t, config), Cloud: cloud.Folder(t.TempDir()), t: t}
	p.Env = []string{cloud.Variable + "=" + string(p.Cloud)}
	p.Write("versions.tf", Requirement)
	return p
}

// Inject replaces the fault of an operation on a name.
func (p *Project) Inject(operation cloud.Operation, name string, fault cloud.Fault) {
	p.t.Helper()
	testenv.NoError(p.t, p.Cloud.SetFault(operation, name, fault))
}

// Heal removes a fault.
func (p *Project) Heal(operation cloud.Operation, name string) {
	p.t.Helper()
	testenv.NoError(p.t, os.Remove(p.Cloud.Path("faults", name+"."+string(operation))))
}

// Set changes what the data source of that name reads.
func (p *Project) Set(name, value string) {
	p.t.Helper()
	testenv.NoError(p.t, p.Cloud.Write([]byte(value), "settings", name))
}

// Things is what exists under a name, whether or not state has it.
func (p *Project) Things(name string) []cloud.Thing {
	p.t.Helper()
	files, err := filepath.Glob(p.Cloud.Path("things", name, "*.json"))
	testenv.NoError(p.t, err)
	var things []cloud.Thing
	for _, file := range files {
		thing, err := p.Cloud.Get(name, strings.TrimSuffix(filepath.Base(file), ".json"))
		testenv.NoError(p.t, err)
		things = append(things, thing)
	}
	return things
}

// Drift changes a thing's value behind Terraform's back.
func (p *Project) Drift(name, value string) {
	p.t.Helper()
	things := p.Things(name)
	testenv.AtLeast(p.t, len(things), 1)
	for _, thing := range things {
		thing.Value = &value
		testenv.NoError(p.t, p.Cloud.Put(thing))
	}
}

// DriftForever is a drift that no update cures: a perpetual diff.
func (p *Project) DriftForever(name, value string) {
	p.t.Helper()
	p.Drift(name, value)
	p.Inject(cloud.Update, name, cloud.Fault{Mode: cloud.Ignore})
}

// Vanish deletes a thing behind Terraform's back.
func (p *Project) Vanish(name string) {
	p.t.Helper()
	testenv.NoError(p.t, os.RemoveAll(p.Cloud.Path("things", name)))
}

// Calls lists the calls that took effect, in order, as "create a".
func (p *Project) Calls() []string { return p.lines("calls") }

// Changes is Calls without the reads.
func (p *Project) Changes() []string {
	return slices.DeleteFunc(p.Calls(), func(call string) bool { return strings.HasPrefix(call, "read ") })
}

// Failures lists the calls that reported an error, or are hanging.
func (p *Project) Failures() []string { return p.lines("failures") }

// ForgetCalls empties Calls and Failures, as after the apply that sets a test up.
func (p *Project) ForgetCalls() {
	p.t.Helper()
	testenv.NoError(p.t, p.Cloud.Write(nil, "calls"))
	testenv.NoError(p.t, p.Cloud.Write(nil, "failures"))
}

func (p *Project) lines(file string) []string {
	text, err := p.Cloud.Text(file)
	testenv.NoError(p.t, err)
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}
