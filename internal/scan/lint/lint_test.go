package lint_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/scan/lint"
	"terraform-provider-readiness/internal/scan/module"
	"terraform-provider-readiness/internal/testenv"
)

func problemsIn(t *testing.T, path string) (text string) {
	t.Helper()
	modules, problems, err := module.Load([]string{path})
	testenv.NoError(t, err)
	testenv.Equal(t, fmt.Sprint(problems), "[]")
	for _, problem := range lint.Check(modules) {
		text += fmt.Sprintf("%s:%d %s (%s)\n", problem.File, problem.Line, problem.Message, problem.Rule)
	}
	return text
}

func TestLint(t *testing.T) {
	gate := func(body string) string {
		return "resource \"readiness_endpoint_gate\" \"g\" {\ntriggers = { id = a.b.id }\n" + body + "\n}\n"
	}
	for name, test := range map[string][2]string{
		"depends.tf": {
			gate(`when = "destroy"`) + `data "a" "b" { depends_on = [readiness_endpoint_gate.g] }`,
			":5 data.a.b depends directly on readiness_endpoint_gate.g,",
		},
		"on-create.tf": {gate("") + `data "a" "b" { depends_on = [readiness_endpoint_gate.g] }`, ""},
		"refers.tf":    {gate(`when = "destroy"`) + `data "a" "b" { c = readiness_endpoint_gate.g[0].id }`, "(deferred-data-source)"},
		"indirect.tf":  {gate("") + `data "a" "b" { depends_on = [terraform_data.ready] }`, ""},
		"trial.tf":     {`resource "readiness_lro_wait" "g" { trial_for = "30s" }`, ""},
		"no-trial.tf":  {`resource "readiness_lro_wait" "g" { trial_for = null }`, "(missing-triggers)"},
		"triggers.tf":  {`resource "readiness_lro_wait" "g" {}`, "readiness_lro_wait.g has no triggers"},
		"empty.tf":     {`resource "readiness_lro_wait" "g" { triggers = {} }`, "(missing-triggers)"},
		"cluster.tf":   {`resource "readiness_mount_cluster" "g" {}`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			problems := problemsIn(t, testenv.File(t, name, test[0]))
			testenv.Contains(t, problems, test[1])
			testenv.Equal(t, strings.Count(problems, "\n"), min(len(test[1]), 1))
		})
	}
}

func TestLintFindsNoDeferredDataSourceInTheExamples(t *testing.T) {
	testenv.Lacks(t, problemsIn(t, filepath.Join(testenv.Repository(), "examples")), "depends directly")
}

func TestAModuleBehindAGate(t *testing.T) {
	const gates = `
resource "readiness_drain_gate" "g" { triggers = { id = 1 } }
resource "readiness_lro_wait" "g" { triggers = { id = 1 } }
resource "terraform_data" "between" { depends_on = [readiness_drain_gate.g, terraform_data.between] }
`
	const lookup, waits = `data "a" "b" {}`, "depends_on = [readiness_drain_gate.g]"
	for _, c := range []struct {
		argument, child string
		problems        int
	}{
		{waits, lookup, 1},
		{waits, `module "n" { source = "./n" }`, 1},
		{"depends_on = [terraform_data.between]", lookup, 1},
		{waits, `module "self" { source = "./" }`, 0},
		{waits, `module "remote" { source = "a/b/c" }`, 0},
		{"depends_on = [readiness_lro_wait.g]", lookup, 0},
		{"ready = readiness_drain_gate.g.id", lookup, 0},
	} {
		t.Chdir(t.TempDir())
		testenv.NoError(t, os.MkdirAll("m/n", 0o750))
		testenv.NoError(t, os.WriteFile("m/n/main.tf", []byte(lookup), 0o600))
		testenv.NoError(t, os.WriteFile("m/main.tf", []byte(c.child), 0o600))
		root := gates + "module \"m\" {\nsource = \"./m\"\n" + c.argument + "\n}\n"
		testenv.NoError(t, os.WriteFile("main.tf", []byte(root), 0o600))
		testenv.Equal(t, strings.Count(problemsIn(t, "."), "module.m has a data source"), c.problems)
	}
}
